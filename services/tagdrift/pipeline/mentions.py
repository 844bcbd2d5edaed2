"""Reads a period's chunks as one table of posts, and the mentions of topics in them."""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tagdrift.content import copies
from tagdrift.geo import Geography
from tagdrift.pipeline import layout, runs
from tagdrift.pipeline.calendar import Period
from tagdrift.pipeline.layout import PostChunk
from tagdrift.pipeline.runs import Rows
from tagdrift.pipeline.store import Store
from tagdrift.pipeline.topic import Keys
from tagdrift.pipeline.tracking import Tracking

_SLAB_BYTES = 16 << 20  # chunks are joined up to this size, so that small ones cost little each
_KEPT_SLABS = 8  # a period with more is read from the store each time
_decode = msgspec.msgpack.Decoder(PostChunk).decode


class PostTable(NamedTuple):
    """Counted posts, ordered by voice and then by time. A voice is an author, or a ring."""

    rows: NDArray[np.void]  # POST_ROW
    voice: Rows
    leaf: Rows
    hour: Rows
    stored_at: Rows  # each post's place in the chunks, end to end
    place_of: Rows  # the inverse of that


class Mentioned(NamedTuple):
    """Post `post[k]` of the table mentions topic `topic[k]`; ordered by topic, then post."""

    keys: Keys  # ascending
    names: pa.LargeBinaryArray  # each followed by a newline
    topic: Rows
    post: Rows


