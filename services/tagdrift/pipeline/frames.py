"""Closed frames: for each hashtag, its authors by county and by the hours they were active in."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo import tree
from tagdrift.movement import Counts
from tagdrift.pipeline import layout

ALL_HOURS = (1 << 24) - 1


def hour_list(hours: int) -> list[int]:
    return [hour for hour in range(24) if hours >> hour & 1]


@dataclass(frozen=True, slots=True)
class Frame:
    """One hashtag on one day."""

    cells: NDArray[np.void]  # CELL_ROW

    @property
    def size(self) -> int:
        return int(self.cells["count"].sum())

    def counts(self, hours: int = ALL_HOURS) -> Counts:
        """Authors by county, of those active in any hour whose bit is set."""
        cells = self.cells if hours == ALL_HOURS else self.cells[self.cells["hours"] & hours != 0]
        return np.bincount(cells["county"], cells["count"], tree().leaf_count).astype(np.int64)


class Grouped:
    """Rows grouped by hashtag, the hashtags in sorted order."""

    def __init__(self, hashtags: list[str], lengths: NDArray[np.integer], rows: NDArray[np.void]):
        self.hashtags, self.lengths, self.rows = hashtags, lengths, rows
        self._ends = np.cumsum(lengths, dtype=np.intp)

    def rows_of(self, hashtag: str) -> NDArray[np.void]:
        """The hashtag's rows; none if it is unknown."""
        at = bisect_left(self.hashtags, hashtag)
        if self.hashtags[at : at + 1] != [hashtag]:
            return self.rows[:0]
        return self.rows[self._ends[at] - self.lengths[at] : self._ends[at]]

    def select(self, wanted: NDArray[np.bool_]) -> Self:
        hashtags = [self.hashtags[at] for at in np.flatnonzero(wanted).tolist()]
        rows = self.rows.compress(np.repeat(wanted, self.lengths))
        return type(self)(hashtags, self.lengths[wanted], rows)

    def to_bytes(self) -> bytes:
        lengths = self.lengths.astype(layout.COUNT)
        return layout.pack((self.hashtags, lengths.tobytes(), self.rows.tobytes()))

    @classmethod
    def from_bytes(cls, data: bytes | None, row: np.dtype[np.void]) -> Self:
        hashtags, lengths, rows = (
            layout.unpack(data, tuple[list[str], bytes, bytes]) if data else ([], b"", b"")
        )
        return cls(hashtags, np.frombuffer(lengths, layout.COUNT), np.frombuffer(rows, row))


class Frames(Grouped):
    """The frames of one shard on one day."""

    def __getitem__(self, hashtag: str) -> Frame:
        return Frame(self.rows_of(hashtag))

    def sizes(self) -> NDArray[np.int64]:
        return np.add.reduceat(self.rows["count"], self._ends - self.lengths, dtype=np.int64)
