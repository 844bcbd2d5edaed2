"""Locates the places that posts were tagged with, from each one's name and box."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo.places.gazetteer import NOWHERE, Flags, Indices, Kind, gazetteer
from tagdrift.geo.places.leaves import PlaceLeaves
from tagdrift.geo.places.texts import Located
from tagdrift.geo.regions import KM_PER_DEGREE, NO_LEAF

if TYPE_CHECKING:
    from tagdrift.posts import Places

# The longer side of a place's box. Up to a venue's size its centre is exact, whatever its name.
VENUE_KM = 2
# Above this it may be a state: Rhode Island is 100 km, Houston 85 km and Juneau 140 km.
SMALLEST_STATE_KM = 50
LARGEST_CITY_KM = 150
NAME_MARGIN_DEGREES = 0.1  # a named town may lie this far outside its box
SAME_BOX_SHARE = 0.6  # of the two boxes' union, which their overlap must fill


class Boxes:
    """[n, 4] west, south, east, north. One that is NaN has no size and holds nothing."""

    def __init__(self, boxes: NDArray[np.floating]) -> None:
        west, south, east, north = boxes.T
        self._width, self._height = (east - west) % 360, abs(north - south)
        self.lon, self.lat = (west + self._width / 2 + 180) % 360 - 180, (south + north) / 2
        sides = self._width * np.cos(np.radians(self.lat)), self._height
        self.km = np.maximum(*sides) * KM_PER_DEGREE
        self.radius_km = (sides[0] + sides[1]) / 4 * KM_PER_DEGREE

    def hold(self, lon: NDArray[np.floating], lat: NDArray[np.floating]) -> Flags:
        east = abs((lon - self.lon + 180) % 360 - 180) - self._width / 2
        return np.maximum(east, abs(lat - self.lat) - self._height / 2) <= NAME_MARGIN_DEGREES


def locate_tagged(leaves: PlaceLeaves, places: "Places", named: Located) -> Located:
    """Each one's leaf, and as its place the region that it is, or NOWHERE if it is smaller."""
    known, boxes = leaves.gazetteer, Boxes(places.box)
    has_box, names_region = np.isfinite(boxes.km), known.is_region(named.place)
    # A name beats the centre of its box, which may be at sea or over a county line.
    in_box = boxes.hold(known.lon[named.place], known.lat[named.place]) & (boxes.km > VENUE_KM)
    by_name = (named.place != NOWHERE) & (in_box | ~has_box)
    names_town = by_name & ~names_region

    region = np.where(by_name & names_region, named.place, NOWHERE)
    may_be_region = places.coarse | ((boxes.km > SMALLEST_STATE_KM) & ~names_town)
    rows = np.flatnonzero(has_box & (region == NOWHERE) & may_be_region)
    region[rows] = [_region_with_box(*box) for box in places.box[rows].tolist()]
    region[~places.coarse & (boxes.km <= SMALLEST_STATE_KM)] = NOWHERE
    large = np.where(has_box, boxes.km > LARGEST_CITY_KM, places.coarse) & (region == NOWHERE)
    region[large] = _regions_of(named.place[large])  # "New York" as a state's name

    leaf = np.where(names_town & ~large, named.leaf, np.int32(NO_LEAF))
    rows = np.flatnonzero(has_box & ~large & ~names_town & (region == NOWHERE))
    radius_km = np.where(boxes.km > VENUE_KM, boxes.radius_km, 0)
    leaf[rows] = leaves.of_discs(boxes.lon[rows], boxes.lat[rows], radius_km[rows])
    return Located(region, np.where(region == NOWHERE, leaf, leaves.of_places(region)))


def _regions_of(places: Indices) -> Indices:
    """Regions as they are, and for a town its state."""
    return np.where(gazetteer().is_region(places), places, gazetteer().regions[Kind.STATE, places])


@lru_cache(10_000)
def _region_with_box(west: float, south: float, east: float, north: float) -> int:
    boxes = gazetteer().box
    low, high = boxes[:, :2], boxes[:, 2:]
    overlap = (np.minimum(high, (east, north)) - np.maximum(low, (west, south))).clip(0).prod(1)
    union = (high - low).prod(1) + abs((east - west) * (north - south)) - overlap
    best = int(np.argmax(overlap / np.maximum(union, 1e-9)))
    return best if overlap[best] > SAME_BOX_SHARE * union[best] else NOWHERE
