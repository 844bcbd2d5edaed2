"""A scorer's view of the store for a spell of work, safe against rollbacks and rivals.

A step reads many keys on many nodes, any of which may be restored or fail over meanwhile. So a turn
begins by writing a fence into every slot. While they all stand, everything that was stored before
the turn began is still there. What a step puts is held back until that has been checked.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date

from tagdrift.pipeline.store import Blob
from tagdrift.store.connect import Client
from tagdrift.store.redis import RedisStore, put_script
from tagdrift.store.slots import (
    MAIN,
    SHARD_SLOTS,
    Script,
    Slots,
    pairs,
    shard_slot,
)
from tagdrift.store.state import Mark, Step, echo_name, read_state

_FENCE_LIFE_MS = 7 * 86_400_000  # after which that of a scorer that has gone is cleared away

_FENCE = """
local worker, now = take(), take()
redis.call('ZADD', fences, now, worker)
redis.call('ZREMRANGEBYSCORE', fences, 0, take())
"""
_UNLESS_OVERTAKEN = """
local step = take()
if (redis.call('HGET', marks, step) or '0') ~= take() then
    return redis.error_reply('FENCED by another scorer')
end
"""
_MARK = _UNLESS_OVERTAKEN + "redis.call('HSET', marks, step, take()); fill(marks)\n"
_ECHO = "for _ = 1, take() do raise(take(), take()) end\n"


class Turn(RedisStore):
    """`state` is as it was last read, with this turn's own commits."""

    def __init__(
        self,
        client: Client,
        namespace: str,
        worker: str,
        progress: Callable[[], None] = lambda: None,
    ) -> None:
        super().__init__(client, namespace)
        self._progress = progress
        self.held_bytes = 0
        self._blobs: dict[str, dict[date, dict[str, bytes]]] = defaultdict(dict)
        self._texts: dict[date, dict[str, bytes]] = {}
        self._lanes: dict[date, dict[str, dict[str, int]]] = {}
        self._names: dict[date, dict[str, set[str]]] = defaultdict(dict)
        self._partitions = super()._partition_slots()
        self._fenced = [MAIN, *SHARD_SLOTS, *self._partitions]
        now_ms = time.time_ns() // 1_000_000
        fence = (worker, now_ms, now_ms - _FENCE_LIFE_MS)
        self.slots.run(*(Script(slot, _FENCE, [], fence) for slot in self._fenced))
        self.slots = Slots(client, namespace, (worker, now_ms))
        self.refresh()

    def refresh(self) -> None:
        """Reads the state again. It fails if a fence is missing, as in a partition that is new."""
        self.state = read_state(self.slots)
        self._lanes.clear()
        self._names.clear()
        self._days = {*self.state.open_days, *self.state.recorded_days, *self.state.closed_at_ms}

    def chunks(self, day: date, lanes: Sequence[str]) -> Iterator[bytes]:
        for chunk in super().chunks(day, lanes):
            self._progress()  # a large day takes minutes to read
            yield chunk

    def get(self, day: date, blobs: Sequence[Blob]) -> list[bytes | None]:
        held = [self._blobs[shard_slot(shard)].get(day, {}).get(name) for name, shard in blobs]
        # Most of what a quiet stream's steps ask for is absent, and not worth a round trip each.
        names = self._stored_names(day, {shard_slot(blob.shard) for blob in blobs})
        wanted = [
            blob
            for blob, data in zip(blobs, held, strict=True)
            if data is None and blob.name in names[shard_slot(blob.shard)]
        ]
        stored = dict(zip(wanted, super().get(day, wanted), strict=True))
        return [stored.get(blob, data) for blob, data in zip(blobs, held, strict=True)]

    def put(self, day: date, blobs: Mapping[Blob, bytes], texts: Mapping[str, bytes]) -> None:
        for blob, data in blobs.items():
            self._blobs[shard_slot(blob.shard)].setdefault(day, {})[blob.name] = data
        self._texts.setdefault(day, {}).update(texts)
        self.held_bytes += sum(map(len, (*blobs.values(), *texts.values())))

    def texts(self, day: date, names: Sequence[str]) -> Iterator[bytes | None]:
        held = self._texts.get(day, {})
        stored = super().texts(day, [name for name in names if name not in held])
        return (held[name] if name in held else next(stored) for name in names)

    def confirm(self, step: Step, shards: Sequence[int | None]) -> None:
        """Raises unless every fence stands, and no other scorer has done the step meanwhile.

        One that had might also have closed the day, and dropped what we were reading.
        """
        scripts = {slot: Script(slot, "") for slot in self._fenced}
        for shard in shards:
            slot, seen = shard_slot(shard), str(self.state.marks[step, shard])
            scripts[slot] = Script(slot, _UNLESS_OVERTAKEN, [], [step, seen])
        self.slots.run(*scripts.values())

    def commit(
        self,
        step: Step,
        shards: Sequence[int | None],
        period: int,
        figures: Mapping[str, int] = {},
    ) -> None:
        """Stores what the step has put, each shard's part at once with its mark. Confirm first.

        `figures` are stored with the mark of a step that has no shard.
        """
        mark = Mark(period, self.state.basis(period) or 0)
        blobs, texts = self._blobs, self._texts
        self._blobs, self._texts, self.held_bytes = defaultdict(dict), {}, 0
        for slot, own in blobs.items():
            for day in own:
                self._names[day].pop(slot, None)

        def storing(slot: str, lua: str, *arguments: bytes | str | int) -> Script:
            put = put_script(slot, blobs.pop(slot, {}), texts if slot == MAIN else {})
            return Script(slot, lua + put.lua, put.keys, [*arguments, *put.arguments])

        scripts = []
        for shard in shards:
            seen = str(self.state.marks[step, shard])
            scripts.append(
                storing(shard_slot(shard), _MARK, step, seen, str(mark), *pairs(figures))
            )
        if None not in shards:
            # A shard's step may put texts too. The echo shows if they roll back without its mark.
            echoes = {echo_name(step, shard): period for shard in shards}
            self.slots.run(storing(MAIN, _ECHO, *pairs(echoes)))
        assert not any(blobs.values()), f"{step} wrote to a shard that is not its own"
        self.slots.run(*scripts)
        done = {(step, shard): mark for shard in shards}
        self.state = replace(self.state, marks=self.state.marks | done)

    def _stored_names(self, day: date, slots: set[str]) -> dict[str, set[str]]:
        if day not in self._days:
            return {slot: set() for slot in slots}
        if day in self.state.open_days and not self._names[day]:
            slots = {MAIN, *SHARD_SLOTS}  # steps go through them one by one
        if unknown := list(slots - self._names[day].keys()):
            replies = self._ask(unknown, "HKEYS", f"blobs:{day.toordinal()}")
            for slot, names in zip(unknown, replies, strict=True):
                self._names[day][slot] = set(map(bytes.decode, names))
        return self._names[day]

    def _partition_slots(self) -> list[str]:
        return self._partitions

    def _lane_bytes(self, day: date) -> dict[str, dict[str, int]]:
        if day not in self._lanes:  # the lanes of periods that have ended no longer change
            self._lanes[day] = super()._lane_bytes(day)
        return self._lanes[day]
