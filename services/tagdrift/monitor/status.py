"""The snapshot that `tagdrift status`, the metrics and the dashboard all show."""

from datetime import date
from typing import Literal, final

from msgspec import Struct

from tagdrift.store.open_day import OpenDay

Stage = Literal["ingest", "score"]


class PartitionLag(Struct):
    partition: int
    records: int  # offsets from the first unread record to the end
    seconds: float  # the age of that record
    stalled: bool


@final
class Spending(Struct):
    """The account of `tagdrift listen x`."""

    spent: int
    budget: int
    silence_s: float | None


@final
class Stored(Struct):
    """What Redis knows. Counts run from the start of the namespace."""

    posts: dict[str, int]  # by outcome
    methods: dict[str, int]
    dead_letters: dict[str, int]  # by reason
    lost_records: int
    last_closed_day: date | None
    unscored_shards: int
    alerts: int
    close_to_last_alert_s: float | None
    used_bytes: int | None  # None where Redis does not tell
    limit_bytes: int | None
    x: Spending | None

    def is_full(self) -> bool:
        """Near enough to `maxmemory` for a batch to be refused."""
        return 0 < 0.95 * (self.limit_bytes or 0) <= (self.used_bytes or 0)


@final
class Day(Struct):
    """The open day and what holds it."""

    open: OpenDay
    start_s: int | None
    overdue_s: float | None  # since it ended; None for a fed archive, whose days are all past
    stalled: bool  # it is due to close, and no scorer closes it


class Status(Struct, kw_only=True):
    """A part is None when a server that it needs is not answering; `problems` then says why."""

    namespace: str
    time_ms: int
    healthy: bool
    problems: list[str]
    lag: dict[Stage, list[PartitionLag]] | None
    stored: Stored | None
    day: Day | None

    def stalled_partitions(self, stage: Stage) -> list[int]:
        return [lag.partition for lag in self.lag[stage] if lag.stalled] if self.lag else []
