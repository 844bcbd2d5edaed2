"""Shows a namespace of format 1 as format 2, and changes nothing.

So a look at `status` or the dashboard never stops the workers of 0.1.0.
"""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache, partial
from typing import cast

from tagdrift.migration import format_1
from tagdrift.migration.closed_days import ClosedDays
from tagdrift.migration.old_redis import OldRedis, is_format_1
from tagdrift.migration.open_days import OpenDay
from tagdrift.pipeline.archive import Archive
from tagdrift.pipeline.store import Blob, Chunk, Store
from tagdrift.settings.rules import Rules
from tagdrift.store.slots import Slots
from tagdrift.store.state import LiveState, read_state

_KEPT_DAYS = 64


def read_any_state(slots: Slots) -> LiveState:
    return OldRedis(slots).state() if is_format_1(slots) else read_state(slots)


def view_format_1(slots: Slots) -> tuple[Archive, Rules]:
    """The days that there are now, and the settings that they were made with."""
    old = OldRedis(slots)
    return Archive(cast(Store, _View(old)), format_1.geography()), old.namespace.rules


class _View:
    """The part of a `Store` that an `Archive` reads."""

    def __init__(self, old: OldRedis) -> None:
        self._old, self._closed = old, ClosedDays(old, old.namespace.rules)
        self._blobs = lru_cache(_KEPT_DAYS)(self._closed.blobs)
        self._chunks = lru_cache(2)(self._read_chunks)

    def open_days(self) -> list[date]:
        return self._old.open_days

    def closed_days(self) -> list[date]:
        return list(self._old.closed_at_ms)

    def chunks(self, day: date, lanes: Sequence[str]) -> Iterator[bytes]:
        return (chunk.data for chunk in self._chunks(day) if chunk.lane in lanes)

    def get(self, day: date, blobs: Sequence[Blob]) -> list[bytes | None]:
        return list(map(self._blobs(day).get, blobs))

    def texts(self, day: date, names: Sequence[str]) -> Iterator[bytes | None]:
        return map(self._closed.texts(day).get, names)

    def deleted(self, keys: Sequence[int]) -> list[bool]:
        days = self._old.client.zmscore(f"{self._old.prefix}deleted", keys) if keys else []
        return [day is not None for day in days]

    def _read_chunks(self, day: date) -> list[Chunk]:
        old = self._old
        converted = OpenDay(old, old.namespace.rules, day).writes(partial(old.chunks, day))
        return [chunk for writes in converted for chunk in writes.chunks]
