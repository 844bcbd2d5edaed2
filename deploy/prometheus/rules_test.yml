# promtool test rules rules_test.yml. One sample a minute; each alert is seen quiet, then firing.
rule_files: [rules.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'tagdrift_healthy{job="t"}', values: 1+0x10 stale}
    alert_rule_test:
      - {eval_time: 12m, alertname: TagdriftExporterDown}
      - eval_time: 15m
        alertname: TagdriftExporterDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No tagdrift metrics are being scraped.}

  - interval: 1m
    input_series:
      - {series: 'tagdrift_dependency_up{job="t",dependency="kafka"}', values: 1+0x20}
      - {series: 'tagdrift_dependency_up{job="t",dependency="redis"}', values: 1 0 1 1 0+0x10}
    alert_rule_test:
      - {eval_time: 5m, alertname: TagdriftDependencyDown}
      - eval_time: 7m
        alertname: TagdriftDependencyDown
        exp_alerts:
          - exp_labels: {job: t, dependency: redis, severity: critical}
            exp_annotations: {summary: redis is not answering.}

  - interval: 1m
    input_series:
      - {series: 'tagdrift_problem{job="t",cause="records_lost"}', values: 1+0x20}
      - {series: 'tagdrift_problem{job="t",cause="redis_full"}', values: 0 1 0 1+0x10}
    alert_rule_test:
      - {eval_time: 4m, alertname: TagdriftRefused}
      - eval_time: 7m
        alertname: TagdriftRefused
        exp_alerts:
          - exp_labels: {job: t, cause: redis_full, severity: critical}
            exp_annotations: {summary: "A server answers, but will not serve: redis_full."}

  - interval: 1m
    input_series:
      - {series: 'tagdrift_notify_lag_seconds{job="t",destination="team"}', values: 0+60x20}
    alert_rule_test:
      - {eval_time: 12m, alertname: TagdriftNotDelivered}
      - eval_time: 17m
        alertname: TagdriftNotDelivered
        exp_alerts:
          - exp_labels: {job: t, destination: team, severity: critical}
            exp_annotations: {summary: Alerts have waited over 10 minutes to reach team.}

  - interval: 1m
    input_series:
      - {series: 'tagdrift_stalled{job="t",stage="ingest"}', values: 0 1 0 1+0x10}
      - {series: 'tagdrift_workers{job="t",stage="ingest"}', values: 2+0x20}
      - {series: 'tagdrift_stalled{job="t",stage="score"}', values: 0 0 0 1+0x10}
      - {series: 'tagdrift_workers{job="t",stage="score"}', values: 1 0 1 0+0x10}
    alert_rule_test:
      - {eval_time: 4m, alertname: TagdriftWorkersDown}
      - eval_time: 7m
        alertname: TagdriftWorkersDown
        exp_alerts:
          - exp_labels: {job: t, stage: score, severity: critical}
            exp_annotations: {summary: No score worker is running.}
      - {eval_time: 4m, alertname: TagdriftStalled}
      - eval_time: 7m
        alertname: TagdriftStalled
        exp_alerts:
          - exp_labels: {job: t, stage: ingest, severity: critical}
            exp_annotations: {summary: ingest has backlog and makes no progress.}

  - interval: 1m
    input_series:
      - {series: 'tagdrift_lag_seconds{job="t",stage="ingest",partition="0"}', values: 800+0x40}
      - {series: 'tagdrift_lag_seconds{job="t",stage="score",partition="3"}', values: 0+60x40}
    alert_rule_test:
      - {eval_time: 20m, alertname: TagdriftLagging}
      - eval_time: 30m
        alertname: TagdriftLagging
        exp_alerts:
          - exp_labels: {job: t, stage: score, severity: warning}
            exp_annotations: {summary: score is over 15 minutes behind.}

  - interval: 1m
    input_series:
      - {series: 'tagdrift_lost_records_total{job="t"}', values: 7+0x10 _x100 507+0x400}
    alert_rule_test:
      - {eval_time: 10m, alertname: TagdriftRecordsLost}
      - eval_time: 115m
        alertname: TagdriftRecordsLost
        exp_alerts:
          - exp_labels: {job: t, severity: critical}
            exp_annotations: {summary: Kafka deleted 500 records before they were read.}
      - {eval_time: 400m, alertname: TagdriftRecordsLost}

  - interval: 1m
    input_series:
      - {series: 'tagdrift_open_day_overdue_seconds{job="t"}', values: 0+60x140}
    alert_rule_test:
      - {eval_time: 119m, alertname: TagdriftDayNotClosing}
      - eval_time: 130m
        alertname: TagdriftDayNotClosing
        exp_alerts:
          - exp_labels: {job: t, severity: warning}
            exp_annotations: {summary: A day is still open two hours after it ended.}

  - interval: 1m
    input_series:
      - {series: 'tagdrift_posts_total{job="t",outcome="located"}', values: 0+1000x90}
      - {series: 'tagdrift_dead_letters_total{job="t",reason="late"}', values: 0+10x40 500+100x49}
    alert_rule_test:
      - {eval_time: 40m, alertname: TagdriftDeadLetters}
      - eval_time: 80m
        alertname: TagdriftDeadLetters
        exp_alerts:
          - exp_labels: {job: t, severity: warning}
            exp_annotations: {summary: Over 5% of records are late or bad.}

  - interval: 1m
    input_series:
      - {series: 'tagdrift_posts_total{job="t",outcome="located"}', values: 0+1x60 60+0x140}
      - {series: 'tagdrift_posts_total{job="t",outcome="control"}', values: 0+1x200}
    alert_rule_test:
      - {eval_time: 110m, alertname: TagdriftNoPosts}
      - eval_time: 190m
        alertname: TagdriftNoPosts
        exp_alerts:
          - exp_labels: {job: t, severity: warning}
            exp_annotations: {summary: No post has been ingested for an hour or more.}

  - interval: 1m
    input_series:
      - {series: 'tagdrift_redis_used_bytes{job="t"}', values: 70+1x30}
      - {series: 'tagdrift_redis_limit_bytes{job="t"}', values: 100+0x30}
      - {series: 'tagdrift_redis_used_bytes{job="unlimited"}', values: 70+1x30}
      - {series: 'tagdrift_redis_limit_bytes{job="unlimited"}', values: 0+0x30}
    alert_rule_test:
      - {eval_time: 15m, alertname: TagdriftRedisNearlyFull}
      - eval_time: 25m
        alertname: TagdriftRedisNearlyFull
        exp_alerts:
          - exp_labels: {job: t, severity: warning}
            exp_annotations: {summary: Redis has used over 85% of its maxmemory.}

  - interval: 1m
    input_series:
      - {series: 'tagdrift_x_budget_posts{job="t"}', values: 100+0x60}
      - {series: 'tagdrift_x_spent_posts{job="t"}', values: 0+10x10 100+0x29 0+0x20}
      - {series: 'tagdrift_x_silence_seconds{job="t"}', values: 5+0x10 60+60x50}
    alert_rule_test:
      - {eval_time: 9m, alertname: TagdriftXBudgetSpent}
      - eval_time: 35m
        alertname: TagdriftXBudgetSpent
        exp_alerts:
          - exp_labels: {job: t, severity: warning}
            exp_annotations: {summary: "Today's budget for X is spent; the rest of the day is a gap."}
      - {eval_time: 35m, alertname: TagdriftXSilent}
      - eval_time: 55m
        alertname: TagdriftXSilent
        exp_alerts:
          - exp_labels: {job: t, severity: warning}
            exp_annotations: {summary: The listener has heard nothing from X for over 10 minutes.}
