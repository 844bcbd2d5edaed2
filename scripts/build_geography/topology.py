"""The simplified maps of `us` and `world`."""

import numpy as np
import shapely
from numpy.typing import NDArray

from scripts.build_geography.provinces import Province
from scripts.build_geography.sources import County
from tagdrift.geo.topojson import to_topojson

TOLERANCE_DEGREES = 0.03
STEPS_PER_DEGREE = 1000
SMALLEST_ISLAND_SQUARE_DEGREES = 0.003
WORLD_TOLERANCE_DEGREES = 0.12


def build_topology(counties: list[County]) -> bytes:
    shapes = _simplified(np.array([county.shape for county in counties]))
    state_of = np.array([county.state for county in counties])
    states = np.unique(state_of).tolist()
    united = np.array([shapely.coverage_union_all(shapes[state_of == state]) for state in states])
    layers = {"counties": ([c.fips for c in counties], shapes), "states": (states, united)}
    return to_topojson(layers, STEPS_PER_DEGREE)


def build_world_topology(provinces: list[Province]) -> bytes:
    shapes = shapely.transform([p.shape for p in provinces], lambda xy: xy * STEPS_PER_DEGREE)
    layers = {"leaves": ([province.id for province in provinces], shapes)}
    return to_topojson(layers, STEPS_PER_DEGREE, WORLD_TOLERANCE_DEGREES * STEPS_PER_DEGREE)


def _simplified(shapes: NDArray[np.object_]) -> NDArray[np.object_]:
    """The counties without their islets, on whole steps, still fitting together exactly."""
    land = shapely.get_parts(shapely.coverage_union_all(shapes))
    islets = shapely.multipolygons(land[shapely.area(land) < SMALLEST_ISLAND_SQUARE_DEGREES])
    shapely.prepare(islets)
    parts, county = shapely.get_parts(shapes, return_index=True)
    kept = ~shapely.intersects(islets, shapely.point_on_surface(parts))
    kept |= ~np.isin(county, county[kept])
    mainlands = shapely.multipolygons(parts[kept], indices=county[kept])
    simple = shapely.coverage_simplify(mainlands, TOLERANCE_DEGREES)
    scaled = shapely.transform(simple, lambda lonlat: lonlat * STEPS_PER_DEGREE)
    # Back in floating point, later unions cannot move a vertex again.
    snapped: NDArray[np.object_] = shapely.set_precision(shapely.set_precision(scaled, 1), 0)
    # Rounding can close the mouth of a narrow spike, and leave the spike in no county.
    for part in shapely.get_parts(shapely.coverage_union_all(snapped)):
        for hole in map(shapely.Polygon, part.interiors):
            owner = shapely.area(shapely.intersection(scaled, hole)).argmax()
            if scaled[owner].intersects(hole.point_on_surface()):
                snapped[owner] = snapped[owner].union(hole)
    if not shapely.coverage_is_valid(snapped) or shapely.is_empty(snapped).any():
        raise ValueError("rounding broke the map: raise STEPS_PER_DEGREE")
    return snapped
