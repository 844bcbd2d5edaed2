"""How far the live services have come. It sits beside the frames, so the two roll back together."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, get_args

import msgspec
from redis.exceptions import ResponseError

from tagdrift.errors import TagdriftError
from tagdrift.pipeline.store import FORMAT_VERSION, Writes
from tagdrift.store.redis import RedisStore, pairs, write_arguments

log = logging.getLogger(__name__)

Reason = Literal["unreadable", "future", "late", "lost"]
REASONS: tuple[Reason, ...] = get_args(Reason)  # of dead letters
OUTCOMES = ("located", "unlocated", "late", "rejected", "control")  # duplicates show at the close

_ADVANCE = """
local partition, before, after, closed = take(), take(), take(), take()
if (redis.call('HGET', prefix .. 'partitions', partition) or '') ~= before
    or (redis.call('HGET', prefix .. 'marks', 'closed') or '') ~= closed then
    return 0
end
redis.call('HSET', prefix .. 'partitions', partition, after)
for _ = 1, take() do redis.call('HINCRBY', prefix .. 'totals', take(), take()) end
append()
return 1
"""

_MARK = "for _ = 1, take() do raise_mark(take(), take()) end"

_MARK_SCORED = """
local day = take()
for _ = 1, take() do
    local name, alerts = take(), take()
    if raise_mark(name, day) then redis.call('HINCRBY', prefix .. 'totals', 'alerts', alerts) end
end
"""

# A script, because a full Redis refuses even a transaction that only reads.
_READ = """
return {
    redis.call('HGETALL', prefix .. 'partitions'),
    redis.call('HGETALL', prefix .. 'totals'),
    redis.call('HGETALL', prefix .. 'marks'),
    redis.call('SMEMBERS', prefix .. 'open'),
    redis.call('ZRANGE', prefix .. 'closed', 0, -1, 'WITHSCORES'),
    redis.call('HGET', prefix .. 'shape', 'timezone'),
}
"""

# Returns the first setting that differs. It writes only what is missing: workers watch this key.
_CLAIM = """
local missing = {}
for _ = 1, take() do
    local name, ours = take(), take()
    local stored = redis.call('HGET', prefix .. 'shape', name)
    if stored and stored ~= ours then return {name, stored, ours} end
    if not stored then missing[name] = ours end
