global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - rules.yml

scrape_configs:
  # The dashboard exports every tagdrift_ metric, so lag is seen when all workers are dead.
  - job_name: tagdrift
    static_configs:
      - targets: [dashboard:8080]

  # Each worker exports its own CPU and memory. Compose's DNS lists every replica.
  - job_name: tagdrift-workers
    dns_sd_configs:
      - names: [ingest, score]
        type: A
        port: 8081
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: stage
