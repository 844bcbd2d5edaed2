"""The packed polygons, and the raster that spares most points a test against them."""

from collections import defaultdict

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.spatial import KDTree

from tagdrift.geo.boundaries import BoundariesFile
from tagdrift.geo.grid import TILE, US, WORLD, GridFile, Raster
from tagdrift.geo.regions import EARTH_RADIUS_KM, KM_PER_DEGREE, NO_LEAF, unit_vectors

Shapes = NDArray[np.object_]

# Where the outline of the US is a border and not a shore: the two ends of each stretch.
BORDERS = {
    "Mexico": ((-117.124, 32.534), (-97.146, 25.956)),
    "Alaska": ((-141.003, 69.646), (-130.6, 54.78)),
    "Point Roberts": ((-123.09, 49.002), (-123.035, 49.002)),
    "Pacific to Lake Superior": ((-122.757, 49.002), (-89.49, 48.014)),
    "St. Marys River": ((-84.62, 46.44), (-83.9, 45.99)),
    "St. Clair River": ((-82.42, 43.01), (-82.63, 42.56)),
    "Detroit River": ((-82.92, 42.36), (-83.19, 42.04)),
    "Niagara River": ((-78.9, 42.89), (-79.06, 43.263)),
    "St. Lawrence to the Atlantic": ((-76.36, 44.11), (-66.95, 44.815)),
}
# Wide enough to take in the islands of the border rivers.
BORDER_KM = 3.0
ROUNDING_KM = 0.001
FARTHEST_LATITUDE = 72  # nearer the poles, a distance spans ever more cells, and nobody posts


def build_boundaries(raster: Raster, shapes: Shapes) -> BoundariesFile:
    _, lonlat, (rings, polygons, leaves) = shapely.to_ragged_array(shapes)
    vertices = (lonlat * raster.steps_per_degree).round().astype("<i4")
    steps = np.diff(vertices, axis=0, prepend=vertices[:1])
    firsts = rings[polygons[leaves[:-1]]]
    steps[firsts] = vertices[firsts]
    planes = ((steps << 1) ^ (steps >> 31)).view(np.uint8).reshape(-1, 4).T
    by_leaf, by_polygon, by_ring = (
        offsets.astype("<i4").tobytes() for offsets in (leaves, polygons, rings)
    )
    return BoundariesFile(by_leaf, by_polygon, by_ring, _raw(planes))


def build_us_grid(shapes: Shapes) -> GridFile:
    cells = _leaf_at_cell_centres(US, shapes)
    land = shapely.coverage_union_all(shapes)
    shore = _cells_near(US, land.boundary, US.shore_km)
    shore = shore[(cells[shore] == NO_LEAF) | np.isin(shore, _cells_near(US, land.boundary))]
    shore = np.setdiff1d(shore, _cells_near(US, _borders(land), BORDER_KM))
    is_shore = np.zeros(len(cells), bool)
    is_shore[shore] = True

    candidates_at: dict[int, list[int]] = defaultdict(list)
    for county, edge in enumerate(shapely.boundary(shapes)):
        near = _cells_near(US, edge, US.shore_km)
        for cell in np.union1d(_cells_near(US, edge), near[is_shore[near]]).tolist():
            candidates_at[cell].append(county)
    return _packed(US, shapes, cells, candidates_at, is_shore)


def build_world_grid(shapes: Shapes) -> GridFile:
    """All that no province holds is water, so a cell with one province near needs no test."""
    cells = _leaf_at_cell_centres(WORLD, shapes)
    candidates_at: dict[int, list[int]] = defaultdict(list)
    edges = shapely.boundary(shapes)
    for leaf, edge in enumerate(edges):
        for cell in _cells_near(WORLD, edge).tolist():
            candidates_at[cell].append(leaf)
    _fill_inshore_water(cells, shapes)
    for cell, leaves in list(candidates_at.items()):
        if len(leaves) == 1 and cells[cell] in (NO_LEAF, leaves[0]):
            cells[cell] = candidates_at.pop(cell)[0]
    return _packed(WORLD, shapes, cells, candidates_at, np.ones(len(cells), bool))


def _fill_inshore_water(cells: NDArray[np.int32], shapes: Shapes) -> None:
    """Give each cell of water near a shore to the province with the nearest vertex."""
    dense = shapely.segmentize(shapes, 0.5 / WORLD.cells_per_degree)
    vertices, leaf_of = shapely.get_coordinates(dense, return_index=True)
    near = np.zeros(len(cells), bool)
    for edge in shapely.boundary(shapes):
        near[_cells_near(WORLD, edge, WORLD.shore_km)] = True
    water = np.flatnonzero(near & (cells == NO_LEAF))
    y, x = np.divmod(water, WORLD.shape[1])
    centres = unit_vectors(np.stack(_centres(WORLD, x, y), 1))
    chord, vertex = KDTree(unit_vectors(vertices)).query(centres)
    inshore = chord * EARTH_RADIUS_KM <= WORLD.shore_km
    cells[water[inshore]] = leaf_of[vertex[inshore]]


