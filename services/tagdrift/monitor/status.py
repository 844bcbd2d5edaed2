"""The snapshot that `tagdrift status`, the metrics and the dashboard all show."""

from datetime import date
from typing import Literal, NamedTuple, final

from msgspec import Struct

from tagdrift.store.open_day import OpenDay

Stage = Literal["ingest", "score"]
Cause = Literal[  # root causes first
    "redis_down",
    "redis_full",
    "redis_read_only",
    "redis_refusing",
    "wrong_format",
    "kafka_down",
    "kafka_refusing",
    "never_run",
    "ingest_down",
    "score_down",
    "records_lost",
    "ingest_stalled",
    "score_stalled",
    "all_refused",
    "notify_stalled",
]


class Problem(NamedTuple):
    cause: Cause
    headline: str  # a few words
    text: str  # the facts, and what to do


class PartitionLag(Struct):
    """Of the posts topic for ingest. For scorers it is a shard, and its records are days."""

    partition: int
    records: int  # offsets from the first unread record to the end
    seconds: float  # the age of that record
    behind: bool  # it is older than busy workers let it get
    stalled: bool


class Destination(Struct):
    """One that `tagdrift notify` delivers to, with its lag on the alert topic."""

    name: str
    running: bool
    records: int
    seconds: float
    stalled: bool


class DeadLetterCause(Struct):
    """Recent letters that differ only in their figures and quotations, and the latest of them."""

    reason: str
    detail: str
    count: int
    last_ms: int
    partition: int
    offset: int


@final
class Spending(Struct):
    """The account of `tagdrift listen x`, on the dearer reading of X's prices."""

    spent: int  # in posts' worth
    budget: int
    spent_usd: float
    budget_usd: float
    silence_s: float | None


@final
class Stored(Struct):
    """What Redis knows. Counts run from the start of the namespace."""

    posts: dict[str, int]  # by outcome
    methods: dict[str, int]
    dead_letters: dict[str, int]  # by reason
    lost_records: int  # with those that ingest has yet to find missing
    last_closed_day: date | None
    unscored_shards: int
    alerts: int
    close_to_last_alert_s: float | None
    used_bytes: int | None  # None where Redis does not tell
    limit_bytes: int | None
    x: Spending | None


@final
class Day(Struct):
    """The open day and what holds it."""

    open: OpenDay
    start_s: int | None
    overdue_s: float | None  # since it ended; None for a fed archive, whose days are all past
    stalled: bool  # an hour or the day is over, and no scorer ends it


class Status(Struct, kw_only=True):
    """A part is None when a server that it needs is not answering; `problems` then says why."""

    namespace: str
    time_ms: int
    healthy: bool = True
    headline: str = "Healthy"
    problems: list[str] = []  # the root cause first
    causes: list[Cause] = []  # of each problem
    workers: dict[Stage, int] | None
    lag: dict[Stage, list[PartitionLag]] | None  # without Redis, only ingest's
    destinations: list[Destination] | None
    recent_dead_letters: list[DeadLetterCause] | None  # commonest first
    stored: Stored | None
    day: Day | None

    def stalled_partitions(self, stage: Stage) -> list[int]:
        return [lag.partition for lag in (self.lag or {}).get(stage, []) if lag.stalled]
