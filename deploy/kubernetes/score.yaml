apiVersion: apps/v1
kind: Deployment
metadata:
  name: tagdrift-score
spec:
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: tagdrift
      app.kubernetes.io/component: score
  template:
    metadata:
      labels: *labels
    spec:
      containers:
        - name: tagdrift
          args: [score, --probe-host, 0.0.0.0, --probe-port, "8081"]
          ports:
            - {name: probe, containerPort: 8081}
          startupProbe:
            tcpSocket: {port: probe}
            failureThreshold: 18
          livenessProbe:
            httpGet: {path: /healthz, port: probe}
            periodSeconds: 30
            timeoutSeconds: 25
          resources:
            requests: {cpu: 250m, memory: 2Gi}
