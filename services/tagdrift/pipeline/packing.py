"""Posts in, chunks out: geotags a batch and packs it by day and shard."""

from dataclasses import dataclass
from datetime import date
from itertools import compress, count

import msgspec
import numpy as np
import xxhash
from numpy.typing import NDArray

from tagdrift.geo import METHODS, Geotagger
from tagdrift.pipeline import layout, runs
from tagdrift.pipeline.calendar import Calendar
from tagdrift.pipeline.groups import Groups
from tagdrift.pipeline.runs import Rows
from tagdrift.pipeline.store import Chunk, Text, Writes
from tagdrift.posts import Batch, Posts
from tagdrift.settings.rules import Rules

MAX_GAP_DAYS = 366


@dataclass(slots=True)
class Packed:
    writes: Writes
    late: Rows  # rows of the batch that belong to a closed day, and were left out
    methods: NDArray[np.intp]  # how many of the rest each of `geo.METHODS` placed


class Packer:
    def __init__(self, rules: Rules) -> None:
        self.calendar = Calendar(rules.timezone)
        self._rules = rules
        self._geotagger = Geotagger(strict=rules.strict_profiles)
        self._groups = Groups(rules.groups)

    def pack(self, batch: Batch, closed_through: date | None = None) -> Packed:
        posts, writes = batch.posts, Writes(deleted=list(batch.deleted))
        day, minute = self.calendar.split(posts.time_ms)
        county, method = self._geotagger.locate(posts)
        on_time = day > (closed_through.toordinal() if closed_through else 0)

        ledger = np.empty(len(posts), layout.LEDGER_ROW)
        ledger["key"], ledger["minute"] = posts.key, minute
        ledger["county"], ledger["method"] = county, method
        for today, rows in _by_day(day, np.flatnonzero(on_time)):
            writes.chunks.append(Chunk(today, layout.LEDGER, ledger.take(rows).tobytes()))

        counted = on_time & (county >= 0)
        if not self._rules.retweets:
            counted &= ~posts.retweet
        hashtags, rows = self._groups.apply(
            posts.hashtags.to_pylist(), posts.hashtag_rows, posts.text.to_pylist()
        )
        kept = counted[rows]
        if kept.any():
            hashtags, rows = list(compress(hashtags, kept.tolist())), rows[kept]
            mentions = np.empty(len(posts), layout.MENTION_ROW)
            mentions["key"], mentions["county"], mentions["hour"] = posts.key, county, minute // 60
            mentions["author"] = posts.author if self._rules.count == "authors" else posts.key
            text_names = {}
            for today, used in _by_day(day, np.flatnonzero(np.bincount(rows))):
                mentions["time_ms"][used] = posts.time_ms[used] - self.calendar.start_ms(today)
                mentions["text_row"][used] = np.arange(len(used))
                writes.texts.append(_text(today, posts, used))
                text_names[today] = writes.texts[-1].name
            writes.chunks += _mention_chunks(hashtags, day[rows], mentions.take(rows), text_names)
        methods = np.bincount(method[on_time], minlength=len(METHODS))
        return Packed(writes, np.flatnonzero(~on_time), methods)

    def gap(self, start_ms: int, end_ms: int) -> Writes:
        """Records that the posts of this span, or some of them, never arrived."""
        if end_ms <= start_ms:
            return Writes()
        first, last = (self.calendar.day_of(ms).toordinal() for ms in (start_ms, end_ms - 1))
        days = map(date.fromordinal, range(max(first, last - MAX_GAP_DAYS), last + 1))
        span = msgspec.msgpack.encode((start_ms, end_ms))
        return Writes(chunks=[Chunk(day, layout.GAPS, span) for day in days])


def _by_day(day: NDArray[np.int64], rows: Rows) -> list[tuple[date, Rows]]:
    rows = rows[np.argsort(day[rows], kind="stable")]
    return [(date.fromordinal(today), rows[part]) for today, part in runs.slices(day[rows])]


def _text(day: date, posts: Posts, rows: Rows) -> Text:
    ids, texts = (column.take(rows).to_pylist() for column in (posts.id, posts.text))
    data = layout.pack((ids, texts, posts.retweet[rows].tobytes()))
    return Text(day, xxhash.xxh3_64_hexdigest(data), data)


def _mention_chunks(
    hashtags: list[str], day: NDArray[np.int64], rows: NDArray[np.void], text_names: dict[date, str]
) -> list[Chunk]:
    # A hashtag is known by the position of its first mention, so each is hashed only once.
    first_use: dict[str, int] = {}
    hashtag = np.fromiter(map(first_use.setdefault, hashtags, count()), np.int64, len(hashtags))
    shard = np.empty(len(hashtags), np.int64)
    shard[list(first_use.values())] = list(map(layout.shard_of, first_use))
    place = (day * layout.SHARDS + shard[hashtag]) << 32 | hashtag
    order = np.argsort(place)
    place, rows = place[order], rows.take(order)

    begins = runs.starts(place)
    names = [hashtags[use] for use in (place[begins] & 0xFFFFFFFF).tolist()]
    lengths = runs.lengths(begins, len(place)).astype(layout.COUNT)
    bounds = np.append(begins, len(place))
    chunks = []
    for lane, part in runs.slices(place[begins] >> 32):
        today = date.fromordinal(lane // layout.SHARDS)
        own = rows[bounds[part.start] : bounds[part.stop]]
        chunk = layout.Mentions(
            text_names[today], names[part], lengths[part].tobytes(), own.tobytes()
        )
        name = layout.MENTIONS.format(lane % layout.SHARDS)
        chunks.append(Chunk(today, name, msgspec.msgpack.encode(chunk)))
    return chunks
