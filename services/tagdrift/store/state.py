"""How far the live services have come, read from every slot."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from itertools import chain
from typing import Literal, NamedTuple

from tagdrift.pipeline.calendar import Calendar, Period
from tagdrift.pipeline.topic import SHARDS
from tagdrift.store.namespace import calendar_of, read_shape
from tagdrift.store.progress import OUTCOMES, REASONS, Progress, decode_progress
from tagdrift.store.redis import days_in
from tagdrift.store.slots import MAIN, SHARD_SLOTS, Script, Slots, pairs, partition_slot, table

Step = Literal["fold", "record", "test", "tell", "measure"]
STEP_SHARDS: dict[Step, list[int | None]] = {
    "fold": list(range(SHARDS)),
    "record": [None],
    "test": list(range(SHARDS)),
    "tell": [None],
    "measure": list(range(SHARDS)),
}
_ALL_MARKS = [(step, shard) for step, shards in STEP_SHARDS.items() for shard in shards]

# Scripts, though they only read: a demoted node refuses them, and the client then moves on.
_READ_PARTITION = "return {mark('progress'), mark('closed'), redis.call('SMEMBERS', key())}"
_READ_MARKS = "return redis.call('HGETALL', marks)"
_READ_DAYS = """
return {redis.call('ZRANGE', key(), 0, -1, 'WITHSCORES'), redis.call('SMEMBERS', key())}
"""


class Mark(NamedTuple):
    """A step is done through `period`, on the reading of the log that `basis` identifies."""

    period: int = 0
    basis: int = 0

    def __str__(self) -> str:
        return f"{self.period} {self.basis}" if self.basis else str(self.period)


@dataclass(frozen=True)
class LiveState:
    """Times are of the wall clock, and 0 means never. Periods are given by their number."""

    calendar: Calendar | None  # None until a service has started
    partitions: dict[int, Progress]
    partition_count: int  # of the topic, as the closer last saw it
    dropped: dict[int, int]  # by partition: the ordinal of the last day whose chunks are gone
    open_days: list[date]
    closed_at_ms: dict[date, int]  # the closed days that are kept, in order
    recorded_days: list[date]  # the kept days, open or closed, that any period was recorded of
    marks: dict[tuple[Step, int | None], Mark]  # by step and shard
    echoes: dict[tuple[Step, int | None], int]  # each mark's period, as the main slot has it
    tidied: int  # the ordinal of the last day that was closed in full
    ending: int  # the last period that `feed` or the closer has ended, or is about to
    watched_since_ms: int  # since when the closer has looked on without a break
    alerts: int
    counted: int  # the last period whose alerts are in `alerts`
    last_alert_ms: int
    close_to_last_alert_ms: int | None  # of the latest period that alerted
    progress_ms: int  # when a scorer last got on, within a long step too
    doing: str  # with what, such as "fold 2025-03-04 hour 7"

    @property
    def outcomes(self) -> dict[str, int]:
        return dict.fromkeys(OUTCOMES, 0) | self._counts("outcome:")

    @property
    def methods(self) -> dict[str, int]:
        """Of geotagging."""
        return self._counts("method:")

    @property
    def dead_letters(self) -> dict[str, int]:
        """By reason. One `lost` letter stands for many of `lost_offsets`."""
        return dict.fromkeys(REASONS, 0) | self._counts("dead_letter:")

    @property
    def lost_offsets(self) -> int:
        return sum(self._counts("lost_offsets").values())

    @property
    def ready(self) -> int:
        """The last period that has ended on every partition."""
        return min((own.ended for own in self._current()), default=0)

    @property
    def closed(self) -> int:
        """The ordinal of the last day of which any chunks are gone."""
        return max([0, *self.dropped.values(), *(day.toordinal() for day in self.closed_at_ms)])

    def done(self, step: Step) -> int:
        """The last period for which a step is done on all shards."""
        return min(self.marks[step, shard].period for shard in STEP_SHARDS[step])

    def basis(self, period: int) -> int | None:
        """Changes if any partition is read again before the period's end. None until it ends."""
        times_ms = [own.passed_ms(period) for own in self._current()]
        return None if None in times_ms else sum(filter(None, times_ms))

    def unscored(self, shard: int) -> list[date]:
        """The days that have ended, in whole or in part, and that a shard has work left on."""
        told, measured = self.done("tell"), self.marks["measure", shard].period
        return [
            day
            for day in sorted({*self.open_days, *self.closed_at_ms})
            if max(told + 1, Period(day, 0).number) <= min(self.ready, Period(day).number)
            or measured < Period(day).number <= told
        ]

    def waiting_since_ms(self) -> int | None:
        """Since when the oldest work that scorers have left has been ready. None with no work."""
        told, measured = self.done("tell"), self.done("measure")
        since_ms = [at for day, at in self.closed_at_ms.items() if Period(day).number > measured]
        if self.ready > told:
            since_ms.append(self.ready_ms(told + 1))
        return min(since_ms, default=None)

    def ready_ms(self, period: int) -> int:
        """When the last partition passed the end of a period."""
        return max((own.passed_ms(period) or 0 for own in self._current()), default=0)

    def _current(self) -> list[Progress]:
        count = self.partition_count
        return [self.partitions.get(number, Progress()) for number in range(count)]

    def _counts(self, prefix: str) -> dict[str, int]:
        total: Counter[str] = Counter()
        for own in self.partitions.values():
            total.update(own.counts)
        return {name[len(prefix) :]: n for name, n in total.items() if name.startswith(prefix)}


def read_state(slots: Slots) -> LiveState:
    """Slots are read against the order in which they are written: closed days, then shards' marks,
    then their echoes. So none is found behind the one before it, unless it was rolled back."""
    numbers = sorted(map(int, slots.client.hkeys(slots.key(MAIN, "partitions"))))
    (closed, recorded), *read = slots.run(
        Script(MAIN, _READ_DAYS, ["closed", "days"]),
        *(Script(partition_slot(number), _READ_PARTITION, ["open"]) for number in numbers),
    )
    shards = list(map(table, slots.run(*(Script(slot, _READ_MARKS) for slot in SHARD_SLOTS))))
    [main] = map(table, slots.run(Script(MAIN, _READ_MARKS)))

    def figure(name: str) -> int:
        return int(main.get(name, 0))

    def mark(step: Step, shard: int | None) -> Mark:
        return Mark(*map(int, (main if shard is None else shards[shard]).get(step, b"").split()))

    partitions = dict(zip(numbers, read, strict=True))
    closed_ms = {date.fromordinal(int(day)): int(float(at)) for day, at in table(closed).items()}
    return LiveState(
        calendar=calendar_of(read_shape(slots)),
        partitions={number: decode_progress(own[0]) for number, own in partitions.items()},
        partition_count=figure("partition_count"),
        dropped={number: int(own[1] or 0) for number, own in partitions.items()},
        open_days=days_in(chain.from_iterable(own[2] for own in read)),
        closed_at_ms=dict(sorted(closed_ms.items())),
        recorded_days=days_in(recorded),
        marks={(step, shard): mark(step, shard) for step, shard in _ALL_MARKS},
        echoes={(step, shard): figure(echo_name(step, shard)) for step, shard in _ALL_MARKS},
        tidied=figure("tidied"),
        ending=figure("ending"),
        watched_since_ms=figure("watched_since_ms"),
        alerts=figure("alerts"),
        counted=figure("counted"),
        last_alert_ms=figure("last_alert_ms"),
        close_to_last_alert_ms=figure("alert_delay_ms") if "alert_delay_ms" in main else None,
        progress_ms=figure("progress_ms"),
        doing=main.get("doing", b"").decode(),
    )


def echo_name(step: Step, shard: int | None) -> str:
    return f"{step}:{shard}"


def last_period(day: int) -> int:
    """The number of the period that ends a day, given as its ordinal; 0 stands for none."""
    return Period(date.fromordinal(day)).number if day else 0


def last_day(period: int) -> int:
    """The ordinal of the last day that is over once this period is."""
    return Period.numbered(period + 1).day.toordinal() - 1 if period else 0


def note(slots: Slots, figures: Mapping[str, int | str]) -> None:
    """Sets figures of the state, by the names that `read_state` reads."""
    slots.run(Script(MAIN, "fill(marks)", [], pairs(figures)))
