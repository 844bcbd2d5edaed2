"""Collects what a format says about each JSON record, for turning into columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from tagdrift.posts import arrays
from tagdrift.posts.hashtags import Hashtags
from tagdrift.posts.normalise import RawPlaces, RawPosts
from tagdrift.posts.tables.values import from_python

Pair = tuple[float, float]
Box = tuple[float, float, float, float]
Scalar = str | int | float  # an id or a time, which exporters write either way
# id, time, author, text, whether it is a retweet, how many hashtags it listed, profile
Row = tuple[Scalar, Scalar, Scalar, str, bool, int, str]
UNLISTED = -1  # the hashtags are to be found in the text
_WIDTH = 7


class Collector:
    """A format reads a record once, while it is in the cache, and returns the post's `Row`.

    What only some posts have, it adds here first.
    """

    def __init__(self) -> None:
        self.cells: list[Any] = []  # the rows, end to end
        self.positions: list[int] = []  # of the records
        self.posts_per_record: list[int] = []  # empty if it is one each
        self.hashtags: list[str] = []
        self.keys: dict[int, str] = {}  # by row, where something other than the id identifies
        self.countries: dict[int, str] = {}
        self._points: list[float] = []
        self._places: list[Any] = []
        self._corners: list[float] = []
        self._edits: list[int] = []

    def __len__(self) -> int:
        return len(self.cells) // _WIDTH

    def names(self, hashtags: Sequence[str] | None) -> int:
        """Add hashtags that are listed as plain strings, and return the count for the row."""
        if hashtags is None:
            return UNLISTED
        self.hashtags += hashtags
        return len(hashtags)

    def point(self, lon: float, lat: float) -> None:
        self._points += (len(self.cells) // _WIDTH, lon, lat)

    def place(self, kind: str | None, name: str | None, corners: Sequence[Pair] | None) -> None:
        """`corners` are (longitude, latitude), and two opposite ones will do."""
        self._places += (len(self.cells) // _WIDTH, kind or "", name or "", len(self._corners) // 2)
        for corner in corners or ((np.nan, np.nan),):
            self._corners += corner

    def first_id(self, own: Scalar, first: Scalar | None) -> Scalar:
        """The id to count a post under: for an edit, that of its first version."""
        if not first or first == own:
            return own
        self._edits.append(len(self))
        return first

    def raw_posts(self, *, flat: bool) -> RawPosts:
        """In `flat` posts, times are in ms and text has no escapes."""
        ids, time, author, text, retweet, counts, profile = (
            self.cells[column::_WIDTH] for column in range(_WIDTH)
        )
        point = np.full((len(ids), 2), np.nan)
        given = np.fromiter(self._points, float, len(self._points)).reshape(-1, 3)
        point[given[:, 0].astype(np.intp)] = given[:, 1:]
        listed = np.fromiter(counts, np.intp, len(counts))
        hashtag_rows = np.arange(len(ids)).repeat(np.maximum(listed, 0))
        return RawPosts(
            id=from_python(ids),
            time=pa.array(time, pa.timestamp("ms", "UTC")) if flat else from_python(time),
            author=from_python(author),
            text=arrays.strings(text),
            retweet=np.frombuffer(bytearray(retweet), bool),
            hashtags=Hashtags(arrays.strings(self.hashtags), hashtag_rows),
            listed=listed != UNLISTED,
            point=point,
            places=self._raw_places(),
            profile=arrays.strings(profile),
            country=self._column(self.countries),
            edits=self._edits,
            key=self._column(self.keys) if self.keys else None,
            verbatim=flat,
        )

    def _column(self, by_row: dict[int, str]) -> arrays.Strings:
        if not by_row:
            return arrays.blanks(len(self))
        return from_python(list(map(by_row.get, range(len(self)))))

    def _raw_places(self) -> RawPlaces:
        rows, kinds, names, starts = (self._places[column::4] for column in range(4))
        corners = np.fromiter(self._corners, float, len(self._corners)).reshape(-1, 2)
        at = np.array(starts, np.intp)
        box = np.hstack([np.minimum.reduceat(corners, at), np.maximum.reduceat(corners, at)])
        return RawPlaces(np.array(rows, np.intp), arrays.strings(kinds), arrays.strings(names), box)
