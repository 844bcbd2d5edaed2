"""Reads a namespace of format 1. Its keys, each after `NAMESPACE:`; a day is its ordinal:

shape                 hash, as in format 2
partitions            hash: each partition's progress, as JSON
totals, marks         hashes of numbers
open, lanes:DAY       sets
chunks:DAY:LANE       list
closed                sorted set of days, scored by when each closed (ms)
blobs:DAY, texts:DAY  hashes
deleted               sorted set, as in format 2
"""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import takewhile

import msgspec

from tagdrift.migration import format_1
from tagdrift.pipeline import layout
from tagdrift.pipeline.calendar import Period
from tagdrift.store.namespace import Namespace, stored_format
from tagdrift.store.progress import Arrival, Loss, Passed, Progress
from tagdrift.store.redis import days_in
from tagdrift.store.slots import Slots, table
from tagdrift.store.state import STEP_SHARDS, LiveState, Mark, Step, last_period

# Each write of 0.1.0 first reads one of these. An upgrade moves them to `NAME:frozen`.
FROZEN = ("partitions", "marks", "closed")
_SHAPING = {"timezone", "count", "retweets", "strict_profiles", "groups"}
_PAGE = 256

# One script, so that it is one reading, even while the keys are being moved.
_READ = """#!lua flags=no-writes
local function at(name)
    local frozen = ARGV[1] .. name .. ':frozen'
    return redis.call('TYPE', ARGV[1] .. name).ok == 'string' and frozen or ARGV[1] .. name
end
return {
    redis.call('HGETALL', at('shape')),
    redis.call('HGETALL', at('partitions')),
    redis.call('HGETALL', at('totals')),
    redis.call('HGETALL', at('marks')),
    redis.call('ZRANGE', at('closed'), 0, -1, 'WITHSCORES'),
    redis.call('SMEMBERS', at('open')),
}
"""


class _Progress(msgspec.Struct):
    offset: int = 0
    progress_ms: int = 0
    stream_ms: int | None = None  # the latest time that two live posts in a row had reached
    last_post_ms: int | None = None
    fed: bool = False
    lost_from: date | None = None
    markers: tuple[tuple[date, int], ...] = ()  # each day's end that was passed, with its offset


def is_format_1(slots: Slots) -> bool:
    return stored_format(slots) == format_1.VERSION


class OldRedis:
    """A `format_1.Store`. Its settings, days and figures are those of the moment it was made."""

    def __init__(self, slots: Slots) -> None:
        self.client, self.prefix = slots.client, f"{slots.namespace}:"
        *tables, open_days = self.client.eval(_READ, 0, self.prefix)
        shape, partitions, self._totals, self._marks, closed = (
            {name: msgspec.json.decode(value) for name, value in table(reply).items()}
            for reply in tables
        )
        rules = format_1.rules({name: shape[name] for name in shape.keys() & _SHAPING})
        self.namespace = Namespace(rules, format_1.geography())
        self._partitions = msgspec.convert(partitions, dict[int, _Progress], str_keys=True)
        self.open_days = days_in(open_days)
        self.closed_at_ms = {date.fromordinal(int(day)): int(closed[day]) for day in sorted(closed)}
        self._scored = [self._marks.get(name, 0) for name in format_1.by_shard("scored")]
        self.unscored = [day for day in self.closed_at_ms if day.toordinal() > min(self._scored)]

    def key(self, kind: str, day: date) -> str:
        return f"{self.prefix}{kind}:{day.toordinal()}"

    def blobs(self, day: date) -> dict[str, bytes]:
        stored = self.client.hgetall(self.key("blobs", day))
        return {name.decode(): data for name, data in stored.items()}

    def texts(self, day: date, names: Sequence[str]) -> list[bytes | None]:
        return self.client.hmget(self.key("texts", day), names)

    def chunks(self, day: date, lane: str) -> Iterator[bytes]:
        key = f"{self.key('chunks', day)}:{lane}"
        for start in range(0, self.client.llen(key), _PAGE):
            yield from self.client.lrange(key, start, start + _PAGE - 1)

    def state(self) -> LiveState:
        """As format 2 has it. A day that was closed and not scored is open, but folded already."""
        scored, times_ms = min(self._scored), self.closed_at_ms
        count = max(self._partitions, default=-1) + 1
        partitions = {number: self._progress(number) for number in range(count)}
        recorded = list(takewhile(self._has_record, self.unscored))
        marks = dict.fromkeys(STEP_SHARDS, Mark(last_period(scored)))
        ahead: dict[Step, list[date]] = {"fold": self.unscored, "record": recorded}
        for step, days in ahead.items():
            if days:
                marks[step] = Mark(Period(days[-1]).number, count * times_ms[days[-1]])
        own = {(step, shard): marks[step] for step in marks for shard in STEP_SHARDS[step]}
        alert_ms = self._marks.get("ms:alert", 0)
        delay_ms = max(alert_ms - self._marks["ms:its_close"], 0) if alert_ms else None
        ended = [progress.ended for progress in partitions.values()]
        return LiveState(
            calendar=self.namespace.calendar,
            partitions=partitions,
            partition_count=count,
            dropped=dict.fromkeys(partitions, scored),
            open_days=[*self.unscored, *self.open_days],
            closed_at_ms={day: at for day, at in times_ms.items() if day not in self.unscored},
            recorded_days=list(times_ms),
            marks=own,
            echoes={at: 0 if at[1] is None else mark.period for at, mark in own.items()},
            tidied=scored,
            ending=max([last_period(self._marks.get("fed", 0)), *ended]),
            watched_since_ms=0,
            alerts=self._totals.get("alerts", 0) - sum(map(self._counted_early, self.unscored)),
            counted=last_period(scored),
            last_alert_ms=alert_ms,
            close_to_last_alert_ms=delay_ms,
            progress_ms=self._marks.get("ms:scored", 0),
            doing="",
        )

    def _progress(self, partition: int) -> Progress:
        old = self._partitions.get(partition, _Progress())
        passed_ms = {day: old.progress_ms for day, _ in old.markers} | self.closed_at_ms
        needed = [day for day in sorted(passed_ms) if day.toordinal() >= min(self._scored)]
        times_ms = [old.stream_ms] * 2 if old.stream_ms else [old.last_post_ms]
        lost_from_ms = old.lost_from and self.namespace.calendar.start_ms(old.lost_from)
        counts = {name: count for name, count in self._totals.items() if name != "alerts"}
        return Progress(
            offset=old.offset,
            progress_ms=old.progress_ms,
            record_ms=old.progress_ms,
            arrivals=tuple(Arrival(ms, old.progress_ms) for ms in times_ms if ms and not old.fed),
            fed=old.fed,
            markers=tuple(Passed(Period(day).number, passed_ms[day]) for day in needed),
            loss=Loss(lost_from_ms, is_certain=True) if lost_from_ms else None,
            counts=counts if partition == 0 else {},  # format 1 kept only their sum
        )

    def _has_record(self, day: date) -> bool:
        return self.client.hexists(self.key("blobs", day), format_1.RECORD)

    def _counted_early(self, day: date) -> int:
        """The alerts of shards that had scored the day. They are counted when it is told anew."""
        stored = self.client.hmget(self.key("blobs", day), format_1.by_shard(format_1.ALERTS))
        return sum(
            len(layout.unpack(data, list[msgspec.Raw]))
            for data, scored in zip(stored, self._scored, strict=True)
            if data and scored >= day.toordinal()
        )
