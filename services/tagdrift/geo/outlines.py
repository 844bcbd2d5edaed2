"""Simplified shapes of the regions, for maps."""

from functools import cache
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from tagdrift.geo.bundle import DATA
from tagdrift.geo.regions import tree

if TYPE_CHECKING:
    import shapely


def topology() -> bytes:
    """TopoJSON in lon/lat, wound for d3-geo: `counties` by FIPS and `states` by postal code."""
    return (DATA / "counties.topo.json").read_bytes()


@cache
def outline(node: int) -> "shapely.Geometry":
    """A region's simplified shape, with exterior rings anticlockwise as GeoJSON asks."""
    import shapely

    counties = _topology()["objects"]["counties"]["geometries"]
    polygons = []
    for county in (counties[index] for index in tree().counties(node)):
        for rings in [county["arcs"]] if county["type"] == "Polygon" else county["arcs"]:
            shell, *holes = map(_ring, rings)
            polygons.append(shapely.Polygon(shell, holes))
    return shapely.orient_polygons(shapely.union_all(polygons))


@cache
def _topology() -> dict[str, Any]:
    return msgspec.json.decode(topology())


def _ring(arcs: list[int]) -> Any:
    stored, steps_per_degree = _topology()["arcs"], 1 / _topology()["transform"]["scale"][0]
    lines = [
        np.cumsum(stored[arc], 0) if arc >= 0 else np.cumsum(stored[~arc], 0)[::-1] for arc in arcs
    ]
    return np.concatenate([line[1:] for line in lines]) / steps_per_degree