end
for name, ours in pairs(missing) do redis.call('HSET', prefix .. 'shape', name, ours) end
"""


class Progress(msgspec.Struct, frozen=True):
    """Where ingest stands on one partition of the posts topic."""

    offset: int = 0  # the next to read
    progress_ms: int = 0  # wall clock when the offset last moved
    stream_ms: int | None = None  # the latest time that two live posts in a row have reached
    last_post_ms: int | None = None
    fed: bool = False  # the last post came from `feed`
    lost_from: date | None = None  # the first day of a gap whose end is yet to be seen
    markers: tuple[tuple[date, int], ...] = ()  # day ends passed, each with its offset

    @property
    def marker_day(self) -> date | None:
        """Posts of this day or earlier are late here."""
        return self.markers[-1][0] if self.markers else None


@dataclass(frozen=True)
class LiveState:
    """One consistent reading of the ledger."""

    partitions: dict[int, Progress]
    outcomes: dict[str, int]
    methods: dict[str, int]  # of geotagging
    dead_letters: dict[str, int]  # by reason
    lost_offsets: int
    open_days: list[date]
    closed_at_ms: dict[date, int]  # the closed days that are kept, in order
    scored: dict[int, date]  # by shard; absent before its first
    marks: dict[str, date]  # the latest day to be closed, announced, tidied, fed
    alerts: int
    last_alert_ms: int | None
    close_to_last_alert_ms: int | None  # of the latest day that alerted
    last_scored_ms: int | None
    timezone: str | None  # None until a service has started

    def unscored(self, shard: int) -> list[date]:
        """The closed days that a shard has yet to score, in order."""
        return [day for day in self.closed_at_ms if day > self.scored.get(shard, date.min)]


class Ledger:
    def __init__(self, store: RedisStore) -> None:
        self._store = store
        self._client = store.client
        self._prefix = store.prefix

    def read(self) -> LiveState:
        partitions, totals, marks, open_days, closed, timezone = self._store.run(_READ)
        counts, numbers = _numbers(totals), _numbers(marks)
        times_ms = _section(numbers, "ms")
        last_alert_ms = times_ms.get("alert")
        return LiveState(
            partitions={int(name): _progress(value) for name, value in _table(partitions).items()},
            outcomes=dict.fromkeys(OUTCOMES, 0) | _section(counts, "outcome"),
            methods=_section(counts, "method"),
            dead_letters=dict.fromkeys(REASONS, 0) | _section(counts, "dead_letter"),
            lost_offsets=counts.get("lost_offsets", 0),
            open_days=sorted(date.fromordinal(int(day)) for day in open_days),
            closed_at_ms=dict(
                sorted((date.fromordinal(int(day)), at) for day, at in _numbers(closed).items())
            ),
            scored={int(n): date.fromordinal(at) for n, at in _section(numbers, "scored").items()},
            marks={name: date.fromordinal(at) for name, at in numbers.items() if ":" not in name},
            alerts=counts.get("alerts", 0),
            last_alert_ms=last_alert_ms,
            close_to_last_alert_ms=last_alert_ms and max(last_alert_ms - times_ms["its_close"], 0),
            last_scored_ms=times_ms.get("scored"),
            timezone=timezone and msgspec.json.decode(timezone),
        )

    def offsets(self) -> dict[int, int]:
        """The next offset to read, for each partition that has been read at all."""
        stored = self._client.hgetall(f"{self._prefix}partitions")
        return {int(partition): _progress(value).offset for partition, value in stored.items()}

    def progress(self, partition: int) -> tuple[Progress, date | None]:
        """A partition's progress, and the latest closed day: what `advance` compares."""
        reading = self._client.pipeline(transaction=False)
        reading.hget(f"{self._prefix}partitions", partition).hget(f"{self._prefix}marks", "closed")
        stored, closed = reading.execute()
        return _progress(stored or b"{}"), closed and date.fromordinal(int(closed))

    def advance(
        self,
        partition: int,
        seen: tuple[Progress, date | None],
        after: Progress,
        writes: Writes,
        counts: Mapping[str, int],
    ) -> bool:
        """Store a batch with its offset and counts, if `progress` would still answer `seen`."""
        before, closed = seen
        return bool(
            self._store.run(
                _ADVANCE,
                partition,
                b"" if before == Progress() else msgspec.json.encode(before),
                msgspec.json.encode(after),
                closed.toordinal() if closed else "",
                *pairs(counts),
                *write_arguments(writes),
            )
        )

    def mark(self, name: str, day: date) -> None:
        """Note that a step is done through this day. A mark never moves back."""
        self._store.run(_MARK, *pairs({name: day.toordinal()}))

    def mark_scored(self, day: date, alerts_by_shard: Mapping[int, int], now_ms: int) -> None:
        """Note that these shards have finished the day. A repeat counts no alert twice."""
        marks = {f"scored:{shard}": alerts for shard, alerts in alerts_by_shard.items()}
        self._store.run(
            _MARK_SCORED + _MARK, day.toordinal(), *pairs(marks), *pairs({"ms:scored": now_ms})
        )

    def mark_alert(self, closed_ms: int, now_ms: int) -> None:
        self._store.run(_MARK, *pairs({"ms:its_close": closed_ms, "ms:alert": now_ms}))

    def forget_deletions(self, before: date) -> None:
        """Forget the deletion notices that came before this day."""
        self._client.zremrangebyscore(f"{self._prefix}deleted", 0, before.toordinal() - 1)

    def claim(self, shape: Mapping[str, Any]) -> None:
        """Record the settings that shape frames, or refuse those that differ from the record."""
        settings = {"format": FORMAT_VERSION, **shape}
        encoded = {name: msgspec.json.encode(value) for name, value in settings.items()}
        if differing := self._store.run(_CLAIM, *pairs(encoded)):
            name, stored, ours = (part.decode() for part in differing)
            remedy = "the version that made them" if name == "format" else "the same setting"
            raise TagdriftError(
                f"namespace {self._prefix[:-1]} holds frames made with {name} = {stored},"
                f" not {ours}: use {remedy}, or another --namespace"
            )

    def shape(self) -> dict[str, Any]:
        """The settings that the frames were made with; none before a service has started."""
        stored = self._client.hgetall(f"{self._prefix}shape")
        if stored:
            self.claim({})  # refuses another format
        shape = {name.decode(): msgspec.json.decode(value) for name, value in stored.items()}
        return {name: value for name, value in shape.items() if name != "format"}

    def check_eviction(self) -> None:
        """Refuse a Redis that would drop frames when full. Managed ones allow INFO, not CONFIG."""
        try:
            policy = self._client.info("memory").get("maxmemory_policy")
        except ResponseError:
            policy = None
        if policy is None:
            log.warning("Redis does not tell its maxmemory-policy; see that it is noeviction")
        elif policy.startswith("allkeys"):
            raise TagdriftError(
                f"Redis has maxmemory-policy {policy}, which would drop frames: set noeviction"
            )
        elif policy != "noeviction":
            log.warning(
                "Redis has maxmemory-policy %s: when it is full, frames are safe but alerts may"
                " lose their posts; set noeviction",
                policy,
            )


def _progress(stored: bytes) -> Progress:
    return msgspec.json.decode(stored, type=Progress)


def _table(reply: list[bytes]) -> dict[str, bytes]:
    return {name.decode(): value for name, value in zip(reply[::2], reply[1::2], strict=True)}


def _numbers(reply: list[bytes]) -> dict[str, int]:
    return {name: int(float(value)) for name, value in _table(reply).items()}


def _section(table: Mapping[str, int], section: str) -> dict[str, int]:
    start = f"{section}:"
    return {name[len(start) :]: value for name, value in table.items() if name.startswith(start)}
