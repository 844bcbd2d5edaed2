"""Shapes to TopoJSON, in which neighbours share each border, so that simplifying opens no gap."""

from itertools import pairwise
from typing import Any

import msgspec
import numpy as np
import shapely
from numpy.typing import NDArray

from tagdrift.geo.regions import Tree

Shapes = NDArray[np.object_]

_MOST_STEPS_PER_DEGREE = 1e7
_LONGEST_EDGE_DEGREES = 5  # d3-geo draws an edge as a great circle, and GeoJSON means a line


def draw_leaves(tree: Tree, shapes: Shapes) -> bytes:
    """The exact leaves, in as much detail as a map of them all can show."""
    widths = np.sqrt(shapely.area(shapes))
    tolerance = min(float(np.median(widths)) / 20, float(np.linalg.norm(widths)) / 500)
    steps_per_degree = 10.0 ** np.ceil(-np.log10(min(tolerance, widths.min() / 4) / 4))
    steps_per_degree = min(steps_per_degree, _MOST_STEPS_PER_DEGREE)
    ids = [region.id for region in tree.regions[: tree.exact_count]]
    scaled = shapely.transform(shapes, lambda lonlat: lonlat * steps_per_degree)
    layers = {"leaves": (ids, scaled)}
    return to_topojson(layers, float(steps_per_degree), tolerance * steps_per_degree)


def to_topojson(
    layers: dict[str, tuple[list[str], Shapes]], steps_per_degree: float, tolerance: float = 0
) -> bytes:
    """Each layer is ids and their shapes, in steps. Detail under `tolerance` steps is dropped."""
    shapes = np.concatenate([shapes for _, shapes in layers.values()])
    polygons, owner = _visible_polygons(shapes, tolerance)
    # d3-geo takes the inside of a ring to be on its right.
    clockwise = shapely.orient_polygons(polygons, exterior_cw=True)
    rings, polygon_of = shapely.get_rings(clockwise, return_index=True)
    arcs, arcs_of_ring = _cut_into_arcs(rings)
    arcs = _simplified(arcs, arcs_of_ring, tolerance) if tolerance else arcs

    by_polygon: list[list[list[int]]] = [[] for _ in polygons]
    for polygon, ring in zip(polygon_of.tolist(), arcs_of_ring, strict=True):
        by_polygon[polygon].append(ring)
    by_shape: list[list[Any]] = [[] for _ in shapes]
    for shape, polygon_arcs in zip(owner.tolist(), by_polygon, strict=True):
        by_shape[shape].append(polygon_arcs)
    parts = iter(by_shape)
    objects = {
        name: {"type": "GeometryCollection", "geometries": [_geometry(i, next(parts)) for i in ids]}
        for name, (ids, _) in layers.items()
    }
    return msgspec.json.encode(
        {
            "type": "Topology",
            "transform": {"scale": [1 / steps_per_degree] * 2, "translate": [0, 0]},
            "objects": objects,
            "arcs": _as_steps(shapely.segmentize(arcs, _LONGEST_EDGE_DEGREES * steps_per_degree)),
        }
    )


def _geometry(id: str, polygons: list[Any]) -> dict[str, Any]:
    if len(polygons) == 1:
        return {"type": "Polygon", "id": id, "arcs": polygons[0]}
    return {"type": "MultiPolygon", "id": id, "arcs": polygons}


def _visible_polygons(shapes: Shapes, tolerance: float) -> tuple[Shapes, NDArray[np.intp]]:
    """Valid polygons on whole steps, and whose each is. Islets go, unless they are the largest."""
    parts, owner = shapely.get_parts(shapes, return_index=True)
    parts = shapely.transform(parts, np.round)
    broken = ~shapely.is_valid(parts)
    parts[broken] = shapely.set_precision(
        shapely.make_valid(parts[broken], method="structure", keep_collapsed=False), 1
    )
    parts, part = shapely.get_parts(shapely.remove_repeated_points(parts), return_index=True)
    owner, area, largest = owner[part], shapely.area(parts), np.zeros(len(shapes))
    np.maximum.at(largest, owner, area)
    kept = (area > 0) & (area >= np.minimum(largest[owner], 2 * tolerance**2))
    return parts[kept], owner[kept]


