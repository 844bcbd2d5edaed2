# Add this to kustomization.yaml's resources to listen to X, which bills for each post.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tagdrift-listen
spec:
  replicas: 1 # X allows one connection
  strategy: {type: Recreate}
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: tagdrift
      app.kubernetes.io/component: listen
  template:
    metadata:
      labels: *labels
    spec:
      containers:
        - name: tagdrift
          args: [listen, x]
          resources:
            requests: {cpu: 50m, memory: 256Mi}
