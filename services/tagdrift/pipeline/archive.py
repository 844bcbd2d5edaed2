"""The read side of a store: days, frames, scores and alerts."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date
from functools import lru_cache
from itertools import groupby
from typing import TypeVar

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from tagdrift.geo import tree
from tagdrift.movement import Counts
from tagdrift.pipeline import layout
from tagdrift.pipeline.alert import Alert
from tagdrift.pipeline.calendar import ONE_DAY
from tagdrift.pipeline.folding import fold_mentions
from tagdrift.pipeline.frames import Frame, Frames
from tagdrift.pipeline.layout import SHARDS, shard_of
from tagdrift.pipeline.records import (
    HISTORY_DAYS,
    STREAM,
    DayRecord,
    Score,
    StoredAlert,
    Tally,
    to_counts,
)
from tagdrift.pipeline.store import Store
from tagdrift.settings.rules import Rules

Value = TypeVar("Value")
Pair = tuple[Counts, Counts]

PRIOR_POSTS = 1000  # population weighs as much as this many located posts
_CACHED_BLOBS = (HISTORY_DAYS + 3) * (2 * SHARDS + 2)


def earlier_days(day: date) -> list[date]:
    """The days that count as history, oldest first."""
    return [day - ONE_DAY * back for back in range(HISTORY_DAYS, 0, -1)]


class Archive:
    """Blobs never change once written, so those that were found are cached."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._cached = lru_cache(_CACHED_BLOBS)(self._read)

    def days(self) -> list[date]:
        return self.store.closed_days()

    def tally(self, day: date) -> Tally | None:
        return self._blob(day, layout.TALLY, _tally)

    def record(self, day: date) -> DayRecord | None:
        return self._blob(day, layout.RECORD, _record)

    def rules(self) -> Rules | None:
        """The settings that the latest day was scored with."""
        return next((r.rules for r in map(self.record, reversed(self.days())) if r), None)

    def sizes(self, day: date, shard: int, min_count: int = 1) -> dict[str, int]:
        """The size of each of a shard's frames that has at least `min_count`."""
        tally = self.tally(day)
        if tally is None or tally.largest[shard] < min_count:
            return {}
        found: dict[str, int] = {}
        for frames in self._frames(day, shard, tail=min_count < layout.TAIL_SIZE):
            sizes = frames.sizes()
            enough = np.flatnonzero(sizes >= min_count).tolist()
            found |= {frames.hashtags[at]: int(sizes[at]) for at in enough}
        return found

    def frame(self, hashtag: str, day: date) -> Frame:
        """A closed day's frame; empty if nobody used the hashtag."""
        return self.frames_of([hashtag], day).get(hashtag, _EMPTY)

    def frames_of(self, hashtags: Iterable[str], day: date) -> dict[str, Frame]:
        """The frames of those hashtags that were used, reading no blob twice."""
        found: dict[str, Frame] = {}
        for shard, own in groupby(sorted(hashtags, key=shard_of), shard_of):
            missing = list(own)
            for frames in self._frames(day, shard, tail=True):
                found |= {name: frame for name in missing if len((frame := frames[name]).cells)}
                if not (missing := [name for name in missing if name not in found]):
                    break
        return found

    def frames(self, day: date) -> Iterator[tuple[str, Frame]]:
        """Every hashtag of a closed day, and its frame."""
        for shard in self._used_shards(day):
            for frames in self._frames(day, shard, tail=True):
                yield from ((hashtag, frames[hashtag]) for hashtag in frames.hashtags)

    def open_frame(self, hashtag: str, day: date) -> Frame:
        """An open day's frame so far."""
        chunks = self.store.chunks(day, layout.MENTIONS.format(shard_of(hashtag)))
        folded = fold_mentions(chunks, only=hashtag)
        return folded.frames[hashtag] if folded else _EMPTY

    def pair(self, hashtag: str | None, day: date) -> Pair:
        """The day before and the day, on the hours that both cover. None is the whole stream."""
        record = self.record(day)
        if record and record.stream and not hashtag:
            return to_counts(record.stream.before), to_counts(record.stream.after)
        return self.pair_on(record.hours if record else 0, hashtag or STREAM, day)

    def pair_on(self, hours: int, hashtag: str, day: date) -> Pair:
        before, after = self.frame(hashtag, day - ONE_DAY), self.frame(hashtag, day)
        return before.counts(hours), after.counts(hours)

    def weights(self, day: date) -> NDArray[np.float64]:
        """Each county's share of located posts on earlier days, smoothed with population."""
        population = tree().population[: tree().leaf_count]
        posts = population * (PRIOR_POSTS / population.sum())
        for tally in filter(None, map(self.tally, earlier_days(day))):
            posts += to_counts(tally.by_county)
        return posts / posts.sum()

    def is_scored(self, day: date, shard: int) -> bool:
        return self.store.get(day, layout.SCORES.format(shard)) is not None

    def score(self, hashtag: str, day: date) -> Score | None:
        return self._scores(day, shard_of(hashtag)).get(hashtag)

    def scores(self, day: date) -> list[Score]:
        """The day's scored hashtags, by name. A stream shift is the row named `STREAM`."""
        scores = [s for shard in self._used_shards(day) for s in self._scores(day, shard).values()]
        return sorted(scores, key=lambda score: score.hashtag)

    def alerts(self, day: date) -> list[Alert]:
        """The day's alerts by hashtag, with post text while it lives, and no deleted post."""
        alerts = []
        for shard in self._used_shards(day):
            if data := self.store.get(day, layout.ALERTS.format(shard)):
                [shown] = self.store.texts(day, [layout.SHOWN.format(shard)])
                texts = layout.unpack(shown, dict[str, str]) if shown else {}
                alerts += [self._shown(s, texts) for s in layout.unpack(data, list[StoredAlert])]
        return sorted(alerts, key=lambda alert: alert.hashtag or STREAM)

    def _shown(self, stored: StoredAlert, texts: dict[str, str]) -> Alert:
        posts = zip(stored.alert.posts, self.store.deleted(stored.post_keys), strict=True)
        kept = [structs.replace(post, text=texts.get(post.id)) for post, gone in posts if not gone]
        return structs.replace(stored.alert, posts=kept)

    def _used_shards(self, day: date) -> list[int]:
        tally = self.tally(day)
        largest = tally.largest if tally else []
        return [shard for shard, size in enumerate(largest) if size or shard == shard_of(STREAM)]

    def _scores(self, day: date, shard: int) -> dict[str, Score]:
        return self._blob(day, layout.SCORES.format(shard), _scores) or {}

    def _frames(self, day: date, shard: int, *, tail: bool) -> Iterator[Frames]:
        if frames := self._blob(day, layout.FRAMES.format(shard), _frames):
            yield frames
        # A tail is large and seldom read twice, so it stays out of the cache.
        if tail and (data := self.store.get(day, layout.TAIL.format(shard))):
            yield _frames(data)

    def _blob(self, day: date, name: str, decode: Callable[[bytes], Value]) -> Value | None:
        try:
            return self._cached(day, name, decode)  # type: ignore[return-value]
        except KeyError:  # raised so that it is not cached: the blob may yet be written
            return None

    def _read(self, day: date, name: str, decode: Callable[[bytes], object]) -> object:
        data = self.store.get(day, name)
        if data is None:
            raise KeyError(name)
        return decode(data)


_EMPTY = Frame(np.empty(0, layout.CELL_ROW))


def _tally(data: bytes) -> Tally:
    return layout.unpack(data, Tally)


def _record(data: bytes) -> DayRecord:
    return layout.unpack(data, DayRecord)


def _frames(data: bytes) -> Frames:
    return Frames.from_bytes(data, layout.CELL_ROW)


def _scores(data: bytes) -> dict[str, Score]:
    return {score.hashtag: score for score in layout.unpack(data, list[Score])}