def _packed(
    raster: Raster,
    shapes: Shapes,
    cells: NDArray[np.int32],
    candidates_at: dict[int, list[int]],
    is_shore: NDArray[np.bool_],
) -> GridFile:
    rows: dict[tuple[bool, tuple[int, ...]], int] = {}
    for cell, leaves in sorted(candidates_at.items()):
        # The leaf at the cell's centre is the likeliest, so it is tested first.
        likeliest = [] if cells[cell] == NO_LEAF else [int(cells[cell])]
        row = bool(is_shore[cell]), tuple(dict.fromkeys(likeliest + leaves))
        cells[cell] = len(shapes) + rows.setdefault(row, len(rows))
    candidates = np.full((len(rows), max(len(row) for _, row in rows)), NO_LEAF, np.int16)
    for padded, (_, listed) in zip(candidates, rows, strict=True):
        padded[: len(listed)] = listed

    tiles: dict[bytes, int] = {}
    if len(shapes) + len(rows) > np.iinfo(np.uint16).max:
        raise ValueError("the raster has too many kinds of cell")
    stored = cells.astype(np.uint16) + 1
    squares = stored.reshape(raster.shape[0] // TILE, TILE, -1, TILE).swapaxes(1, 2)
    tile_at = [tiles.setdefault(square.tobytes(), len(tiles)) for row in squares for square in row]
    return GridFile(
        _raw(np.array(tile_at, np.uint16)),
        memoryview(b"".join(tiles)),
        _raw(candidates),
        _raw(np.array([on_shore for on_shore, _ in rows])),
        _raw(shapely.bounds(shapes)),
    )


def _raw(array: NDArray[np.generic]) -> memoryview:
    return memoryview(array.tobytes())


def _cell(raster: Raster, lonlat: NDArray[np.float64]) -> NDArray[np.intp]:
    cell = ((lonlat + np.array([180, -raster.south])) * raster.cells_per_degree).astype(np.intp)
    return cell.clip(0, np.array(raster.shape[::-1]) - 1)


def _centres(
    raster: Raster, x: NDArray[np.intp], y: NDArray[np.intp]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    size = 1 / raster.cells_per_degree
    return (x + 0.5) * size - 180, (y + 0.5) * size + raster.south


def _leaf_at_cell_centres(raster: Raster, shapes: Shapes) -> NDArray[np.int32]:
    cells = np.full(raster.shape, NO_LEAF, np.int32)
    for part, leaf in zip(*shapely.get_parts(shapes, return_index=True), strict=True):
        (west, south), (east, north) = _cell(raster, np.reshape(part.bounds, (2, 2)))
        y, x = np.mgrid[south : north + 1, west : east + 1]
        inside = shapely.intersects_xy(part, *_centres(raster, x, y))
        cells[y[inside], x[inside]] = leaf
    return cells.ravel()


def _cells_near(
    raster: Raster, lines: shapely.Geometry, km: float = ROUNDING_KM
) -> NDArray[np.intp]:
    """Every cell within `km` of the lines, and a few that are slightly further."""
    short = shapely.get_parts(shapely.segmentize(lines, 0.25 / raster.cells_per_degree))
    lonlat, line = shapely.get_coordinates(short, return_index=True)
    joined = line[1:] == line[:-1]
    start, end = lonlat[:-1][joined], lonlat[1:][joined]
    latitudes = start[:, 1:].clip(-FARTHEST_LATITUDE, FARTHEST_LATITUDE)
    reach = km / KM_PER_DEGREE / np.cos(np.radians(latitudes * [1, 0]))
    low = _cell(raster, np.minimum(start, end) - reach)
    high = _cell(raster, np.maximum(start, end) + reach)
    # Neighbouring stretches of a line mostly reach the same cells.
    new = np.diff([low, high], axis=1, prepend=-1).any(axis=(0, 2))
    low, high = low[new], high[new]
    columns, rows = (high - low).max(0) + 1
    to_number = np.array([1, raster.shape[1]])
    return np.unique(
        [np.minimum(low + step, high) @ to_number for step in np.ndindex(columns, rows)]
    )


def _borders(land: shapely.Geometry) -> shapely.Geometry:
    rings = shapely.get_exterior_ring(shapely.get_parts(land))
    stretches = []
    for ends in BORDERS.values():
        # Both ends must be near the ring, or an island beside one of them would be taken for it.
        ring = rings[shapely.distance(rings[:, None], shapely.points(ends)).sum(1).argmin()]
        lonlat = shapely.get_coordinates(ring)
        first, last = sorted(np.hypot(*(lonlat - end).T).argmin() for end in ends)
        ways = lonlat[first : last + 1], np.concatenate([lonlat[last:], lonlat[: first + 1]])
        stretches.append(min(map(shapely.LineString, ways), key=shapely.length))
    return shapely.MultiLineString(stretches)
