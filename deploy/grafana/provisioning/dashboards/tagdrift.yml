apiVersion: 1
providers:
  - name: tagdrift
    type: file
    options:
      path: /etc/grafana/dashboards
