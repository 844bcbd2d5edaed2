"""Reads points and boxes from cells, as programs and people write them."""

import functools
import re
import unicodedata
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tagdrift.posts import arrays
from tagdrift.posts.arrays import Floats, Strings
from tagdrift.posts.tables.roles import Cells

_NUMBER = r"-?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?"
_DEGREES = r"[-−–]?\d[\d.e-]*(?:°? ?[NSEW]\b)?"
_PAIR = rf"^[^\d−–-]*(?P<first>{_DEGREES})[^\d.−–-]+(?P<second>{_DEGREES})\D*$"
_UNREADABLE = np.inf  # out of range, so that it is reported, where NaN is merely absent


def points(cells: Cells, size: int) -> Floats:
    """[size, 2] longitude and latitude, from the first way of giving a point that each row uses."""
    ways = []
    if "latitude" in cells and "longitude" in cells:
        ways.append(np.column_stack([degrees(cells["longitude"]), degrees(cells["latitude"])]))
    ways += [
        pairs(cells[role])[:, ::step]
        for role, step in (("lon_lat", 1), ("lat_lon", -1))
        if role in cells
    ]
    point = ways.pop() if ways else np.full((size, 2), np.nan)
    for better in reversed(ways):
        point = np.where(np.isnan(better).any(axis=1, keepdims=True), point, better)
    return point


def degrees(cells: pa.Array) -> Floats:
    if not isinstance(cells, pa.StringArray):
        return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    with suppress(pa.ArrowInvalid):
        return degrees(pc.if_else(arrays.sizes(cells) > 0, cells, None).cast(pa.float64()))
    values, which = arrays.distinct(cells)
    return np.array(list(map(_typed_degrees, values)))[which]


def pairs(cells: Strings) -> Floats:
    """The two numbers in each cell, in the order written."""
    pair = np.full((len(cells), 2), np.nan)
    if len(filled := np.flatnonzero(arrays.sizes(cells))):
        cells = cells.take(filled)
        found = pc.extract_regex(cells, _PAIR)
        pair[filled] = np.column_stack([degrees(part.fill_null("")) for part in found.flatten()])
        if len(other := np.flatnonzero(arrays.mask(found.is_null()))):
            pair[filled[other[arrays.matching(cells.take(other), r"\d")]]] = _UNREADABLE
    return pair


def boxes(cells: Strings) -> Floats:
    values, which = arrays.distinct(cells)
    return np.array(list(map(_box, values))).reshape(-1, 4)[which]


@functools.lru_cache(maxsize=1 << 14)
def _box(cell: str) -> list[float]:
    """West, south, east, north; a ring of corners; or rtweet's four longitudes, four latitudes."""
    numbers = list(map(float, re.findall(_NUMBER, _plain(cell), re.ASCII)))
    if len(numbers) not in (4, 8, 10):
        return [np.nan] * 4
    lon, lat = numbers[::2], numbers[1::2]
    if len(numbers) == 8 and np.ptp(numbers[:4]) < np.ptp(lon):
        lon, lat = numbers[:4], numbers[4:]
    return [min(lon), min(lat), max(lon), max(lat)]


def _typed_degrees(cell: str) -> float:
    """A number as people type one: with a decimal comma, or another way of writing the minus."""
    if not (plain := _plain(cell).replace(",", ".").replace("°", "").strip()):
        return np.nan
    try:
        number = float(plain.removeprefix("(").rstrip(")-NSEW"))
    except ValueError:
        return _UNREADABLE
    return -abs(number) if plain[-1] in ")-SW" else number


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).replace("\u2212", "-").replace("\u2013", "-")
