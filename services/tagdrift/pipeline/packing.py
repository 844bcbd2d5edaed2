"""Posts in, chunks out: geotags a batch, finds its topics, and packs it by day and hour."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash
from numpy.typing import NDArray

from tagdrift.content import copies
from tagdrift.content.words import Terms, find_words
from tagdrift.geo import METHODS, Geography
from tagdrift.pipeline import layout, runs
from tagdrift.pipeline.calendar import WHOLE_DAY, Calendar, Period
from tagdrift.pipeline.groups import Groups
from tagdrift.pipeline.runs import Rows
from tagdrift.pipeline.store import Chunk, Text, Writes
from tagdrift.pipeline.topic import Keys, Kind, keys_of
from tagdrift.pipeline.tracking import Tracking
from tagdrift.posts import Batch, Posts, arrays
from tagdrift.settings.rules import Rules

MAX_GAP_DAYS = 366
_BLANK, _NEWLINE = arrays.strings([""]), pa.scalar("\n", pa.string())


@dataclass(slots=True)
class Packed:
    writes: Writes
    late: Rows  # rows of the batch that belong to a day that has ended, and were left out
    methods: NDArray[np.intp]  # how many of the rest each of `geo.METHODS` placed


class _Topics(NamedTuple):
    """Post `rows[k]` mentions topic `numbers[k]`."""

    keys: Keys  # ascending
    names: pa.StringArray  # each followed by a newline
    numbers: Rows
    rows: Rows
    sketches: NDArray[np.void]


class Packer:
    def __init__(self, geography: Geography, rules: Rules) -> None:
        self.calendar = Calendar(rules, geography.night_utc_hours)
        self._rules = rules
        self._geotagger = geography.geotagger(rules.strict_profiles)
        self._groups = Groups(rules.groups)
        self._tracking = layout.encode_tracking(Tracking.of(rules))

    def pack(self, batch: Batch, ended: Period | None = None) -> Packed:
        """A post of an hour through `ended` is a straggler; one of such a day is late."""
        posts, ended_number = batch.posts, ended.number if ended else 0
        day, minute = self.calendar.split(posts.time_ms)
        leaf, method = self._geotagger.locate(posts)
        whole_day = day * (WHOLE_DAY + 1) + WHOLE_DAY
        on_time = whole_day > ended_number
        # A lane is known here by the number of its period; the stragglers' is the whole day's.
        lane = whole_day - WHOLE_DAY + minute // 60
        lane = np.where((lane > ended_number) & ("hours" in self._rules.spans), lane, whole_day)
        order = np.flatnonzero(on_time)[np.argsort(lane[on_time], kind="stable")]

        arrivals = np.empty(len(posts), layout.ARRIVAL_ROW)
        arrivals["key"], arrivals["minute"] = posts.key, minute
        arrivals["leaf"], arrivals["method"] = leaf, method
        counted = order[((leaf >= 0) & (self._rules.retweets | ~posts.retweet))[order]]
        table = np.empty(len(counted), layout.POST_ROW)
        table["leaf"], table["hour"] = leaf[counted], minute[counted] // 60
        for column in ("key", "author", "retweet", "has_author", "has_x_id"):
            table[column] = getattr(posts, column)[counted]
        if self._rules.count == "posts":
            table["author"] = table["key"]
        ids, texts = posts.id.take(counted), posts.text.take(counted)
        topics = self._topics(posts, counted, texts)

        lanes = list(runs.slices(lane[order]))
        lane_of = np.searchsorted([number for number, _ in lanes], lane[counted])
        in_lane, topic, row = runs.sort(lane_of.take(topics.rows), topics.numbers, topics.rows)
        begins = runs.starts(in_lane, topic)
        lengths = runs.lengths(begins, len(row)).astype(layout.COUNT)
        post_bounds, topic_bounds, mention_bounds = (
            column.searchsorted(np.arange(len(lanes) + 1)).tolist()
            for column in (lane_of, in_lane[begins], in_lane)
        )
        writes = Writes(deleted=list(batch.deleted))
        for at, (number, arrived) in enumerate(lanes):
            period = Period.numbered(number)
            own, used, mentions = (
                slice(*bounds[at : at + 2])
                for bounds in (post_bounds, topic_bounds, mention_bounds)
            )
            table["time_ms"][own] = posts.time_ms[counted[own]] - self.calendar.start_ms(period.day)
            text = layout.pack([layout.Strings.of(column[own]) for column in (ids, texts)])
            chunk = layout.PostChunk(
                xxhash.xxh3_64_hexdigest(text + table[own].tobytes()),
                self._tracking,
                arrivals.take(order[arrived]).tobytes(),
                table[own].tobytes(),
                topics.sketches[own].tobytes(),
                topics.keys[topic[begins[used]]].tobytes(),
                arrays.content(topics.names.take(topic[begins[used]])),
                lengths[used].tobytes(),
                (row[mentions] - own.start).astype(layout.COUNT).tobytes(),
            )
            name = layout.STRAGGLERS if period.is_day else str(period.hour)
            writes.chunks.append(Chunk(period.day, name, msgspec.msgpack.encode(chunk)))
            if chunk.posts:
                writes.texts.append(Text(period.day, chunk.text, text))
        methods = np.bincount(method[on_time], minlength=len(METHODS))
        return Packed(writes, np.flatnonzero(~on_time), methods)

    def gap(self, start_ms: int, end_ms: int, ended: Period | None = None) -> Writes:
        """Records that the posts of this span, or some of them, never arrived.

        What has `ended` is left as it was, whether or not it has been closed yet.
        """
        if end_ms <= start_ms:
            return Writes()
        first, last = (self.calendar.day_of(ms).toordinal() for ms in (start_ms, end_ms - 1))
        days = map(date.fromordinal, range(max(first, last - MAX_GAP_DAYS), last + 1))
        span = msgspec.msgpack.encode((start_ms, end_ms, ended.number if ended else 0))
        open_days = (day for day in days if not ended or Period(day) > ended)
        return Writes(chunks=[Chunk(day, layout.GAPS, span) for day in open_days])

    def _topics(self, posts: Posts, counted: Rows, texts: pa.StringArray) -> _Topics:
        row_of = np.full(len(posts), -1)
        row_of[counted] = np.arange(len(counted))
        uses = np.flatnonzero(row_of[posts.hashtag_rows] >= 0)
        encoded = posts.hashtags.take(uses).dictionary_encode()
        numbers, rows = encoded.indices.to_numpy().astype(np.intp), row_of[posts.hashtag_rows[uses]]
        hashtags = Terms(encoded.dictionary, numbers, rows)
        alone, groups = self._groups.split(hashtags, texts)
        everyone = np.arange(len(counted))
        stream = Terms(_BLANK, 0 * everyone, everyone)
        found: dict[Kind, Terms] = {"group": groups, "stream": stream}
        if "hashtags" in self._rules.topics:
            found["hashtag"] = alone
        sketches = np.zeros(0, copies.SKETCH)
        if "words" in self._rules.topics:
            words, is_topic = find_words(texts)
            found["word"] = words.keeping(is_topic.take(words.numbers))
        keys = {kind: keys_of(kind, terms.names) for kind, terms in found.items()}
        if "word" in found and self._rules.count == "authors":
            hashes = np.append(keys_of("hashtag", hashtags.names), keys["word"])
            is_term = np.append(np.ones(len(hashtags.names), bool), is_topic)
            has_link = arrays.holding(texts, b"://")
            sketches = copies.sketch(hashes, is_term, *_joined([hashtags, words]), has_link)
            sketches["terms"][posts.retweet[counted]] = 0  # a retweet is a copy by nature
        every_key = np.concatenate(list(keys.values()))
        order = every_key.argsort()
        rank = np.empty_like(order)
        rank[order] = np.arange(len(order))
        names = pa.concat_arrays([terms.names for terms in found.values()]).take(order)
        lines = pc.binary_join_element_wise(names, _BLANK[0], _NEWLINE)
        numbers, rows = _joined(list(found.values()))
        return _Topics(every_key[order], lines, rank.take(numbers), rows, sketches)


def _joined(parts: list[Terms]) -> tuple[Rows, Rows]:
    """The numbers and rows of several lists of terms, as if their names stood end to end."""
    firsts = np.cumsum([0, *(len(terms.names) for terms in parts)])
    numbers = [terms.numbers + first for terms, first in zip(parts, firsts, strict=False)]
    return np.concatenate(numbers), np.concatenate([terms.rows for terms in parts])
