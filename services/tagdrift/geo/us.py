"""The geography `us`: county, metro area, state, division, region and country, as in the Census."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

import msgspec
import numpy as np
from numpy.typing import NDArray

from tagdrift.geo.bundle import DATA
from tagdrift.geo.geography import Geography
from tagdrift.geo.grid import US, grid
from tagdrift.geo.regions import Region, Tree, TreeFile

if TYPE_CHECKING:
    import shapely

_SIDES_AND_STRIDES = ((3, 1), (5, 2), (8, 2), (12, 3))  # of windows, in cells of `scale_km`
_KM_PER_DEGREE = np.array([87.6, 111.2])  # of longitude and latitude, at 38 degrees north
_ALSO_CITIES = ("New York", "Washington")


class UnitedStates(Geography):
    """The 3,142 counties of the 50 states and DC, in FIPS order."""

    name, kind, country = "us", "us", "US"
    night_utc_hours = 9
    scale_km = 80.0
    projection = "albers_usa"
    credit = "Places: US Census Bureau and GeoNames (CC BY 4.0)"

    def __init__(self) -> None:
        self.tree = Tree(msgspec.json.decode((DATA / "regions.json").read_bytes(), type=TreeFile))

    def leaves_at(self, lon: NDArray[np.float64], lat: NDArray[np.float64]) -> NDArray[np.int32]:
        return grid(US).leaves_at(lon, lat)

    @property
    def leaf_boxes(self) -> NDArray[np.float64]:
        return grid(US).leaf_boxes

    def topology(self) -> bytes:
        return topology().replace(b'"counties":', b'"leaves":', 1)

    def windows(self) -> Iterator[NDArray[np.intp]]:
        """Squares of a grid over the contiguous states, which overhang it to cover the coasts."""
        counties = self.tree.regions[: self.tree.exact_count]
        mainland = np.flatnonzero([county.state not in ("AK", "HI") for county in counties])
        km = self.tree.lonlat[mainland] * _KM_PER_DEGREE
        x, y = ((km - km.min(axis=0)) // self.scale_km).astype(np.intp).T
        for side, stride in _SIDES_AND_STRIDES:
            souths = np.arange(-(side // 2), y.max() + 1, stride)[:, None]
            for west in range(-(side // 2), x.max() + 1, stride):
                strip = (west <= x) & (x < west + side)
                rows = (souths <= y[strip]) & (y[strip] < souths + side)
                yield from map(mainland[strip].compress, rows)

    def phrase(self, region: Region) -> str:
        if region.level == "state" and region.name in _ALSO_CITIES:
            return f"{region.name} State"
        if region.level == "division" and region.name != "New England":
            return f"the {region.name} states"
        return f"the {region.name}" if region.level in ("region", "country") else region.name


@cache
def united_states() -> UnitedStates:
    return UnitedStates()


def tree() -> Tree:
    """The region tree of `us`."""
    return united_states().tree


def topology() -> bytes:
    """TopoJSON of `us`: `counties` by FIPS and `states` by postal code."""
    return (DATA / "counties.topo.json").read_bytes()


def outline(node: int) -> "shapely.Geometry":
    """The simplified shape of a region of `us`."""
    return united_states().outline(node)
