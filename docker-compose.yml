# One machine, for trying tagdrift or for a small stream. See docs/deploy.md.
name: tagdrift

x-settings: &settings
  TAGDRIFT_CONFIG: /etc/tagdrift/tagdrift.toml
  TAGDRIFT_KAFKA: kafka:19092
  TAGDRIFT_REDIS: redis://redis:6379/0

x-tagdrift: &tagdrift
  build: {context: ., dockerfile: deploy/Dockerfile}
  environment: *settings
  volumes: ["./deploy/tagdrift.toml:/etc/tagdrift/tagdrift.toml:ro"]
  depends_on:
    kafka: {condition: service_healthy}
    redis: {condition: service_healthy}
  restart: unless-stopped # on-failure would not bring it back after a reboot
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-worker-health: &worker-health
  test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8081/healthz')"]
  interval: 20s
  timeout: 15s
  start_period: 30s

services:
  kafka:
    image: apache/kafka:4.1.1
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,COMPOSE://:19092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,COMPOSE://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,COMPOSE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: COMPOSE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "kafka:19092"]
      interval: 15s
      timeout: 15s
      start_period: 60s
    restart: unless-stopped

  redis:
    image: redis:7.4
    command: [redis-server, --appendonly, "yes", --maxmemory, 2gb, --maxmemory-policy, noeviction]
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 5s
      start_period: 120s
    restart: unless-stopped

  # Servers listen on every address of their container; only `ports` reaches the machine.
  ingest:
    <<: *tagdrift
    command: [ingest, --probe-host, 0.0.0.0, --probe-port, "8081"]
    healthcheck: *worker-health

  score:
    <<: *tagdrift
    command: [score, --probe-host, 0.0.0.0, --probe-port, "8081"]
    healthcheck: *worker-health

  dashboard:
    <<: *tagdrift
    command: [dashboard, --host, 0.0.0.0, --port, "8080"]
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      <<: *worker-health
      # Not /healthz, which speaks for the workers too.
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8080/')"]

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:9090/-/ready"]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true" # as a viewer; there is no admin, and so no default password
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/tagdrift.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:3000/api/health"]
    restart: unless-stopped

  demo-feeder:
    <<: *tagdrift
    profiles: [demo]
    entrypoint: [sh, -c]
    command: ["tagdrift simulate --format flat --out - | tagdrift feed -"]
    restart: "no"

  listen:
    <<: *tagdrift
    profiles: [x]
    command: [listen, x]
    environment:
      <<: *settings
      TAGDRIFT_X_TOKEN: ${TAGDRIFT_X_TOKEN:-}

  notify:
    <<: *tagdrift
    profiles: [notify]
    command: [notify]
    environment:
      <<: *settings
      TAGDRIFT_NOTIFY_TO: ${TAGDRIFT_NOTIFY_TO:-}
      TAGDRIFT_NOTIFY_SECRET: ${TAGDRIFT_NOTIFY_SECRET:-}

volumes:
  kafka:
  redis:
  prometheus:
  grafana:
