"""The pipeline's store on one Redis. Every write is one Lua script, so all or nothing.

Keys, each after `NAMESPACE:`; a day is written as its ordinal:

    open               set of days that have chunks
    lanes:DAY          set of an open day's lanes
    chunks:DAY:LANE    list of chunks
    closed             sorted set of days, scored by when each closed (ms)
    blobs:DAY          hash of a closed day's blobs
    texts:DAY          hash of texts; the only key that expires
    deleted            sorted set of post keys, scored by the day their notice came
    partitions, totals, marks, shape      hashes of the ledger
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime
from itertools import chain
from typing import Any

from redis import Redis
from redis.client import Pipeline
from redis.exceptions import WatchError

from tagdrift.errors import UnavailableError
from tagdrift.pipeline.store import Writes

TEXT_LIFE_MS = 86_400_000
_PAGE = 256

# Scripts read their arguments as a stream. Redis refuses a script for want of memory only at its
# first write, so none is ever half applied.
_PRELUDE = f"""
local at, prefix = 1, ARGV[1]
local function take() at = at + 1; return ARGV[at] end
local function closed_at(day) return redis.call('ZSCORE', prefix .. 'closed', day) end
local function raise_mark(name, value)
    return tonumber(value) > tonumber(redis.call('HGET', prefix .. 'marks', name) or 0)
        and redis.call('HSET', prefix .. 'marks', name, value)
end
local function keep(day)
    for _ = 1, take() do redis.call('HSET', prefix .. 'blobs:' .. day, take(), take()) end
    for _ = 1, take() do redis.call('HSET', prefix .. 'texts:' .. day, take(), take()) end
    local deadline = string.format('%d', closed_at(day) + {TEXT_LIFE_MS})
    redis.call('PEXPIREAT', prefix .. 'texts:' .. day, deadline)
end
local function append()
    for _ = 1, take() do
        local day, lane, data = take(), take(), take()
        if not closed_at(day) then
            redis.call('RPUSH', prefix .. 'chunks:' .. day .. ':' .. lane, data)
            redis.call('SADD', prefix .. 'lanes:' .. day, lane)
            redis.call('SADD', prefix .. 'open', day)
        end
    end
    for _ = 1, take() do
        local day, name, data = take(), take(), take()
        if not closed_at(day) then redis.call('HSET', prefix .. 'texts:' .. day, name, data) end
    end
    local today = take()
    for _ = 1, take() do redis.call('ZADD', prefix .. 'deleted', today, take()) end
end
"""

_EVEN_IF_FULL = "#!lua flags=allow-oom"

_CLOSE = """
local day = take()
if closed_at(day) then return end
local now = redis.call('TIME')
redis.call('ZADD', prefix .. 'closed', now[1] * 1000 + math.floor(now[2] / 1000), day)
raise_mark('closed', day)
keep(day)
for _, lane in ipairs(redis.call('SMEMBERS', prefix .. 'lanes:' .. day)) do
    redis.call('UNLINK', prefix .. 'chunks:' .. day .. ':' .. lane)
end
redis.call('DEL', prefix .. 'lanes:' .. day)
redis.call('SREM', prefix .. 'open', day)
"""

_PUT = "local day = take(); if closed_at(day) then keep(day) end"

_DROP_TEXTS = """
local key = prefix .. 'texts:' .. take()
for _ = 1, take() do redis.call('HDEL', key, take()) end
"""

_PRUNE = """
local before = tonumber(take())
for _, day in ipairs(redis.call('ZRANGE', prefix .. 'closed', 0, -1)) do
    if tonumber(day) < before then
        redis.call('UNLINK', prefix .. 'blobs:' .. day, prefix .. 'texts:' .. day)
        redis.call('ZREM', prefix .. 'closed', day)
    end
end
"""

Argument = bytes | str | int


class RedisStore:
    """A `pipeline.store.Store`. One thread may write through it; any number may read."""

    def __init__(self, client: Redis, namespace: str) -> None:
        self.client: Any = client  # redis-py types every reply as possibly awaitable
        self.prefix = f"{namespace}:"
        self._watch: Pipeline | None = None

    def append(self, writes: Writes) -> None:
        self.run("append()", *write_arguments(writes))

    def open_days(self) -> list[date]:
        return _days(self.client.smembers(f"{self.prefix}open"))

    def chunks(self, day: date, lane: str) -> Iterator[bytes]:
        key = f"{self.prefix}chunks:{day.toordinal()}:{lane}"
        start = 0
        while True:
            page = self.client.lrange(key, start, start + _PAGE - 1)
            yield from page
            if len(page) < _PAGE:
                return
            start += _PAGE

    def close(self, day: date, blobs: Mapping[str, bytes]) -> None:
        self.run(_CLOSE, day.toordinal(), *pairs(blobs), *pairs({}))

    def closed_days(self) -> list[date]:
        return _days(self.client.zrange(f"{self.prefix}closed", 0, -1))

    def get(self, day: date, name: str) -> bytes | None:
        return self.client.hget(f"{self.prefix}blobs:{day.toordinal()}", name)

    def put(self, day: date, blobs: Mapping[str, bytes], texts: Mapping[str, bytes]) -> None:
        self.run(_PUT, day.toordinal(), *pairs(blobs), *pairs(texts))

    def texts(self, day: date, names: Sequence[str]) -> Iterator[bytes | None]:
        key = f"{self.prefix}texts:{day.toordinal()}"
        for start in range(0, len(names), _PAGE):
            yield from self.client.hmget(key, names[start : start + _PAGE])

    def drop_texts(self, day: date, keep: Sequence[str]) -> None:
        held = self.client.hkeys(f"{self.prefix}texts:{day.toordinal()}")
        names = list(set(held) - {name.encode() for name in keep})
        for start in range(0, len(names), _PAGE):
            page = names[start : start + _PAGE]
            self.run(_DROP_TEXTS, day.toordinal(), len(page), *page)

    def deleted(self, keys: Sequence[int]) -> list[bool]:
        if not len(keys):
            return []
        days = self.client.zmscore(f"{self.prefix}deleted", [int(key) for key in keys])
        return [day is not None for day in days]

    def prune(self, before: date) -> None:
        self.run(_PRUNE, before.toordinal())

    @contextmanager
    def unbroken(self) -> Iterator[None]:
        """Refuse the block's writes once Redis has been restarted, restored or failed over.

        Work that reads in many steps could otherwise mix two histories and store the mixture.
        Each of those events breaks a WATCH, and the key that we watch is never written.
        The block may write to a full Redis: closing and pruning days is what makes room.
        """
        self._watch = self._new_watch()
        try:
            yield
        finally:
            watch, self._watch = self._watch, None
            watch.reset()

    def confirm(self) -> None:
        """Raise unless everything read since `unbroken` began came from one history."""
        self.run("")

    def run(self, script: str, *arguments: Argument) -> Any:
        """Run Lua that may use the prelude's functions."""
        if self._watch is None:
            return self.client.eval(_PRELUDE + script, 0, self.prefix, *arguments)
        # EXEC ends a watch, so the next begins first. The script then takes that one's connection,
        # which is never silently replaced; inside MULTI a full Redis would refuse it.
        ending, self._watch = self._watch, self._new_watch()
        try:
            ending.execute()
            return self._watch.eval(_EVEN_IF_FULL + _PRELUDE + script, 0, self.prefix, *arguments)
        except WatchError:
            raise UnavailableError("Redis was restarted or restored during the work") from None

    def _new_watch(self) -> Pipeline:
        watch = self.client.pipeline()
        watch.watch(f"{self.prefix}shape")
        return watch


def write_arguments(writes: Writes) -> Iterator[Argument]:
    """What the prelude's `append()` takes."""
    for pieces in (writes.chunks, writes.texts):
        yield len(pieces)
        for day, name, data in pieces:
            yield from (day.toordinal(), name, data)
    yield datetime.now(UTC).toordinal()
    yield len(writes.deleted)
    yield from map(int, writes.deleted)


def pairs(table: Mapping[str, Argument]) -> list[Argument]:
    """A table as a script takes it: its size, then names and values."""
    return [len(table), *chain.from_iterable(table.items())]


def _days(ordinals: Sequence[bytes]) -> list[date]:
    return sorted(date.fromordinal(int(ordinal)) for ordinal in ordinals)
