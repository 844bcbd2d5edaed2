"""The read side of a store: days, frames, scores and alerts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from datetime import date
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache
from msgspec import structs
from numpy.typing import NDArray

from tagdrift.geo import Geography
from tagdrift.movement import Pair, Scores
from tagdrift.pipeline import layout
from tagdrift.pipeline.alert import Alert
from tagdrift.pipeline.calendar import ONE_DAY, WHOLE_DAY, Calendar, Period
from tagdrift.pipeline.folding import fold
from tagdrift.pipeline.frames import Frame, Frames
from tagdrift.pipeline.mentions import Mentions
from tagdrift.pipeline.records import (
    HISTORY_DAYS,
    Finding,
    HourTally,
    Record,
    Score,
    Sighting,
    StoredAlert,
    Tally,
    Told,
)
from tagdrift.pipeline.store import Store
from tagdrift.pipeline.topic import SHARDS, STREAM, Topic
from tagdrift.settings.rules import Rules

Value = TypeVar("Value")

ALL_SHARDS = range(SHARDS)
POSTS_SHOWN = 5
PRIOR_POSTS = 1000  # population weighs as much as this many located posts
_CACHE_BYTES = 384 << 20
_SMALL_PERIOD = 150_000  # authors
_HISTORY_BYTES = 128 << 20
_BYTES_UNPACKED = 10  # about, for each byte of a blob other than frames


def earlier_days(day: date, count: int = HISTORY_DAYS) -> list[date]:
    """The days that count as history, oldest first."""
    return [day - ONE_DAY * back for back in range(count, 0, -1)]


def periods_of(day: date) -> list[Period]:
    return [Period(day, hour) for hour in range(WHOLE_DAY + 1)]


class Archive:
    """Blobs never change once written, so those that were found are cached."""

    def __init__(self, store: Store, geography: Geography) -> None:
        self.store, self.geography = store, geography
        self._cache: LRUCache[object, tuple[Any, int]] = LRUCache(_CACHE_BYTES, itemgetter(1))
        self._histories: LRUCache[object, Frame] = LRUCache(
            _HISTORY_BYTES, lambda frame: min(3 * frame.leaf.nbytes + 600, _HISTORY_BYTES)
        )

    def days(self) -> list[date]:
        return self.store.closed_days()

    def rules(self) -> Rules | None:
        """The settings that the latest day was scored with."""
        return next((r.rules for r in map(self.record, reversed(self.days())) if r), None)

    def calendar(self, rules: Rules) -> Calendar:
        return Calendar(rules, self.geography.night_utc_hours)

    def tally(self, day: date) -> Tally | None:
        return self._value(layout.TALLY, Period(day), STREAM.shard, Tally)

    def has_stream(self, day: date) -> bool:
        """False where the stream's frame is only a stand-in, as on a day that format 1 stored."""
        return not (tally := self.tally(day)) or tally.tracking.covers(STREAM)

    def hour_tally(self, period: Period) -> HourTally | None:
        return self._value(layout.TALLY, period, STREAM.shard, HourTally)

    def record(self, period: Period | date) -> Record | None:
        return self._value(layout.RECORD, _period(period), None, Record)

    def told(self, period: Period) -> Told | None:
        return self._value(layout.TOLD, period, None, Told)

    def findings(self, period: Period) -> list[Finding]:
        blobs = [layout.blob(layout.FINDINGS, period, shard) for shard in ALL_SHARDS]
        stored = filter(None, self.store.get(period.day, blobs))
        return [finding for data in stored for finding in layout.unpack(data, list[Finding])]

    def sightings(self, day: date, *, is_over: bool) -> list[Sighting]:
        """What became of a day's findings so far. `is_over` says that all of it has been told."""

        def read() -> tuple[list[Sighting], int]:
            blobs = [layout.blob(layout.TOLD, period) for period in periods_of(day)]
            stored = filter(None, self.store.get(day, blobs))
            seen = [each for data in stored for each in layout.unpack(data, Told).sightings]
            return seen, is_over * 500 * (len(seen) + 1)

        return self._cached((layout.TOLD, day), read)

    def frames(self, period: Period | date, shards: Sequence[int] = ALL_SHARDS) -> Frames:
        """A period that has been folded on these shards."""
        period = _period(period)

        def read() -> tuple[Frames, int]:
            blobs = [layout.blob(layout.FRAMES, period, shard) for shard in shards]
            stored = list(filter(None, self.store.get(period.day, blobs)))
            frames = Frames.from_bytes(stored, self.geography.tree.leaf_count)
            return frames, frames.nbytes

        return self._cached((period, *shards), read)

    def frame(self, topic: Topic, period: Period | date) -> Frame:
        """Empty if nobody used the topic."""
        has_all = (_period(period), *ALL_SHARDS) in self._cache
        return self.frames(period, ALL_SHARDS if has_all else [topic.shard])[topic.key]

    def parts(self, period: Period, shards: Iterable[int] = ALL_SHARDS) -> Iterator[Frames]:
        """Frames that hold these shards, in order. A small period comes whole, as one part.

        The period must have been folded on all shards.
        """
        is_small = self.frame(STREAM, period).size <= _SMALL_PERIOD
        groups = [ALL_SHARDS] if is_small else [range(shard, shard + 1) for shard in shards]
        return (self.frames(period, group) for group in groups)

    def history(self, topic: Topic, days: Sequence[date]) -> list[Frame]:
        """Its frames on folded days, cached apart: weeks of whole shards would not fit."""
        frames = []
        for day in days:
            if (frame := self._histories.get((topic, day))) is None:
                frame = self._histories[topic, day] = deepcopy(self.frame(topic, day))
            frames.append(frame)
        return frames

    def open_frame(self, topic: Topic, day: date) -> Frame:
        """An open day's frame so far."""
        mentions, key = Mentions(self.store, self.geography, Period(day)), np.uint64(topic.key)
        leaf_count = self.geography.tree.leaf_count
        if not len(mentions.posts.rows):
            return Frames.from_bytes([], leaf_count)[topic.key]
        return fold(mentions.of(key.__eq__), mentions.posts, True, leaf_count)[topic.key]

    def weights(self, day: date) -> NDArray[np.float64]:
        """Each leaf's share of located posts on earlier days, smoothed with population."""
        tree = self.geography.tree
        population = tree.population[: tree.leaf_count]
        posts = population * (PRIOR_POSTS / population.sum())
        for tally in filter(None, map(self.tally, earlier_days(day))):
            posts += tally.by_leaf.dense(tree.leaf_count)
        return posts / posts.sum()

    def scores(self, day: date, shards: Iterable[int] = ALL_SHARDS) -> list[Score]:
        """The topics that were compared with the day before, by kind and name."""
        told = self.told(Period(day))
        reasons = {s.topic: s.reason for s in (told.sightings if told else ()) if s.span == "day"}
        scores = []
        for shard in shards:
            measures = self.measures(day, shard)
            for score in self.tested(day, shard):
                reason, measured = reasons.get(score.topic, score.reason), measures.get(score.topic)
                scores.append(structs.replace(score, reason=reason, scores=measured))
        return sorted(scores, key=lambda score: score.topic)

    def tested(self, day: date, shard: int) -> list[Score]:
        """`scores` as the test left them: not yet told, nor measured."""
        return self._value(layout.SCORES, Period(day), shard, list[Score]) or []

    def measures(self, day: date, shard: int) -> dict[Topic, Scores]:
        kind = list[tuple[Topic, Scores]]
        return self._value(layout.MEASURES, Period(day), shard, kind, dict) or {}

    def stored_alerts(self, day: date) -> list[tuple[Period, StoredAlert]]:
        """Those of an open or closed day, in the order in which they were published."""
        periods = periods_of(day)
        stored = self.store.get(day, [layout.blob(layout.ALERTS, period) for period in periods])
        return [
            (period, alert)
            for period, data in zip(periods, stored, strict=True)
            for alert in (layout.unpack(data, list[StoredAlert]) if data else ())
        ]

    def alerts(self, day: date) -> list[Alert]:
        """`stored_alerts`, with post text while it lives, and no deleted post."""
        stored = self.stored_alerts(day)
        names = list({layout.name(layout.SHOWN, period) for period, _ in stored})
        texts: dict[str, str] = {}
        for shown in filter(None, self.store.texts(day, names) if names else ()):
            texts |= layout.unpack(shown, dict[str, str])
        return [self.shown(alert, texts) for _, alert in stored]

    def shown(self, stored: StoredAlert, texts: dict[str, str]) -> Alert:
        posts = zip(stored.alert.posts, self.store.deleted(stored.post_keys), strict=True)
        kept = [structs.replace(post, text=texts.get(post.id)) for post, gone in posts if not gone]
        return structs.replace(stored.alert, posts=kept[:POSTS_SHOWN])

    def pairs(self, day: date) -> dict[str, Pair]:
        """The two frames of each of a day's alerts, by its id, as `count` counts them."""
        leaf_count = self.geography.tree.leaf_count
        return {
            stored.alert.id: (
                stored.frames[0].dense(leaf_count),
                stored.frames[1].dense(leaf_count),
            )
            for _, stored in self.stored_alerts(day)
        }

    def _value(
        self,
        what: str,
        period: Period,
        shard: int | None,
        kind: Any,
        convert: Callable[[Any], Any] = lambda value: value,
    ) -> Any:
        def read() -> tuple[Any, int]:
            [data] = self.store.get(period.day, [layout.blob(what, period, shard)])
            if data is None:
                return None, 0
            return convert(layout.unpack(data, kind)), _BYTES_UNPACKED * len(data) + 10_000

        return self._cached((what, period, shard), read)

    def _cached(self, key: object, read: Callable[[], tuple[Value, int]]) -> Value:
        """A size of 0 means that nothing was found, which may yet be written."""
        if (entry := self._cache.get(key)) is None:
            entry = read()
            if 0 < entry[1] < _CACHE_BYTES:
                self._cache[key] = entry[0], entry[1] + 2000
        return entry[0]


def _period(period: Period | date) -> Period:
    return period if isinstance(period, Period) else Period(period)
