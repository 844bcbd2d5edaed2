"""The leaf of a geography that stands for each place, found from where the place's people are."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo.places.gazetteer import NOWHERE, Indices, Kind, gazetteer
from tagdrift.geo.places.groups import heaviest
from tagdrift.geo.places.prior import Prior
from tagdrift.geo.regions import KM_PER_DEGREE, NO_LEAF

if TYPE_CHECKING:
    from tagdrift.geo.geography import Geography

Leaves = NDArray[np.int32]

ABROAD = -2  # beside NO_LEAF, which says nothing: a known place outside the geography
_NOT_YET = -3

# A town's radius against that of the leaf at its centre: it covers several, and it dwarfs them.
SEVERAL_LEAVES_RATIO, DWARFING_RATIO = 1.75, 3
# Against the map's radius: below the first it is a point all the same, as New York is on a map of
# the US; above the second it is never one, however few leaves it covers.
POINT_SHARE_OF_MAP, LARGE_SHARE_OF_MAP = 1 / 20, 1 / 3
# A region of the map stands for a place when it has this share of the place's samples.
TOWN_SHARE = 2 / 3
REGION_SHARE = 0.85
# Samples off the map may be at sea, so they count against a region only beyond this share.
SAMPLES_AT_SEA = 0.4

_STEPS = np.arange(24) + 0.5
_DISC = np.sqrt(_STEPS / len(_STEPS)) * np.exp(1j * _STEPS * np.pi * (3 - np.sqrt(5)))  # evenly


class PlaceLeaves:
    """An index of one geography, filled in as places are asked for. Get it by `place_leaves`."""

    def __init__(self, geography: "Geography") -> None:
        self.geography, self.gazetteer = geography, gazetteer()
        self.prior = Prior(self.gazetteer, geography)
        self._leaves = np.full(len(self.gazetteer.kind), _NOT_YET, np.int32)
        self._leaves[NOWHERE] = NO_LEAF
        # Nothing is outside the world: there a point at sea is just in no region.
        self._outside = NO_LEAF if geography.kind == "world" else ABROAD
        west, south, east, north = geography.leaf_boxes.T
        areas = (east - west) % 360 * np.cos(np.radians((south + north) / 2)) * (north - south)
        self._leaf_km = KM_PER_DEGREE * np.sqrt(areas / np.pi)
        self._map_km = np.linalg.norm(self._leaf_km)

    def of_places(self, places: Indices) -> Leaves:
        """A leaf for each, or ABROAD, or NO_LEAF for a place that no region of the map holds."""
        new = np.unique(places[self._leaves[places] == _NOT_YET])
        if len(new):
            near = self.prior.touches_map[self.gazetteer.country(new)]
            is_region = self.gazetteer.is_region(new)
            self._leaves[new[~near]] = self._outside
            self._leaves[new[near & is_region]] = self._of_regions(new[near & is_region])
            self._leaves[new[near & ~is_region]] = self._of_towns(new[near & ~is_region])
        return self._leaves[places]

    def of_points(self, lon: NDArray[np.floating], lat: NDArray[np.floating]) -> Leaves:
        leaves = self.geography.leaves_at(np.asarray(lon, float), np.asarray(lat, float))
        return np.where(leaves == NO_LEAF, np.int32(self._outside), leaves)

    def of_discs(
        self, lon: NDArray[np.floating], lat: NDArray[np.floating], km: NDArray[np.floating]
    ) -> Leaves:
        """For towns of these centres and radii. One that covers many wards is in none of them."""
        leaves = self.of_points(lon, lat)
        leaf_km = np.where(leaves >= 0, self._leaf_km.take(leaves, mode="clip"), 0)
        large = (km > SEVERAL_LEAVES_RATIO * leaf_km) & (km > POINT_SHARE_OF_MAP * self._map_km)
        large |= (km > leaf_km) & (km > LARGE_SHARE_OF_MAP * self._map_km)
        # Even on a map of the world, London is Greater London and not Westminster.
        tree = self.geography.tree
        parent = tree.parent.take(leaves, mode="clip")
        locality = np.where(tree.role[parent] == "locality", tree.leaf_for[parent], NO_LEAF)
        dwarfs = (leaves >= 0) & (locality != NO_LEAF) & (km > DWARFING_RATIO * leaf_km)
        wide = np.flatnonzero(large | dwarfs)
        if len(wide):
            offsets = km[wide, None].astype(float) / KM_PER_DEGREE * _DISC
            lons = lon[wide, None] + offsets.real / np.cos(np.radians(lat[wide, None]))
            lats = lat[wide, None] + offsets.imag
            whole = self._of_samples((lons + 180) % 360 - 180, lats, TOWN_SHARE)
            leaves[wide] = np.where(large[wide] | (whole == locality[wide]), whole, leaves[wide])
        return leaves

    def _of_towns(self, towns: Indices) -> Leaves:
        places = self.gazetteer
        leaves = self.of_discs(places.lon[towns], places.lat[towns], places.radius_km[towns])
        if self.geography.kind != "file":
            # These maps have whole countries, so a town that is off one lies off a rough coast.
            for regions in places.regions[::-1]:
                lost = np.flatnonzero(leaves < 0)
                leaves[lost] = self.of_places(regions[towns[lost]].astype(np.intp))
        return leaves

    def _of_regions(self, regions: Indices) -> Leaves:
        towns = self.gazetteer.sample[regions]
        leaves = self._of_samples(
            self.gazetteer.lon[towns], self.gazetteer.lat[towns], REGION_SHARE
        )
        leaves[(leaves == ABROAD) & self.prior.touches_map[regions]] = NO_LEAF
        if self.geography.kind == "world":
            # The map draws borders as they are held, so a country's towns may lie in two.
            tree = self.geography.tree
            for row in np.flatnonzero(self.gazetteer.kind[regions] == Kind.COUNTRY).tolist():
                node = tree.index.get(str(self.gazetteer.country_code[regions[row]]))
                if node is not None and tree.leaf_for[node] != NO_LEAF:
                    leaves[row] = tree.leaf_for[node]
        return leaves

    def _of_samples(
        self, lon: NDArray[np.floating], lat: NDArray[np.floating], share: float
    ) -> Leaves:
        """For each row of points, the leaf of the smallest region that has `share` of them."""
        tree, (count, size) = self.geography.tree, lon.shape
        if not count:
            return np.zeros(0, np.int32)
        samples = self.of_points(lon.ravel(), lat.ravel())
        on_map = np.flatnonzero(samples >= 0)
        inside = np.bincount(on_map // size, minlength=count)
        needed = share * np.maximum(inside, (1 - SAMPLES_AT_SEA) * size)

        nodes = tree.lineages[:, samples[on_map]]
        pairs = (on_map // size * len(tree.regions) + nodes)[nodes >= 0]
        pairs, counts = np.unique(pairs, return_counts=True)
        row, node = np.divmod(pairs, len(tree.regions))
        fits = (counts >= needed[row]) & (tree.leaf_for[node] != NO_LEAF) & (tree.parent[node] >= 0)
        row, node = row[fits], node[fits]
        smallest = heaviest(row, -node)  # children are numbered before their parents
        leaves = np.where(inside > 0, NO_LEAF, self._outside).astype(np.int32)
        leaves[row[smallest]] = tree.leaf_for[node[smallest]]
        return leaves


@lru_cache(8)
def place_leaves(geography: "Geography") -> PlaceLeaves:
    return PlaceLeaves(geography)
