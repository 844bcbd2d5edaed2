"""Collects what a format says about each JSON record, for turning into columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tagdrift.posts.draft import Draft, Listed, Pair, Tagged

Scalar = str | int | float  # an id or a time, which exporters write either way
# id, time, author, text, whether it is a retweet, how many hashtags it listed, profile
Row = tuple[Scalar, Scalar, Scalar, str, bool, int, str]
UNLISTED = -1  # the hashtags are to be found in the text
_WIDTH = 7


class Gathering:
    """A format reads a record once, while it is in the cache, and returns the post's `Row`.

    What only some posts have, it adds here first.
    """

    __slots__ = (
        "_corners",
        "_edits",
        "_places",
        "_points",
        "cells",
        "countries",
        "hashtags",
        "keys",
        "positions",
        "posts_per_record",
    )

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
        self._places += (len(self.cells) // _WIDTH, kind, name, len(self._corners) // 2)
        for corner in corners or ((np.nan, np.nan),):
            self._corners += corner

    def first_id(self, own: Scalar, first: Scalar | None) -> Scalar:
        """The id to count a post under: for an edit, that of its first version."""
        if not first or first == own:
            return own
        self._edits.append(len(self))
        return first

    def draft(self, *, native: bool) -> Draft:
        """In the `native` format, times are in ms and text has no escapes."""
        ids, time, author, text, retweet, counts, profile = (
            self.cells[column::_WIDTH] for column in range(_WIDTH)
        )
        point = np.full((len(ids), 2), np.nan)
        if self._points:
            given = np.fromiter(self._points, float, len(self._points)).reshape(-1, 3)
            point[given[:, 0].astype(np.intp)] = given[:, 1:]
        return Draft(
            id=_strings(ids),
            time=np.array(time, np.int64) if native else _strings(time),
            author=_strings(author),
            escaped=not native,
            text=text,
            retweet=retweet,
            hashtags=Listed(self.hashtags, counts),
            point=point,
            places=self._tagged() if self._places else None,
            profile=profile,
            country=[self.countries.get(row, "") for row in range(len(ids))]
            if self.countries
            else None,
            edits=self._edits,
            identity=[self.keys.get(row) or str(own) for row, own in enumerate(ids)]
            if self.keys
            else None,
            posts_per_record=self.posts_per_record or None,
        )

    def _tagged(self) -> Tagged:
        rows, kinds, names, starts = (self._places[column::4] for column in range(4))
        corners = np.fromiter(self._corners, float, len(self._corners)).reshape(-1, 2)
        at = np.fromiter(starts, np.intp, len(starts))
        box = np.hstack([np.minimum.reduceat(corners, at), np.maximum.reduceat(corners, at)])
        return Tagged(rows, kinds, names, box)


def _strings(values: list[Any]) -> list[str]:
    try:
        "".join(values)  # the quickest check that they all are strings
    except TypeError:
        return list(map(str, values))
    return values
