"""Converts the chunks and texts of a day that is yet to be closed, or yet to be scored.

Format 1 kept the author and text of a post only if it had a hashtag, so the chunks say that no
words were tracked, nor the whole stream. Each result is a few thousand posts, to store at once.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from itertools import chain
from typing import TypeVar

import msgspec
import numpy as np
import pyarrow as pa
import xxhash
from numpy.typing import NDArray

from tagdrift.migration import format_1
from tagdrift.migration.closed_days import numbered
from tagdrift.pipeline import layout, runs
from tagdrift.pipeline.calendar import Calendar
from tagdrift.pipeline.store import Chunk, Text, Writes
from tagdrift.pipeline.topic import STREAM, Topic
from tagdrift.posts import ids
from tagdrift.settings.rules import Rules

Item = TypeVar("Item")

_GROUP_BYTES = 1 << 20
_HOUR_MS = 3_600_000
_decode = msgspec.msgpack.Decoder(format_1.Mentions).decode


class OpenDay:
    """The same stored data always gives the same writes, in the same order."""

    def __init__(self, old: format_1.Store, made_with: Rules, day: date) -> None:
        self._old, self._made_with, self._day = old, made_with, day
        self._tracking = layout.encode_tracking(format_1.tracking(made_with))
        self._start_ms = Calendar(made_with, format_1.geography().night_utc_hours).start_ms(day)

    def writes(self, lane: Callable[[str], Iterable[bytes]]) -> Iterator[Writes]:
        """For a day that is open, given the chunks of each of its lanes."""
        gaps = (msgspec.msgpack.decode(data) for data in lane(format_1.GAPS))
        spans = (msgspec.msgpack.encode((*gap, 0)) for gap in gaps)
        yield Writes([Chunk(self._day, layout.GAPS, span) for span in spans])
        yield from map(self._arrivals, _in_groups(lane(format_1.LEDGER), len))
        yield from self._posts(chain(*map(lane, format_1.by_shard(format_1.MENTIONS))))

    def evidence(self) -> Iterator[Writes]:
        """For a day that was folded and not scored: the posts that its alerts may show."""
        yield Writes([self._postless(layout.STRAGGLERS, b"")])  # it has work, even with no text
        stored = self._old.texts(self._day, format_1.by_shard(format_1.WITNESSES))
        yield from self._posts(chain(*map(_as_mentions, filter(None, stored))))

    def _arrivals(self, chunks: list[bytes]) -> Writes:
        rows = np.frombuffer(b"".join(chunks), format_1.LEDGER_ROW).astype(layout.ARRIVAL_ROW)
        hours = rows["minute"] // 60
        return Writes(
            [self._postless(str(h), rows[hours == h].tobytes()) for h in np.unique(hours)]
        )

    def _postless(self, lane: str, arrivals: bytes) -> Chunk:
        name = xxhash.xxh3_64_hexdigest(arrivals)
        chunk = layout.PostChunk(name, self._tracking, arrivals, b"", b"", b"", b"", b"", b"")
        return Chunk(self._day, lane, msgspec.msgpack.encode(chunk))

    def _posts(self, chunks: Iterable[bytes]) -> Iterator[Writes]:
        """A post's hashtags lie in the lanes of several shards. The name of its text joins them."""
        batches: dict[str, list[bytes]] = defaultdict(list)
        for data in chunks:
            batches[_decode(data).text].append(data)
        for names in _in_groups(batches, lambda name: sum(map(len, batches[name]))):
            topics: list[Topic] = []
            tables = []
            posts: list[tuple[str, str, int]] = []
            for name, stored in zip(names, self._old.texts(self._day, names), strict=True):
                if stored is None:
                    continue  # only a closed day's text expires, and its frames are safe
                for chunk in map(_decode, batches[name]):
                    own = [format_1.topic(hashtag, self._made_with) for hashtag in chunk.hashtags]
                    lengths = np.frombuffer(chunk.lengths, layout.COUNT)
                    topics += np.array(own, object).repeat(lengths).tolist()
                    tables.append(np.frombuffer(chunk.rows, format_1.MENTION_ROW).copy())
                    tables[-1]["text_row"] += len(posts)
                texts = layout.unpack(stored, format_1.Texts)
                posts += zip(texts.ids, texts.texts, texts.retweets, strict=True)
            if tables:
                yield self._by_hour(np.array(topics, object), np.concatenate(tables), posts)

    def _by_hour(
        self, topics: NDArray[np.object_], rows: NDArray[np.void], posts: list[tuple[str, str, int]]
    ) -> Writes:
        writes = Writes()
        for hour in np.unique(rows["hour"]).tolist():
            own = rows["hour"] == hour
            as_bytes = rows[own].view(f"V{rows.itemsize}")
            _, first, post = np.unique(as_bytes, return_index=True, return_inverse=True)
            distinct = rows[own][first]
            *strings, retweet = zip(*(posts[at] for at in distinct["text_row"]), strict=True)
            text = layout.pack([layout.Strings.of(pa.array(each, pa.string())) for each in strings])
            table = self._table(distinct, retweet).tobytes()
            keys, names, number = numbered([*topics[own], *[STREAM] * len(distinct)])
            number, post = runs.sort(number, np.append(post, np.arange(len(distinct))))
            lengths, mentions = (
                c.astype(layout.COUNT).tobytes() for c in (np.bincount(number), post)
            )
            name = xxhash.xxh3_64_hexdigest(text + table)
            chunk = layout.PostChunk(
                name, self._tracking, b"", table, b"", keys.tobytes(), names, lengths, mentions
            )
            writes.chunks.append(Chunk(self._day, str(hour), msgspec.msgpack.encode(chunk)))
            writes.texts.append(Text(self._day, name, text))
        return writes

    def _table(self, rows: NDArray[np.void], retweet: tuple[int, ...]) -> NDArray[np.void]:
        table = np.zeros(len(rows), layout.POST_ROW)
        for column in ("key", "author", "time_ms", "leaf", "hour"):
            table[column] = rows[column]
        table["retweet"] = retweet
        table["has_author"] = rows["author"] != ids.own_authors(rows["key"])
        time_ms = self._start_ms + rows["time_ms"].astype(np.int64)
        table["has_x_id"] = ids.fits_x(rows["key"], time_ms)
        return table


