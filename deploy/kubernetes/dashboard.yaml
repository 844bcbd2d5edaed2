apiVersion: apps/v1
kind: Deployment
metadata:
  name: tagdrift-dashboard
spec:
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: tagdrift
      app.kubernetes.io/component: dashboard
  template:
    metadata:
      labels: *labels
    spec:
      containers:
        - name: tagdrift
          args: [dashboard, --host, 0.0.0.0, --port, "8080"]
          ports:
            - {name: http, containerPort: 8080}
          # Not /healthz: when workers stall, the dashboard must stay up to say so.
          readinessProbe:
            tcpSocket: {port: http}
          resources:
            requests: {cpu: 100m, memory: 512Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: tagdrift-dashboard
  annotations:
    prometheus.io/scrape: "true"
    prometheus.io/port: "8080"
spec:
  selector:
    app.kubernetes.io/name: tagdrift
    app.kubernetes.io/component: dashboard
  ports:
    - {name: http, port: 8080, targetPort: http}
