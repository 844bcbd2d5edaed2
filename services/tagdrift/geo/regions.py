"""The region tree of a geography, and distances on the sphere."""

from functools import cached_property
from typing import Any, Literal

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from tagdrift.errors import TagdriftError

EARTH_RADIUS_KM = 6371.0088
KM_PER_DEGREE = EARTH_RADIUS_KM * np.pi / 180
NO_LEAF = -1
MAX_LEAVES = 2**20

Level = Literal[
    "county",
    "metro",
    "state",
    "division",
    "region",
    "country",
    "province",
    "subregion",
    "continent",
    "world",
    "feature",
    "group",
    "map",
    "somewhere",
    "elsewhere",
]
# What a node is for, whatever its geography calls it. In `us`: a county, "somewhere in Texas",
# a metro area, a state, a division or Census region, and the country.
Role = Literal["leaf", "coarse", "locality", "area", "wide", "root"]


class Region(msgspec.Struct, frozen=True, gc=False):
    """An area of the map.

    `state` is a US postal code and `country` an ISO code; each is null unless it lies within one.
    """

    id: str
    name: str
    level: Level
    state: str | None
    country: str | None = None


ELSEWHERE = Region("elsewhere", "elsewhere", "elsewhere", None)


class TreeFile(msgspec.Struct):
    """A tree's columns, by node; the UTC offsets, by leaf."""

    regions: list[Region]
    role: list[Role]
    parent: list[int]
    lon: list[float]
    lat: list[float]
    population: list[int]
    utc_offset_hours: list[float]


class Tree:
    """Regions as numbered nodes: exact leaves, coarse leaves, then children before parents.

    A coarse leaf holds the authors who are known to be in its parent, and no more precisely.
    """

    def __init__(self, stored: TreeFile) -> None:
        self.regions = stored.regions
        self.exact_count = stored.role.count("leaf")
        self.leaf_count = self.exact_count + stored.role.count("coarse")
        if self.leaf_count > MAX_LEAVES:
            raise TagdriftError(f"geography: {self.leaf_count:,} regions is over {MAX_LEAVES:,}")
        self.index = {region.id: node for node, region in enumerate(self.regions)}
        self.role: NDArray[np.str_] = _constant(stored.role, str)
        self.parent: NDArray[np.int32] = _constant(stored.parent, np.int32)
        self.lonlat: NDArray[np.float64] = _constant(np.stack([stored.lon, stored.lat], 1), float)
        self.vectors: NDArray[np.float64] = _constant(unit_vectors(self.lonlat), float)
        self.population: NDArray[np.int64] = _constant(stored.population, np.int64)
        self.utc_offset_hours: NDArray[np.float64] = _constant(stored.utc_offset_hours, float)

    def totals(self, counts: ArrayLike) -> NDArray[Any]:
        """Sum [..., leaves] up the tree, to [..., nodes]."""
        counts = np.asarray(counts)
        order, slices = self._runs
        # reduceat also sums from each slice's end to the next one's start, unless that lies behind.
        backwards = self._backwards
        bounds = slices[self.leaf_count :][backwards].ravel()
        sums = np.add.reduceat(counts.take(order, axis=-1), bounds, -1)[..., ::2]
        totals = np.concatenate([counts, sums], axis=-1)
        totals[..., self.leaf_count + backwards] = sums
        return totals

    def leaves(self, node: int) -> NDArray[np.intp]:
        """The leaves within a region, ascending, so with the coarse ones last."""
        order, slices = self._runs
        return np.sort(order[slice(*slices[node])])

    def quantile_of_people(self, values: NDArray[np.float64], share: float) -> float:
        """The least of `values` [exact leaves] that `share` of the people are at or under."""
        people = np.maximum(self.population[: self.exact_count], 1)
        return float(np.quantile(values, share, weights=people, method="inverted_cdf"))

    @cached_property
    def lineages(self) -> NDArray[np.intp]:
        """[steps, leaves]: each leaf, its parent, and so on up; -1 once past the root."""
        above = np.append(self.parent, -1)
        rows = [np.arange(self.leaf_count)]
        while (row := above[rows[-1]]).max() >= 0:
            rows.append(row)
        return _constant(rows, np.intp)

    @cached_property
    def area_of(self) -> NDArray[np.intp]:
        """Each leaf's ancestor with the role "area". A leaf that has none is its own."""
        is_area = np.append(self.role == "area", False)[self.lineages]
        return _constant(self.lineages[is_area.argmax(0), np.arange(self.leaf_count)], np.intp)

    @cached_property
    def reported(self) -> NDArray[np.intp]:
        """The node to show for each leaf: itself, or the region that a coarse leaf stands for."""
        coarse = slice(self.exact_count, self.leaf_count)
        return _constant(np.append(np.arange(self.exact_count), self.parent[coarse]), np.intp)

    @cached_property
    def leaf_for(self) -> NDArray[np.int32]:
        """For each node, the leaf of an author who is known only to be in it, or NO_LEAF."""
        leaf = np.full(len(self.regions), NO_LEAF)
        leaf[: self.leaf_count] = leaf[self.reported] = np.arange(self.leaf_count)
        return _constant(leaf, np.int32)

    @cached_property
    def _runs(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The leaves in an order that keeps every region together, and each node's slice of it."""
        steps, leaves = np.nonzero(self.lineages >= 0)
        nodes = self.lineages[steps, leaves]
        from_root = np.full(self.lineages.shape, -1)
        from_root[np.bincount(leaves)[leaves] - 1 - steps, leaves] = nodes
        order = np.lexsort(from_root[::-1])
        start = np.full(len(self.regions), self.leaf_count)
        np.minimum.at(start, nodes, order.argsort()[leaves])
        # One more column, never summed, lets a slice end after the last leaf.
        return np.append(order, 0), np.stack([start, start + np.bincount(nodes)], 1)

    @cached_property
    def _backwards(self) -> NDArray[np.intp]:
        """The nodes above the leaves, counted from the first, with the latest slice first."""
        return np.argsort(-self._runs[1][self.leaf_count :, 0])

    def distances_km(self, a: ArrayLike, b: ArrayLike) -> NDArray[np.float64]:
        """Great-circle distances between the centres of nodes, as [len(a), len(b)]."""
        a, b = np.asarray(a, np.intp), np.asarray(b, np.intp)
        return _arcs_km(self.vectors.take(a, axis=0), self.vectors.take(b, axis=0))


def unit_vectors(lonlat: NDArray[np.float64]) -> NDArray[np.float64]:
    """[n, 2] degrees to [n, 3] points on the unit sphere."""
    lon, lat = np.radians(lonlat).T
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], -1)


def lonlat_of(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    """[..., 3] vectors of any length to [..., 2] degrees."""
    x, y, z = vectors.T
    return np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]).T


def flattened_km(vectors: NDArray[np.float64], centre: NDArray[np.float64]) -> NDArray[np.float64]:
    """[n, (east, north)] on the plane that keeps distances and bearings from `centre`."""
    lon, lat = lonlat_of(centre)
    axes = unit_vectors(np.array([[lon + 90, 0], [lon, lat + 90], [lon, lat]]))
    east, north, up = np.einsum("ax,nx->an", axes, vectors)
    km, bearing = EARTH_RADIUS_KM * np.arctan2(np.hypot(east, north), up), np.arctan2(east, north)
    return np.stack([km * np.sin(bearing), km * np.cos(bearing)], 1)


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
