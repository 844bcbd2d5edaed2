"""The Census hierarchy: county, metro area, state, division, region, country."""

from functools import cache
from typing import Any, Literal

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from tagdrift.geo.bundle import DATA

EARTH_RADIUS_KM = 6371.0088
KM_PER_DEGREE = EARTH_RADIUS_KM * np.pi / 180
NO_COUNTY = -1

Level = Literal["county", "metro", "state", "division", "region", "country", "elsewhere"]


class Region(msgspec.Struct, frozen=True, gc=False):
    """An area of the map. `state` is a postal code, or null if it is not within one state."""

    id: str
    name: str
    level: Level
    state: str | None


ELSEWHERE = Region("elsewhere", "elsewhere", "elsewhere", None)


class TreeFile(msgspec.Struct):
    """The columns of data/regions.json."""

    regions: list[Region]
    parent: list[int]
    lon: list[float]
    lat: list[float]
    population: list[int]
    utc_offset_hours: list[float]
    # The counties in an order that keeps every region together, and each node's slice of it.
    county_order: list[int]
    start: list[int]
    stop: list[int]


class Tree:
    """Regions as numbered nodes: counties first, in FIPS order, and children before parents."""

    def __init__(self, stored: TreeFile) -> None:
        self.regions = stored.regions
        self.county_count = len(stored.county_order)
        self.index = {region.id: node for node, region in enumerate(self.regions)}
        self.parent: NDArray[np.int32] = _constant(stored.parent, np.int32)
        self.lonlat: NDArray[np.float64] = _constant(np.stack([stored.lon, stored.lat], 1), float)
        self.vectors: NDArray[np.float64] = _constant(unit_vectors(self.lonlat), float)
        self.population: NDArray[np.int64] = _constant(stored.population, np.int64)
        self.utc_offset_hours: NDArray[np.float64] = _constant(stored.utc_offset_hours, float)
        self._county_order = _constant(stored.county_order, np.intp)
        self._slices = np.stack([stored.start, stored.stop], 1)
        self._cuts = self._slices[self.county_count :].ravel()
        # One more column, never summed, lets a slice end after the last county.
        self._padded_order = np.append(self._county_order, 0)

    def totals(self, counts: ArrayLike) -> NDArray[Any]:
        """Sum [..., counties] up the tree, to [..., nodes]."""
        counts = np.asarray(counts)
        sums = np.add.reduceat(counts.take(self._padded_order, axis=-1), self._cuts, axis=-1)
        return np.concatenate([counts, sums[..., ::2]], axis=-1)

    def counties(self, node: int) -> NDArray[np.intp]:
        """The counties within a region, ascending."""
        start, stop = self._slices[node]
        return np.sort(self._county_order[start:stop])

    def distances_km(self, a: ArrayLike, b: ArrayLike) -> NDArray[np.float64]:
        """Great-circle distances between the centres of nodes, as [len(a), len(b)]."""
        a, b = np.asarray(a, np.intp), np.asarray(b, np.intp)
        return _arcs_km(self.vectors.take(a, axis=0), self.vectors.take(b, axis=0))


def unit_vectors(lonlat: NDArray[np.float64]) -> NDArray[np.float64]:
    """[n, 2] degrees to [n, 3] points on the unit sphere."""
    lon, lat = np.radians(lonlat).T
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], -1)


def great_circle_km(a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.float64]:
    """From each of [n, 2] lon/lat points to each of [m, 2]."""
    return _arcs_km(unit_vectors(a), unit_vectors(b))


def _arcs_km(a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.float64]:
    # Chords, unlike dot products, are exactly symmetric and stay accurate for near neighbours.
    squares = np.zeros((len(a), len(b)))
    for from_axis, to_axis in zip(a.T / 2, b.T / 2, strict=True):
        gap = np.subtract.outer(from_axis, to_axis)
        squares += np.square(gap, out=gap)
    half_chords = np.sqrt(np.minimum(squares, 1, out=squares), out=squares)
    return np.multiply(np.arcsin(half_chords, out=squares), 2 * EARTH_RADIUS_KM, out=squares)


def _constant(values: ArrayLike, dtype: type) -> NDArray[Any]:
    array: NDArray[Any] = np.array(values, dtype)
    array.flags.writeable = False
    return array


@cache
def tree() -> Tree:
    """The tree over the 3,142 counties of the 50 states and DC."""
    return Tree(msgspec.json.decode((DATA / "regions.json").read_bytes(), type=TreeFile))