class Mentions:
    """Whatever order the chunks came in, and however they were batched, it gives the same."""

    def __init__(self, store: Store, geography: Geography, period: Period) -> None:
        self.period = period
        self._store, self._geography = store, geography
        self._kept: list[list[PostChunk]] | None = None
        self._firsts: dict[str, int] = {}  # each chunk's first post, in the chunks end to end

    def arrivals(self) -> NDArray[np.void]:
        joined = b"".join(chunk.arrivals for slab in self._slabs() for chunk in slab)
        return np.frombuffer(joined, layout.ARRIVAL_ROW)

    def tracking(self) -> Tracking | None:
        stored = {bytes(chunk.tracking) for slab in self._slabs() for chunk in slab}
        each = [msgspec.msgpack.decode(data, type=Tracking) for data in sorted(stored)]
        return Tracking.common(each) if each else None

    @cached_property
    def posts(self) -> PostTable:
        tables, sketches, count = [], [], 0
        for chunk in (chunk for slab in self._slabs() for chunk in slab):
            if chunk.text not in self._firsts:
                self._firsts[chunk.text] = count
                size = len(chunk.posts) // layout.POST_ROW.itemsize
                count += size
                tables.append(chunk.posts)
                sketches.append(chunk.sketches or size * copies.SKETCH.itemsize)
        rows = np.frombuffer(b"".join(tables), layout.POST_ROW)
        sketched = np.zeros(0, copies.SKETCH)
        if any(isinstance(each, bytes) for each in sketches):
            sketched = np.frombuffer(b"".join(map(bytes, sketches)), copies.SKETCH)
        by_time = _by_time(rows, sketched)
        voice = runs.numbered(rows["author"])[2][by_time]
        if len(sketched) >= copies.HOURS_ACCOUNTS:
            firsts = runs.starts(rows["key"][by_time])  # a duplicate must not count as a copy
            distinct = by_time[firsts]
            voice = self._voices(rows.take(distinct), sketched.take(distinct), voice[firsts])
            voice = voice.repeat(runs.lengths(firsts, count))
        voice, order = runs.sort(voice, np.arange(count))
        stored_at, place_of = by_time[order], np.empty(count, np.intp)
        place_of[stored_at] = np.arange(count)
        rows = rows.take(stored_at)
        leaf, hour = (rows[column].astype(np.intp) for column in ("leaf", "hour"))
        return PostTable(rows, voice, leaf, hour, stored_at, place_of)

    def of(self, wanted: Callable[[Keys], NDArray[np.bool_]]) -> Mentioned:
        """The mentions of the topics whose keys are wanted."""
        place_of = self.posts.place_of
        keys, names, lengths, posts = [], [], [], []
        for slab in self._slabs():
            own_keys = _column(slab, "topics", layout.KEY)
            own_lengths = _column(slab, "lengths", layout.COUNT).astype(np.intp)
            first_post = np.repeat(
                [self._firsts[chunk.text] for chunk in slab],
                [len(chunk.topics) // layout.KEY.itemsize for chunk in slab],
            )
            rows = _column(slab, "mentions", layout.COUNT)
            own_names = _lines(_column(slab, "names", np.dtype(np.uint8)))
            if len(chosen := np.flatnonzero(wanted(own_keys))) < len(own_keys):
                firsts = own_lengths.cumsum() - own_lengths
                own_keys, own_names = own_keys[chosen], own_names.take(chosen)
                own_lengths, first_post = own_lengths[chosen], first_post[chosen]
                rows = rows[runs.ranges(firsts[chosen], own_lengths)]
            posts.append(place_of.take(first_post.repeat(own_lengths) + rows))
            names.append(own_names)
            keys.append(own_keys)
            lengths.append(own_lengths)
        distinct, example, number = runs.numbered(np.concatenate(keys))
        topic, post = runs.sort(number.repeat(np.concatenate(lengths)), np.concatenate(posts))
        return Mentioned(distinct, pa.concat_arrays(names).take(example), topic, post)

    def texts(self, posts: Rows) -> dict[int, tuple[str, str]]:
        """The id and text of these posts of the table, unless the day's text has expired."""
        stored_at = self.posts.stored_at[posts]
        names, firsts = list(self._firsts), np.array(list(self._firsts.values()))
        chunk, position = runs.sort(
            firsts.searchsorted(stored_at, "right") - 1, np.arange(len(posts))
        )
        parts = list(runs.slices(chunk))
        stored = self._store.texts(self.period.day, [names[number] for number, _ in parts])
        found = {}
        for (number, part), data in zip(parts, stored, strict=True):
            if data is not None:
                own = layout.unpack(data, layout.PostTexts)
                for at in position[part].tolist():
                    row = int(stored_at[at] - firsts[number])
                    found[int(posts[at])] = own.ids[row], own.texts[row]
        return found

    def _voices(self, rows: NDArray[np.void], sketches: NDArray[np.void], author: Rows) -> Rows:
        places = _localities(self._geography), self._geography.tree.area_of
        locality, area = (place[rows["leaf"]] for place in places)
        time_ms = rows["time_ms"].astype(np.intp)
        posters = copies.Posters(author, ~rows["has_author"], locality, area, time_ms)
        accounts = copies.DAY_ACCOUNTS if self.period.is_day else copies.HOURS_ACCOUNTS
        return copies.voices(sketches, posters, accounts)

    def _slabs(self) -> Iterator[list[PostChunk]]:
        if self._kept is not None:
            yield from self._kept
            return
        kept: list[list[PostChunk]] | None = []
        for slab in _in_slabs(self._store.chunks(self.period.day, layout.lanes(self.period))):
            kept = [*kept, slab] if kept is not None and len(kept) < _KEPT_SLABS else None
            yield slab
        self._kept = kept


def _in_slabs(chunks: Iterator[bytes]) -> Iterator[list[PostChunk]]:
    slab, size = [], 0
    for data in chunks:
        slab.append(_decode(data))
        if (size := size + len(data)) >= _SLAB_BYTES:
            yield slab
            slab, size = [], 0
    if slab:
        yield slab


@lru_cache(maxsize=4)
def _localities(geography: Geography) -> Rows:
    """Each leaf's metro area or the like; a leaf in none is its own."""
    tree = geography.tree
    parent = tree.parent[: tree.leaf_count]
    return np.where(tree.role[parent] == "locality", parent, np.arange(tree.leaf_count))


def _column(slab: list[PostChunk], name: str, dtype: np.dtype[Any]) -> NDArray[Any]:
    return np.frombuffer(b"".join([getattr(chunk, name) for chunk in slab]), dtype)


def _lines(text: NDArray[np.uint8]) -> pa.LargeBinaryArray:
    bounds = np.append(0, np.flatnonzero(text == ord("\n")) + 1)
    buffers = [None, pa.py_buffer(bounds), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.large_binary(), len(bounds) - 1, buffers)


def _by_time(rows: NDArray[np.void], sketches: NDArray[np.void]) -> Rows:
    """Ties go by id, then, for versions of one post, by leaf and by text."""
    by_id = rows["key"].argsort()
    if len(runs.starts(rows["key"][by_id])) < len(rows):
        texts = sketches["bits"].T if len(sketches) else ()
        by_id = np.lexsort((*texts, rows["leaf"], rows["key"]))
    return by_id[runs.sort(rows["time_ms"][by_id], np.arange(len(rows)))[1]]
