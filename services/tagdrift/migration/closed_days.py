"""Converts a day that format 1 closed: its frames, its tally, its record and its results.

Format 1 kept no frame of the whole stream. In its place stands the sum of the hashtags' frames,
which is what 0.1.0 meant by the whole stream: unlike the tally's posts by county it has hours, and
a bot weighs no more in it than in a hashtag. It is only a background for other topics. The day's
`Tracking` lacks the stream and words, so neither is compared with such a day.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tagdrift.migration import alerts, format_1
from tagdrift.movement import StreamShift
from tagdrift.pipeline import layout, runs
from tagdrift.pipeline.alert import Window, Windows
from tagdrift.pipeline.archive import periods_of
from tagdrift.pipeline.calendar import ONE_DAY, Calendar, Period
from tagdrift.pipeline.frames import Frames
from tagdrift.pipeline.records import Basis, HourTally, Record, Score, Sparse, Tally, Told
from tagdrift.pipeline.store import Blob
from tagdrift.pipeline.topic import KINDS, STREAM, Keys, Topic, keys_of, kinds_of, shards_of
from tagdrift.pipeline.tracking import Tracking
from tagdrift.settings.rules import Rules


class ClosedDays:
    """`made_with` holds the settings that shaped the frames. Days go fastest in order."""

    def __init__(self, old: format_1.Store, made_with: Rules) -> None:
        self._old, self._made_with = old, made_with
        self._geography, self._tracking = format_1.geography(), format_1.tracking(made_with)
        self._calendar = Calendar(made_with, self._geography.night_utc_hours)
        self._stored, self._frames = lru_cache(2)(old.blobs), lru_cache(2)(self._read_frames)

    def blobs(self, day: date, *, is_scored: bool = True) -> dict[Blob, bytes]:
        """A day that some shard has yet to score gets no results, so all of it is scored anew."""
        if not (stored := self._stored(day)):
            return {}
        values: dict[Blob, Any] = {Blob(layout.TALLY, STREAM.shard): self._tally(stored)}
        if format_1.RECORD in stored:
            old = layout.unpack(stored[format_1.RECORD], format_1.Record)
            record = values[Blob(layout.RECORD)] = self._record(day, old)
            if is_scored:
                values |= self._scores(stored) | self._alerts(day, stored, old, record)
        frames = self._frames(day)
        return {blob: layout.pack(value) for blob, value in values.items()} | {
            Blob(layout.FRAMES, shard): frames.part(rows).to_bytes()
            for shard, rows in runs.slices(shards_of(frames.keys))
        }

    def texts(self, day: date) -> dict[str, bytes]:
        """What the day's alerts show, unless it has expired."""
        shown: dict[str, str] = {}
        for data in filter(None, self._old.texts(day, format_1.by_shard(format_1.SHOWN))):
            shown |= layout.unpack(data, dict[str, str])
        return {layout.SHOWN: layout.pack(shown)} if shown else {}

    def _tally(self, stored: dict[str, bytes]) -> Tally:
        old = layout.unpack(stored[format_1.TALLY], format_1.Tally)
        by_leaf = Sparse.of(np.frombuffer(old.by_county, layout.COUNT).astype(np.int64))
        minutes = old.by_minute, old.in_gap
        return Tally(self._tracking, old.methods, old.duplicates, by_leaf, *minutes, old.gapped)

    def _record(self, day: date, old: format_1.Record) -> Record:
        rules, frames, days = format_1.rules(old.rules), self._frames(day), (day - ONE_DAY, day)
        window = Windows(*(Window(*(self._calendar.instant(d, h) for h in (0, 24))) for d in days))
        before, after = ([Period(each)] for each in days)
        basis = Basis("day", before, after, old.hours, 1.0, window, self._tracking)
        large = kinds_of(frames.keys[frames.sizes >= rules.min_count])
        topics = np.bincount(large, minlength=len(KINDS)).tolist()
        record = Record(rules, [basis] if old.hours else [], topics)
        if old.stream:
            shift = old.stream.shift
            factors = tuple((format_1.zone(zone), factor) for zone, factor in shift.factors)
            record.shift = StreamShift(factors, shift.p_value, shift.shift)
        return record

    def _scores(self, stored: dict[str, bytes]) -> dict[Blob, list[Any]]:
        values: dict[Blob, list[Any]] = defaultdict(list)
        for old in _listed(stored, format_1.SCORES, list[format_1.Score]):
            topic = format_1.topic(old.hashtag, self._made_with)
            values[Blob(layout.MEASURES, topic.shard)].append((topic, old.scores))
            if topic != STREAM:
                score = Score(topic, old.count, old.p_value, old.shift, old.reason)
                values[Blob(layout.SCORES, topic.shard)].append(score)
        return values

    def _alerts(
        self, day: date, stored: dict[str, bytes], old: format_1.Record, record: Record
    ) -> dict[Blob, Any]:
        listed = _listed(stored, format_1.ALERTS, list[format_1.StoredAlert])
        converted = [
            alerts.convert(each, record, self._pair(each.alert["hashtag"] or "", day, old))
            for each in sorted(listed, key=lambda each: each.alert["hashtag"] or "")
        ]
        told = Told([alerts.sighting(each.alert) for each in converted], [])
        return {Blob(layout.ALERTS): converted, Blob(layout.TOLD): told} if converted else {}

    def _pair(self, hashtag: str, day: date, old: format_1.Record) -> tuple[Sparse, Sparse]:
        if old.stream and not hashtag:
            summed = old.stream.before, old.stream.after
            pair = [np.frombuffer(data, layout.COUNT).astype(np.int64) for data in summed]
        else:
            key = format_1.topic(hashtag, self._made_with).key
            pair = [self._frames(each)[key].counts(old.hours) for each in (day - ONE_DAY, day)]
        return Sparse.of(pair[0]), Sparse.of(pair[1])

    def _read_frames(self, day: date) -> Frames:
        stored, leaf_count = self._stored(day), self._geography.tree.leaf_count
        names = stored.keys() & format_1.by_shard(format_1.FRAMES, format_1.TAIL)
        if not (parts := [layout.unpack(stored[name], format_1.Grouped) for name in sorted(names)]):
            return Frames.from_bytes([], leaf_count)
        topics = [format_1.topic(name, self._made_with) for part in parts for name in part.hashtags]
        lengths = np.frombuffer(b"".join(part.lengths for part in parts), layout.COUNT)
        cells = np.frombuffer(b"".join(part.rows for part in parts), format_1.CELL_ROW)
        keys, joined, number = numbered([*topics, STREAM])
        # Every cell counts for its own topic, and again for the stream.
        topic = number.repeat(np.append(lengths, len(cells)))
        leaf, hours, count = (np.tile(cells[name], 2) for name in ("leaf", "hours", "count"))
        topic, leaf, hours, order = runs.sort(topic, leaf, hours, np.arange(len(topic)))
        begins = runs.starts(topic, leaf, hours)
        count = np.add.reduceat(count[order], begins)
        columns = np.bincount(topic[begins]), leaf[begins], hours[begins], count
        lengths, leaf, hours, count = (column.astype(layout.COUNT) for column in columns)
        return Frames(keys, joined, lengths, leaf, hours, count, leaf_count)


def numbered(topics: Sequence[Topic]) -> tuple[Keys, bytes, NDArray[np.intp]]:
    """The distinct topics' keys and names, as they are stored, and each topic's place in them."""
    listed = np.zeros(len(topics), np.uint64)
    for kind in {topic.kind for topic in topics}:
        own = [at for at, topic in enumerate(topics) if topic.kind == kind]
        listed[own] = keys_of(kind, pa.array([topics[at].name for at in own], pa.string()))
    keys, first, number = np.unique(listed, return_index=True, return_inverse=True)
    return keys, "".join(f"{topics[at].name}\n" for at in first.tolist()).encode(), number


def uncounted_hours(day: date) -> dict[Blob, bytes]:
    """For the last closed day, or its hours would pass for quiet, and what follows for news."""
    nothing = layout.pack(HourTally(Tracking([], {}, []), False, 0.0))
    return {layout.blob(layout.TALLY, hour, STREAM.shard): nothing for hour in periods_of(day)[:-1]}


def _listed(stored: dict[str, bytes], what: str, kind: Any) -> list[Any]:
    names = (name for name in format_1.by_shard(what) if name in stored)
    return [row for name in names for row in layout.unpack(stored[name], kind)]
