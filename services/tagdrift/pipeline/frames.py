"""Frames: for each topic, its authors by leaf, and by the hours they were active in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tagdrift.movement import Counts
from tagdrift.pipeline import layout, runs
from tagdrift.pipeline.runs import Rows
from tagdrift.pipeline.topic import KINDS, Keys, Topic, kinds_of

ALL_HOURS = (1 << 24) - 1

Column = NDArray[np.uint32]


@dataclass(frozen=True, slots=True)
class Frame:
    """One topic in one period, as cells: `count` authors in `leaf`, active in a mask of `hours`."""

    leaf: Column
    hours: Column
    count: Column
    leaf_count: int

    @property
    def size(self) -> int:
        return int(self.count.sum())

    def counts(self, hours: int = ALL_HOURS) -> Counts:
        """Authors by leaf, of those active in any hour whose bit is set."""
        is_whole = hours == ALL_HOURS or not len(self.hours)  # an hour's frame has no masks
        count = self.count if is_whole else self.count * (self.hours & hours != 0)
        return np.bincount(self.leaf, count, self.leaf_count).astype(np.int64)


@dataclass(frozen=True)
class Frames:
    """Many topics in one period. Their cells stand end to end, in the order of their keys."""

    keys: Keys  # ascending
    names: bytes  # each followed by a newline; blank for a topic too rare to be worth naming
    lengths: Column
    leaf: Column
    hours: Column  # empty for an hour's frames
    count: Column
    leaf_count: int

    @cached_property
    def sizes(self) -> NDArray[np.int64]:
        return np.add.reduceat(self.count, self._bounds[:-1], dtype=np.int64)

    def topics(self, min_count: int = 1) -> Iterator[tuple[int, Topic]]:
        """The row and topic of each named frame of that size or more."""
        rows = np.flatnonzero(self.sizes >= min_count)
        if not len(rows):
            return
        columns = rows, kinds_of(self.keys[rows]), self._name_ends[rows], self._name_ends[rows + 1]
        for row, kind, start, stop in zip(*(column.tolist() for column in columns), strict=True):
            topic = Topic(KINDS[kind], self.names[start + 1 : stop].decode())
            if topic.name or topic.kind == "stream":
                yield row, topic

    def __getitem__(self, key: int) -> Frame:
        """Empty if the topic is unknown."""
        row = int(self.keys.searchsorted(np.uint64(key)))
        known = row < len(self.keys) and self.keys[row] == key
        cells = slice(*self._bounds[row : row + 2]) if known else slice(0)
        return Frame(self.leaf[cells], self.hours[cells], self.count[cells], self.leaf_count)

    def matrix(self, keys: Keys, hours: int = ALL_HOURS) -> sparse.csr_array:
        """[keys, leaves]: `Frame.counts` of each."""
        return as_matrix(*self.cells(keys, hours), self.leaf_count)

    def cells(self, keys: Keys, hours: int) -> tuple[Rows, Column, Column]:
        """How many cells each of these topics has, and their leaves and counts."""
        rows = self.keys.searchsorted(keys)
        known = np.flatnonzero(rows < len(self.keys))
        known = known[self.keys[rows[known]] == keys[known]]
        lengths = np.zeros(len(keys), np.intp)
        lengths[known] = self.lengths[rows[known]]
        cells = runs.ranges(self._bounds[rows[known]], lengths[known])
        count = self.count[cells]
        if hours != ALL_HOURS and len(self.hours):
            count *= self.hours[cells] & hours != 0
        return lengths, self.leaf[cells], count

    def part(self, rows: slice) -> "Frames":
        cells = slice(self._bounds[rows.start], self._bounds[rows.stop])
        names = self.names[self._name_ends[rows.start] + 1 : self._name_ends[rows.stop] + 1]
        columns = self.leaf[cells], self.hours[cells], self.count[cells]
        return Frames(self.keys[rows], names, self.lengths[rows], *columns, self.leaf_count)

    def to_bytes(self) -> bytes:
        columns = self.lengths, self.leaf, self.hours, self.count
        return layout.pack((self.keys.tobytes(), self.names, *(c.tobytes() for c in columns)))

    @classmethod
    def from_bytes(cls, shards: Sequence[bytes], leaf_count: int) -> "Frames":
        """The frames of several shards, in order, as one."""
        parts = [layout.unpack(data, list[bytes]) for data in shards] or [[b""] * 6]
        keys, names, *columns = map(b"".join, zip(*parts, strict=True))
        lengths, leaf, hours, count = (np.frombuffer(column, layout.COUNT) for column in columns)
        return cls(np.frombuffer(keys, layout.KEY), names, lengths, leaf, hours, count, leaf_count)

    @property
    def nbytes(self) -> int:
        return 36 * len(self.keys) + len(self.names) + 8 * len(self.leaf) + self.hours.nbytes

    @cached_property
    def _bounds(self) -> Rows:
        """Where each topic's cells begin, and then where the last one's end."""
        bounds = np.zeros(len(self.keys) + 1, np.intp)
        self.lengths.cumsum(out=bounds[1:])
        return bounds

    @cached_property
    def _name_ends(self) -> Rows:
        return np.append(-1, np.flatnonzero(np.frombuffer(self.names, np.uint8) == ord("\n")))


def as_matrix(lengths: Rows, leaf: Column, count: Column, leaf_count: int) -> sparse.csr_array:
    ends = np.append(0, lengths.cumsum()).astype(np.int32)
    matrix = sparse.csr_array(
        (count.astype(float), leaf.view(np.int32), ends), (len(lengths), leaf_count)
    )
    matrix.sum_duplicates()
    return matrix