def _as_mentions(witnesses: bytes) -> Iterator[bytes]:
    """A witness is the post that placed an author. Who that was is forgotten: it stands alone."""
    text_names, data = msgspec.msgpack.decode(witnesses, type=tuple[list[str], bytes])
    grouped = layout.unpack(data, format_1.Grouped)
    hashtags = np.array(grouped.hashtags, object).repeat(
        np.frombuffer(grouped.lengths, layout.COUNT)
    )
    old = np.frombuffer(grouped.rows, format_1.WITNESS_ROW)
    rows = np.zeros(len(old), format_1.MENTION_ROW)
    for column in ("key", "time_ms", "text_row", "leaf"):
        rows[column] = old[column]
    rows["author"], rows["hour"] = old["key"], np.minimum(old["time_ms"] // _HOUR_MS, 23)
    text, order = runs.sort(old["text"], np.arange(len(old)))
    for number, part in runs.slices(text):
        own = hashtags[order[part]].tolist()
        ones = np.ones(len(own), layout.COUNT).tobytes()
        chunk = format_1.Mentions(text_names[number], own, ones, rows[order[part]].tobytes())
        yield msgspec.msgpack.encode(chunk)


def _in_groups(items: Iterable[Item], size_of: Callable[[Item], int]) -> Iterator[list[Item]]:
    group, size = [], 0
    for item in items:
        group.append(item)
        if (size := size + size_of(item)) >= _GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group
