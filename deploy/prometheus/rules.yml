# Each alert has an entry of the same name in docs/runbook.md.
# `max by (job)` folds the copies that several dashboard replicas export.
groups:
  - name: tagdrift
    rules:
      - alert: TagdriftExporterDown
        expr: absent(tagdrift_healthy)
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: No tagdrift metrics are being scraped.

      - alert: TagdriftDependencyDown
        expr: max by (job, dependency) (tagdrift_dependency_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.dependency }} is not answering."

      - alert: TagdriftRefused
        expr: max by (job, cause) (tagdrift_problem{cause=~"redis_full|redis_read_only|.*_refusing|wrong_format"}) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "A server answers, but will not serve: {{ $labels.cause }}."

      - alert: TagdriftWorkersDown
        expr: max by (job, stage) (tagdrift_workers) == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "No {{ $labels.stage }} worker is running."

      - alert: TagdriftStalled
        expr: max by (job, stage) (tagdrift_stalled) == 1 unless on (job, stage) tagdrift_workers == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.stage }} has backlog and makes no progress."

      - alert: TagdriftLagging
        expr: max by (job, stage) (tagdrift_lag_seconds) > 900
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.stage }} is over 15 minutes behind."

      - alert: TagdriftNotDelivered
        expr: max by (job, destination) (tagdrift_notify_lag_seconds) > 600
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Alerts have waited over 10 minutes to reach {{ $labels.destination }}."

      - alert: TagdriftRecordsLost
        # Not increase(): the loss may be counted while the exporter is down too.
        expr: max by (job) (tagdrift_lost_records_total - min_over_time(tagdrift_lost_records_total[6h])) > 0
        labels: {severity: critical}
        annotations:
          summary: Kafka deleted {{ $value }} records before they were read.

      - alert: TagdriftDayNotClosing
        expr: max by (job) (tagdrift_open_day_overdue_seconds) > 7200
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A day is still open two hours after it ended.

      - alert: TagdriftDeadLetters
        expr: |
          sum by (job) (rate(tagdrift_dead_letters_total[15m]))
            > 0.05 * sum by (job) (rate(tagdrift_posts_total[15m]))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of records are late or bad.

      - alert: TagdriftNoPosts
        expr: sum by (job) (increase(tagdrift_posts_total{outcome!="control"}[1h])) == 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: No post has been ingested for an hour or more.

      - alert: TagdriftRedisNearlyFull
        expr: max by (job) (tagdrift_redis_used_bytes / (tagdrift_redis_limit_bytes > 0)) > 0.85
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Redis has used over 85% of its maxmemory.

      - alert: TagdriftXBudgetSpent
        expr: max by (job) (tagdrift_x_spent_posts >= tagdrift_x_budget_posts)
        labels: {severity: warning}
        annotations:
          summary: Today's budget for X is spent; the rest of the day is a gap.

      - alert: TagdriftXSilent
        expr: max by (job) (tagdrift_x_silence_seconds > 600 and tagdrift_x_spent_posts < tagdrift_x_budget_posts)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The listener has heard nothing from X for over 10 minutes.
