"""Simplified counties and states as TopoJSON, in which neighbours share each border."""

from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from scripts.build_geography.sources import County

TOLERANCE_DEGREES = 0.03
STEPS_PER_DEGREE = 1000
SMALLEST_ISLAND_SQUARE_DEGREES = 0.003

Vertex = tuple[int, ...]


def build_topology(counties: list[County]) -> dict[str, Any]:
    shapes = _simplified(np.array([county.shape for county in counties]))
    lines = shapely.line_merge(shapely.union_all(shapely.boundary(shapes)))
    arcs = sorted(_vertices(line) for line in shapely.get_parts(lines))
    arc_starting: dict[tuple[Vertex, Vertex], int] = {}
    for index, arc in enumerate(arcs):
        arc_starting[arc[0], arc[1]], arc_starting[arc[-1], arc[-2]] = index, ~index

    def geometry(identifier: str, shape: shapely.Geometry) -> dict[str, Any]:
        # d3-geo takes the inside of a ring to be on its right.
        clockwise = shapely.get_parts(shapely.orient_polygons(shape, exterior_cw=True))
        polygons = [
            [
                [arc_starting[step] for step in pairwise(_vertices(ring)) if step in arc_starting]
                for ring in shapely.get_rings(polygon)
            ]
            for polygon in clockwise
        ]
        if len(polygons) == 1:
            return {"type": "Polygon", "id": identifier, "arcs": polygons[0]}
        return {"type": "MultiPolygon", "id": identifier, "arcs": polygons}

    state_of = np.array([county.state for county in counties])
    layers = {
        "counties": [
            geometry(county.fips, shape) for county, shape in zip(counties, shapes, strict=True)
        ],
        "states": [
            geometry(state, shapely.coverage_union_all(shapes[state_of == state]))
            for state in np.unique(state_of).tolist()
        ],
    }
    return {
        "type": "Topology",
        "transform": {"scale": [1 / STEPS_PER_DEGREE] * 2, "translate": [0, 0]},
        "objects": {
            name: {"type": "GeometryCollection", "geometries": geometries}
            for name, geometries in layers.items()
        },
        "arcs": [np.diff(arc, axis=0, prepend=0).tolist() for arc in arcs],
    }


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


def _vertices(line: shapely.Geometry) -> list[Vertex]:
    return [tuple(vertex) for vertex in shapely.get_coordinates(line).astype(int).tolist()]
