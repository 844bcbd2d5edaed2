# Add this to kustomization.yaml's resources to deliver alerts to the Secret's TAGDRIFT_NOTIFY_TO.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tagdrift-notify
spec:
  replicas: 1 # a second would only stand by
  strategy: {type: Recreate}
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: tagdrift
      app.kubernetes.io/component: notify
  template:
    metadata:
      labels: *labels
    spec:
      containers:
        - name: tagdrift
          args: [notify]
          resources:
            requests: {cpu: 50m, memory: 256Mi}