def _cut_into_arcs(rings: Shapes) -> tuple[Shapes, list[list[int]]]:
    """The distinct stretches between junctions, and each ring's: ~n is arc n walked backwards."""
    xy, ring_of = shapely.get_coordinates(rings, return_index=True)
    corners, vertices = np.unique(xy.view(complex).ravel(), return_inverse=True)
    edges = np.sort([vertices[:-1], vertices[1:]], axis=0)[:, ring_of[:-1] == ring_of[1:]]
    distinct_edges = np.unique(edges[0] * len(corners) + edges[1])
    is_junction = np.bincount(np.concatenate(np.divmod(distinct_edges, len(corners)))) > 2

    arcs: list[list[int]] = []
    arc_starting: dict[tuple[int, int], int] = {}
    arcs_of_ring = []
    path, junction = vertices.tolist(), is_junction[vertices].tolist()
    for start, stop in pairwise([0, *np.bincount(ring_of).cumsum().tolist()]):
        ring = path[start : stop - 1]
        cuts = [at for at in range(len(ring)) if junction[start + at]] or [ring.index(min(ring))]
        twice, used = ring * 2, []
        for first, last in pairwise([*cuts, cuts[0] + len(ring)]):
            arc = twice[first : last + 1]
            if (arc[0], arc[1]) not in arc_starting:
                arc_starting[arc[0], arc[1]], arc_starting[arc[-1], arc[-2]] = len(arcs), ~len(arcs)
                arcs.append(arc)
            used.append(arc_starting[arc[0], arc[1]])
        arcs_of_ring.append(used)
    points = corners[np.concatenate(arcs)].view(float).reshape(-1, 2)
    arc_of = np.repeat(np.arange(len(arcs)), [len(arc) for arc in arcs])
    return shapely.linestrings(points, indices=arc_of), arcs_of_ring


def _simplified(arcs: Shapes, arcs_of_ring: list[list[int]], tolerance: float) -> Shapes:
    """Arcs with fewer points. Those of a ring that would collapse or turn over keep more."""
    uses = np.concatenate(arcs_of_ring)
    ring_of = np.repeat(np.arange(len(arcs_of_ring)), [len(ring) for ring in arcs_of_ring])
    arc_of, direction = np.maximum(uses, ~uses), np.where(uses < 0, -1, 1)

    def signed_areas(lines: Shapes) -> NDArray[Any]:
        xy, line = shapely.get_coordinates(lines, return_index=True)
        x, y = xy.T
        trapezoids = np.diff(x) * (y[1:] + y[:-1]) * (np.diff(line) == 0)
        return np.bincount(ring_of, np.bincount(line[1:], trapezoids)[arc_of] * direction)

    true_areas, tolerances = signed_areas(arcs), np.full(len(arcs), tolerance)
    simple = shapely.simplify(arcs, tolerances, preserve_topology=False)
    while True:
        spoilt = np.abs(signed_areas(simple) - true_areas) > np.abs(true_areas) / 3
        again = np.unique(arc_of[spoilt[ring_of] & (tolerances[arc_of] > 0)])
        if not len(again):
            return simple
        tolerances[again] //= 2
        simple[again] = shapely.simplify(arcs[again], tolerances[again], preserve_topology=False)


def _as_steps(arcs: Shapes) -> list[list[list[int]]]:
    """Each arc as its first point, then each point less the one before."""
    xy, arc_of = shapely.get_coordinates(arcs, return_index=True)
    points, starts = xy.round().astype(np.int64), np.flatnonzero(np.diff(arc_of, prepend=-1))
    steps = np.diff(points, axis=0, prepend=0)
    steps[starts] = points[starts]
    listed = steps.tolist()
    return [listed[start:stop] for start, stop in pairwise([*starts.tolist(), len(listed)])]
