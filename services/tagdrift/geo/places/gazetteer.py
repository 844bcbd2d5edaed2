"""The world's places and their names, as columns that are mapped from disk and not loaded."""

from dataclasses import dataclass, fields
from enum import IntEnum
from functools import cache

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo.bundle import DATA
from tagdrift.geo.regions import KM_PER_DEGREE

Indices = NDArray[np.intp]
AnyIndices = NDArray[np.integer]
Flags = NDArray[np.bool_]

NOWHERE = 0  # the first place
UNKNOWN = 0  # the first reading


class Kind(IntEnum):
    """What a place is, from the largest to the smallest. Those before TOWN are regions."""

    COUNTRY = 0
    STATE = 1  # Texas, Lombardy, England
    GROUP = 2  # of provinces: the West Midlands
    PROVINCE = 3  # within a state: Como, Kent
    TOWN = 4  # or a neighbourhood, or a US county
    ZIP = 5


class Role(IntEnum):
    """What a phrase does in a text."""

    NAME = 0  # or an unknown word
    WORD = 1  # a name that is more often an everyday word: "Paradise"
    CODE = 2  # letters that mean a region only where no word is expected: "me", "de"
    ZIP = 3
    BEFORE = 4  # says when the author was at the next place: "from", "now in"
    BESIDE = 5  # the same, but may also follow its place: "Houston born"
    END = 6
    FILLER = 7  # may stand beside a name without changing it: "downtown", "area", a number
    COMMA = 8
    BREAK = 9  # what follows is another place: "/", an emoji


class Standing(IntEnum):
    """How much a name needs around it to mean one place."""

    QUALIFIED = 0  # a place that holds it, as in "Paradise, CA"
    ALONE = 1  # no unknown word beside it: "Charlotte"
    ANYWHERE = 2  # nothing: "Chicago"


@dataclass(frozen=True)
class Gazetteer:
    """Each column is a file of data/gazetteer/."""

    # By place; regions come first.
    kind: NDArray[np.uint8]
    lon: NDArray[np.float32]
    lat: NDArray[np.float32]
    radius_km: NDArray[np.float16]
    population: NDArray[np.float32]
    regions: NDArray[np.uint16]  # [kinds of region, places]: those that hold it, itself included

    # By region.
    country_code: NDArray[np.str_]
    box: NDArray[np.float32]  # west, south, east, north
    sample: NDArray[np.uint32]  # [regions, n]: towns that stand for where its people are

    # By reading, which is one meaning of one name. A name's readings lie together.
    key: NDArray[np.uint64]  # of the name, ascending
    place: NDArray[np.uint32]
    fit: NDArray[np.float16]  # the share of the place's people who might write this name
    standing: NDArray[np.uint8]
    official: Flags  # no nickname or misspelling
    # At a name's first reading.
    readings: NDArray[np.uint16]
    qualifiers: NDArray[np.uint8]  # its first readings are regions and cities, which hold others
    best_standing: NDArray[np.uint8]
    role: NDArray[np.uint8]
    recency: NDArray[np.int8]  # above zero for where the author is, below for where they were

    # By code point. They are stored so that keys do not depend on Python's version of Unicode.
    letter: NDArray[np.uint32]
    letter_class: NDArray[np.uint8]

    # The points that geocoders give for regions, by ascending latitude.
    centre_lon: NDArray[np.float64]
    centre_lat: NDArray[np.float64]
    centre_of: NDArray[np.uint16]

    def holds(self, outer: AnyIndices, inner: AnyIndices) -> Flags:
        """Whether each outer place is a region with the inner one in it, or is that one."""
        kind = np.minimum(self.kind[outer], Kind.PROVINCE)
        return (self.regions[kind, inner] == outer) & (outer != NOWHERE)

    def country(self, places: AnyIndices) -> Indices:
        return self.regions[Kind.COUNTRY].take(places).astype(np.intp)

    def is_region(self, places: AnyIndices) -> Flags:
        return (places != NOWHERE) & (places < len(self.box))

    def km_between(self, a: AnyIndices, b: AnyIndices) -> NDArray[np.floating]:
        return nearby_km(self.lon[a], self.lat[a], self.lon[b], self.lat[b])


def nearby_km(
    lon: NDArray[np.floating],
    lat: NDArray[np.floating],
    other_lon: NDArray[np.floating],
    other_lat: NDArray[np.floating],
) -> NDArray[np.floating]:
    """Distances on a flat map, which is accurate enough to tell whether points are near."""
    east = abs(lon - other_lon)
    east = np.minimum(east, 360 - east) * np.cos(np.radians(lat))
    return np.sqrt(east**2 + (lat - other_lat) ** 2) * float(KM_PER_DEGREE)


@cache
def gazetteer() -> Gazetteer:
    files = (DATA / "gazetteer" / f"{column.name}.npy" for column in fields(Gazetteer))
    return Gazetteer(*(np.asarray(np.load(file, mmap_mode="r")) for file in files))
