# tagdrift's own services. Kafka, Redis and Prometheus are the cluster's. See docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - ingest.yaml
  - score.yaml
  - dashboard.yaml
  # - listen.yaml
  # - notify.yaml

images:
  - name: tagdrift
    newTag: 0.2.0

replicas:
  - {name: tagdrift-ingest, count: 2} # useful up to the partitions of the posts topic
  - {name: tagdrift-score, count: 2} # useful up to 16
  - {name: tagdrift-dashboard, count: 1}

configMapGenerator:
  - name: tagdrift
    files: [tagdrift.toml]

patches:
  - path: pod.yaml
    target: {kind: Deployment}
