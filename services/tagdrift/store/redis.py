"""The pipeline's store on Redis: stored format 2.

Keys with one hash tag form a slot. A slot lies on one node, so it is written atomically and rolls
back as a whole. Each key begins with `NAMESPACE:`; a day is written as its ordinal, and a period as
its number.

    shape                    hash: the format, and the settings that frames depend on, as JSON
    geography:FINGERPRINT    the geography's bytes

    {pN}:                    open data of Kafka partition N, written with its offset
      marks                  hash: `progress` (JSON of a Progress); `closed`, the last day dropped
      open                   set of days that have chunks
      lanes:DAY              hash: the bytes in each lane
      chunks:DAY:LANE        list of chunks
      texts:DAY              hash of the batches' texts
      starts                 hash: for each day, the progress before its first chunk
      deleted                sorted set of post keys, scored by the day that their notice came

    {sN}: and {main}:        what steps made for shard N, and for no shard
      marks                  hash: each step's last period, as `PERIOD BASIS` (see state.py)
      days                   set of days that have blobs
      blobs:DAY              hash

    {main}: alone
      marks                  also `STEP:SHARD`, the period that each shard is about to mark; and
                             the figures that `state.read_state` names
      texts:DAY              hash of the steps' texts; texts are the only keys that expire
      partitions             hash: for each partition ever read, the period ended before it joined
      closed                 sorted set of days, scored by when each closed (ms)

    every slot
      fences                 sorted set of scorers, scored by when their turn began (see turn.py)
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime
from itertools import chain

from tagdrift.pipeline.store import Blob, Writes
from tagdrift.store.connect import Client
from tagdrift.store.slots import (
    MAIN,
    SHARD_SLOTS,
    Argument,
    Script,
    Slots,
    pairs,
    partition_slot,
    shard_slot,
)

TEXT_LIFE_MS = 86_400_000
_PAGE = 256
_PAGE_BYTES = 1 << 20

APPEND = """
local open, starts, deleted, closed = key(), key(), key(), tonumber(mark('closed')) or 0
for _ = 1, take() do
    local day, lanes, texts = take(), key(), key()
    local is_open = tonumber(day) > closed
    redis.call('HSETNX', starts, day, mark('progress'))
    for _ = 1, take() do
        local chunks, lane, data = key(), take(), take()
        if is_open then
            redis.call('RPUSH', chunks, data)
            redis.call('HINCRBY', lanes, lane, #data)
            redis.call('SADD', open, day)
        end
    end
    for _ = 1, take() do
        local name, data = take(), take()
        if is_open then redis.call('HSET', texts, name, data) end
    end
end
local today = take()
for _ = 1, take() do redis.call('ZADD', deleted, today, take()) end
"""

PUT = """
local days = key()
for _ = 1, take() do
    redis.call('SADD', days, take())
    fill(key())
    fill(key())
end
"""

UNLINK = "for at = keys_taken + 1, #KEYS do redis.call('UNLINK', KEYS[at]) end"

_CLOSE = """
local closed, day, now = key(), take(), redis.call('TIME')
redis.call('ZADD', closed, 'NX', now[1] * 1000 + math.floor(now[2] / 1000), day)
return redis.call('ZSCORE', closed, day)
"""
_EXPIRE = "redis.call('PEXPIREAT', key(), take())"
_SEAL = "raise('closed', take()); return redis.call('HKEYS', key())"
_REMOVE = "local from, by = key(), take(); for _ = 1, take() do redis.call(by, from, take()) end\n"
_FORGET_DELETIONS = """
local deleted, last = key(), take()
for _ = 1, take() do redis.call('ZADD', deleted, 'XX', 'GT', last + 1, take()) end
redis.call('ZREMRANGEBYSCORE', deleted, 0, last)
"""
_DROP_TEXTS = """
local texts, kept = key(), {}
for _ = 1, take() do
    local name = take()
    kept[name] = redis.call('HEXISTS', texts, name) == 1 or nil
end
if not next(kept) then return redis.call('UNLINK', texts) end
for _, name in ipairs(redis.call('HKEYS', texts)) do
    if not kept[name] then redis.call('HDEL', texts, name) end
end
"""


class RedisStore:
    """A `pipeline.store.Store`. Days close in order. Threads may share it."""

    def __init__(self, client: Client, namespace: str) -> None:
        self.client, self.slots = client, Slots(client, namespace)

    def append(self, writes: Writes) -> None:
        """To partition 0, with no offset. Ingest uses `progress.advance`."""
        self.client.hsetnx(self.slots.key(MAIN, "partitions"), 0, 0)
        self.slots.run(append_script(0, writes))

    def open_days(self) -> list[date]:
        return days_in(chain(*self._ask(self._partition_slots(), "SMEMBERS", "open")))

    def lanes(self, day: date) -> set[str]:
        return {lane for sizes in self._lane_bytes(day).values() for lane in sizes}

    def chunks(self, day: date, lanes: Sequence[str]) -> Iterator[bytes]:
        small: list[list[Argument]] = []  # lanes that are read whole, many to a round trip
        small_bytes = 0
        for slot, sizes in self._lane_bytes(day).items():
            for lane in sizes.keys() & lanes:
                key = self.slots.key(slot, f"chunks:{day.toordinal()}:{lane}")
                if sizes[lane] > _PAGE_BYTES:
                    yield from self._pages(key, sizes[lane])
                    continue
                small.append(["LRANGE", key, 0, -1])
                if (small_bytes := small_bytes + sizes[lane]) > _PAGE_BYTES:
                    yield from chain(*self.slots.send(small))
                    small, small_bytes = [], 0
        yield from chain(*self.slots.send(small))

    def get(self, day: date, blobs: Sequence[Blob]) -> list[bytes | None]:
        name = f"blobs:{day.toordinal()}"
        return self.slots.send(
            ("HGET", self.slots.key(shard_slot(blob.shard), name), blob.name) for blob in blobs
        )

    def put(self, day: date, blobs: Mapping[Blob, bytes], texts: Mapping[str, bytes]) -> None:
        by_slot = _by_slot(blobs)
        self.slots.run(
            *(
                put_script(
                    slot,
                    {day: {blob.name: blobs[blob] for blob in by_slot[slot]}},
                    {day: texts if slot == MAIN else {}},
                )
                for slot in {MAIN, *by_slot}
            )
        )
        if closed_ms := self.client.zscore(self.slots.key(MAIN, "closed"), day.toordinal()):
            self._expire([MAIN], day, closed_ms)

    def drop(self, day: date, blobs: Sequence[Blob]) -> None:
        self.slots.run(
            *(
                _remove(slot, "HDEL", f"blobs:{day.toordinal()}", [blob.name for blob in own])
                for slot, own in _by_slot(blobs).items()
            )
        )

    def close(self, day: date) -> None:
        number, partitions = day.toordinal(), self._partition_slots()
        [closed_ms] = self.slots.run(Script(MAIN, _CLOSE, ["closed"], [number]))
        self._expire(self._text_slots(day), day, float(closed_ms))
        sealing = (Script(slot, _SEAL, [f"lanes:{number}"], [number]) for slot in partitions)
        self.slots.run(
            *(
                _remove(slot, "SREM", "open", [number], unlink=lane_keys(number, lanes))
                for slot, lanes in zip(partitions, self.slots.run(*sealing), strict=True)
                if lanes
            )
        )

    def closed_days(self) -> list[date]:
        return days_in(self.client.zrange(self.slots.key(MAIN, "closed"), 0, -1))

    def texts(self, day: date, names: Sequence[str]) -> Iterator[bytes | None]:
        slots = self._text_slots(day) if names else []
        for start in range(0, len(names), _PAGE):
            page = names[start : start + _PAGE]
            replies = self._ask(slots, "HMGET", f"texts:{day.toordinal()}", *page)
            for at in range(len(page)):
                yield next((reply[at] for reply in replies if reply[at] is not None), None)

    def drop_texts(self, day: date, keep: Sequence[str]) -> None:
        key = f"texts:{day.toordinal()}"
        names: list[Argument] = [len(keep), *keep]
        self.slots.run(*(Script(slot, _DROP_TEXTS, [key], names) for slot in self._text_slots(day)))

    def deleted(self, keys: Sequence[int]) -> list[bool]:
        if not len(keys):
            return []
        replies = self._ask(self._partition_slots(), "ZMSCORE", "deleted", *map(int, keys))
        return [any(reply[at] is not None for reply in replies) for at in range(len(keys))]

    def prune(self, before: date) -> None:
        if days := [day.toordinal() for day in self.closed_days() if day < before]:
            self.slots.run(
                *(_remove(slot, "HDEL", "starts", days) for slot in self._partition_slots()),
                *(forget_script(slot, days) for slot in (*SHARD_SLOTS, MAIN)),
            )
            self.slots.run(_remove(MAIN, "ZREM", "closed", days))

    def forget_deletions(self, before: date, still_shown: Callable[[], Sequence[int]]) -> None:
        """Forgets the notices that came before this day, but for those of posts in kept alerts."""
        slots, last = self._partition_slots(), before.toordinal() - 1
        if any(self._ask(slots, "ZCOUNT", "deleted", 0, last)):
            keys = still_shown()
            arguments = [last, len(keys), *keys]
            self.slots.run(*(Script(s, _FORGET_DELETIONS, ["deleted"], arguments) for s in slots))

    def _partition_slots(self) -> list[str]:
        numbers = self.client.hkeys(self.slots.key(MAIN, "partitions"))
        return [partition_slot(int(number)) for number in numbers]

    def _text_slots(self, day: date) -> list[str]:
        slots = [MAIN, *self._partition_slots()]
        found = self._ask(slots, "EXISTS", f"texts:{day.toordinal()}")
        return [slot for slot, exists in zip(slots, found, strict=True) if exists]

    def _lane_bytes(self, day: date) -> dict[str, dict[str, int]]:
        slots = self._partition_slots()
        replies = self._ask(slots, "HGETALL", f"lanes:{day.toordinal()}")
        return {
            slot: {lane.decode(): int(size) for lane, size in sizes.items()}
            for slot, sizes in zip(slots, replies, strict=True)
        }

    def _pages(self, key: str, size_bytes: int) -> Iterator[bytes]:
        length = self.client.llen(key)
        page = max(length * _PAGE_BYTES // size_bytes, 1)
        for start in range(0, length, page):
            yield from self.client.lrange(key, start, start + page - 1)

    def _expire(self, slots: Iterable[str], day: date, closed_ms: float) -> None:
        key, deadline_ms = f"texts:{day.toordinal()}", int(closed_ms) + TEXT_LIFE_MS
        self.slots.run(*(Script(slot, _EXPIRE, [key], [deadline_ms]) for slot in slots))

    def _ask(self, slots: Iterable[str], command: str, name: str, *rest: Argument) -> list[Client]:
        return self.slots.send((command, self.slots.key(slot, name), *rest) for slot in slots)


def append_script(partition: int, writes: Writes) -> Script:
    by_day: dict[int, Writes] = defaultdict(Writes)
    for chunk in writes.chunks:
        by_day[chunk.day.toordinal()].chunks.append(chunk)
    for text in writes.texts:
        by_day[text.day.toordinal()].texts.append(text)
    keys = ["open", "starts", "deleted"]
    arguments: list[Argument] = [len(by_day)]
    for day, own in by_day.items():
        keys += [f"lanes:{day}", f"texts:{day}", *(f"chunks:{day}:{c.lane}" for c in own.chunks)]
        arguments.append(day)
        for pieces in (own.chunks, own.texts):
            arguments.append(len(pieces))
            for _, name, data in pieces:
                arguments += (name, data)
    arguments += [datetime.now(UTC).toordinal(), len(writes.deleted), *map(int, writes.deleted)]
    return Script(partition_slot(partition), APPEND, keys, arguments, needs_room=True)


def put_script(
    slot: str, blobs: Mapping[date, Mapping[str, bytes]], texts: Mapping[date, Mapping[str, bytes]]
) -> Script:
    days, keys = {*blobs, *texts}, ["days"]
    arguments: list[Argument] = [len(days)]
    for day in days:
        keys += [f"blobs:{day.toordinal()}", f"texts:{day.toordinal()}"]
        arguments += [day.toordinal(), *pairs(blobs.get(day, {})), *pairs(texts.get(day, {}))]
    return Script(slot, PUT, keys, arguments)


def forget_script(slot: str, days: Sequence[int]) -> Script:
    """Removes what steps made of these days."""
    keys = [f"{kind}:{day}" for day in days for kind in ("blobs", "texts")]
    return _remove(slot, "SREM", "days", days, unlink=keys)


def lane_keys(day: int, lanes: Iterable[bytes]) -> list[str]:
    return [f"lanes:{day}", *(f"chunks:{day}:{lane.decode()}" for lane in lanes)]


def days_in(ordinals: Iterable[bytes]) -> list[date]:
    return sorted({date.fromordinal(int(ordinal)) for ordinal in ordinals})


def _remove(
    slot: str, command: str, key: str, members: Sequence[Argument], unlink: Sequence[str] = ()
) -> Script:
    return Script(slot, _REMOVE + UNLINK, [key, *unlink], [command, len(members), *members])


def _by_slot(blobs: Iterable[Blob]) -> dict[str, list[Blob]]:
    by_slot = defaultdict(list)
    for blob in blobs:
        by_slot[shard_slot(blob.shard)].append(blob)
    return by_slot
