"""Every metric, declared once. docs/metrics.md is generated from this list."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, get_args, get_type_hints

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.core import Metric as Family

from tagdrift.monitor.status import Cause, PartitionLag, Status
from tagdrift.store.open_day import OpenDay

# One number; or a number for each value, or tuple of values, of the labels; or unknown now.
Reading = float | Mapping[Any, float] | None


@dataclass(frozen=True)
class Metric:
    name: str
    labels: tuple[str, ...]
    meaning: str
    read: Callable[[Status], Reading]

    @property
    def kind(self) -> str:
        return "counter" if self.name.endswith("_total") else "gauge"


def _by_partition(status: Status, value: Callable[[PartitionLag], float]) -> Reading:
    lag = status.lag or {}
    return {(stage, own.partition): value(own) for stage in lag for own in lag[stage]}


def _stalled(status: Status) -> Reading:
    stages: dict[str, bool] = {s: bool(status.stalled_partitions(s)) for s in status.lag or {}}
    return stages | ({"close": status.day.stalled} if status.day else {})


def _held(status: Status) -> Reading:
    reasons = get_args(get_type_hints(OpenDay)["reason"])
    return status.day and {reason: reason == status.day.open.reason for reason in reasons}


METRICS = (
    Metric(
        "tagdrift_healthy",
        (),
        "1 when there is no problem.",
        lambda s: s.healthy,
    ),
    Metric(
        "tagdrift_problem",
        ("cause",),
        "1 for each [problem](operations.md#health) that `tagdrift status` names.",
        lambda s: {cause: cause in s.causes for cause in get_args(Cause)},
    ),
    Metric(
        "tagdrift_workers",
        ("stage",),
        "Workers in the consumer group of `ingest` or `score`.",
        lambda s: s.workers,
    ),
    Metric(
        "tagdrift_dependency_up",
        ("dependency",),
        "1 when `kafka` or `redis` answers.",
        lambda s: {server: f"{server}_down" not in s.causes for server in ("kafka", "redis")},
    ),
    Metric(
        "tagdrift_stalled",
        ("stage",),
        "1 when `ingest`, `close` or `score` has had work and no progress for `stall_s`.",
        _stalled,
    ),
    Metric(
        "tagdrift_lag_records",
        ("stage", "partition"),
        "Work waiting: records for `ingest`; for `score`, days in each shard.",
        lambda s: _by_partition(s, lambda lag: lag.records),
    ),
    Metric(
        "tagdrift_lag_seconds",
        ("stage", "partition"),
        "How long the oldest of that work has waited; 0 when there is none.",
        lambda s: _by_partition(s, lambda lag: lag.seconds),
    ),
    Metric(
        "tagdrift_notify_lag_records",
        ("destination",),
        "Offsets of the alert topic that a destination of `notify` has yet to pass.",
        lambda s: {own.name: own.records for own in s.destinations or []},
    ),
    Metric(
        "tagdrift_notify_lag_seconds",
        ("destination",),
        "The age of the oldest alert among them.",
        lambda s: {own.name: own.seconds for own in s.destinations or []},
    ),
    Metric(
        "tagdrift_posts_total",
        ("outcome",),
        "Records ingested: `located`, `unlocated`, `late`, `rejected` or `control`. Duplicates"
        " are included, since they are found only when the day closes.",
        lambda s: s.stored and s.stored.posts,
    ),
    Metric(
        "tagdrift_geotagged_posts_total",
        ("method",),
        "Posts by what placed them: `point`, `place`, `profile`, `abroad` or `none`.",
        lambda s: s.stored and s.stored.methods,
    ),
    Metric(
        "tagdrift_dead_letters_total",
        ("reason",),
        "Dead letters: `unreadable`, `future`, `late`, or `lost` (one for many records).",
        lambda s: s.stored and s.stored.dead_letters,
    ),
    Metric(
        "tagdrift_lost_records_total",
        (),
        "Records that Kafka's retention deleted before they were read.",
        lambda s: s.stored and s.stored.lost_records,
    ),
    Metric(
        "tagdrift_open_day_start_timestamp_seconds",
        (),
        "When the earliest open day began.",
        lambda s: s.day and s.day.start_s,
    ),
    Metric(
        "tagdrift_open_day_overdue_seconds",
        (),
        "Time since that day ended; 0 while it lasts. Absent for a fed archive.",
        lambda s: s.day and s.day.overdue_s,
    ),
    Metric(
        "tagdrift_open_day_held",
        ("reason",),
        "1 for what that day waits on: `stream_time`, `lagging`, `markers`, `closing`,"
        " `no_ingest`, `no_scorer` or `nothing_open`.",
        _held,
    ),
    Metric(
        "tagdrift_open_day_holding_partition",
        ("partition",),
        "1 for each partition that holds that day open.",
        lambda s: s.day and dict.fromkeys(s.day.open.partitions, 1),
    ),
    Metric(
        "tagdrift_scorer_backlog_shards",
        (),
        "Shards of days in which an hour or the whole has ended, and is not scored yet.",
        lambda s: s.stored and s.stored.unscored_shards,
    ),
    Metric(
        "tagdrift_alerts_total",
        (),
        "Alerts published.",
        lambda s: s.stored and s.stored.alerts,
    ),
    Metric(
        "tagdrift_close_to_last_alert_seconds",
        (),
        "Time from an hour's or day's close to its last alert, for the latest that had any.",
        lambda s: s.stored and s.stored.close_to_last_alert_s,
    ),
    Metric(
        "tagdrift_redis_used_bytes",
        (),
        "Memory that Redis uses, for all namespaces.",
        lambda s: s.stored and s.stored.used_bytes,
    ),
    Metric(
        "tagdrift_redis_limit_bytes",
        (),
        "Redis's `maxmemory`; 0 is no limit.",
        lambda s: s.stored and s.stored.limit_bytes,
    ),
    Metric(
        "tagdrift_x_spent_posts",
        (),
        "Today's spending on X, in posts' worth ($0.005). Absent unless `listen x` has run.",
        lambda s: s.stored and s.stored.x and s.stored.x.spent,
    ),
    Metric(
        "tagdrift_x_budget_posts",
        (),
        "The daily budget of `listen x`.",
        lambda s: s.stored and s.stored.x and s.stored.x.budget,
    ),
    Metric(
        "tagdrift_x_silence_seconds",
        (),
        "Time since X last sent a post or a keep-alive.",
        lambda s: s.stored and s.stored.x and s.stored.x.silence_s,
    ),
)


@dataclass(frozen=True)
class _Collector:
    status: Status

    def collect(self) -> Iterator[Family]:
        for metric in METRICS:
            if (reading := metric.read(self.status)) is None:
                continue
            kind = CounterMetricFamily if metric.kind == "counter" else GaugeMetricFamily
            family = kind(metric.name, metric.meaning, labels=metric.labels)
            for key, value in (reading if isinstance(reading, Mapping) else {(): reading}).items():
                labels = key if isinstance(key, tuple) else (key,)
                family.add_metric([str(label) for label in labels], value)
            yield family


def exposition(status: Status) -> bytes:
    """The snapshot in Prometheus's text format. What is unknown is left out, never shown as 0."""
    return generate_latest(_Collector(status))


def metrics_page() -> str:
    """The text of docs/metrics.md."""
    rows = (f"| `{m.name}` | {m.kind} | {', '.join(m.labels)} | {m.meaning} |\n" for m in METRICS)
    return (
        "# Metrics\n\n"
        "<!-- Generated from monitor/metrics.py by `make generate`. -->\n\n"
        "`tagdrift dashboard` serves these at `/metrics`. It reads them from the broker and from\n"
        "Redis, so they stay true when every worker is dead, and counters survive restarts. A\n"
        "metric is absent while the server that it comes from is down. No label holds a hashtag.\n"
        "[Operations](operations.md) explains lag and health.\n\n"
        "| Metric | Type | Labels | Meaning |\n|---|---|---|---|\n" + "".join(rows)
    )
