"""The packed county polygons, and the raster that spares most points a test against them."""

from collections import defaultdict

import numpy as np
import shapely
from numpy.typing import NDArray

from tagdrift.geo.boundaries import PIER_KM, STEPS_PER_DEGREE, BoundariesFile
from tagdrift.geo.grid import CELLS_PER_DEGREE, COLUMNS, ROWS, TILE, GridFile
from tagdrift.geo.regions import KM_PER_DEGREE, NO_COUNTY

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


def build_boundaries(shapes: Shapes) -> BoundariesFile:
    _, lonlat, (rings, polygons, counties) = shapely.to_ragged_array(shapes)
    vertices = (lonlat * STEPS_PER_DEGREE).round().astype("<i4")
    steps = np.diff(vertices, axis=0, prepend=vertices[:1])
    firsts = rings[polygons[counties[:-1]]]
    steps[firsts] = vertices[firsts]
    planes = ((steps << 1) ^ (steps >> 31)).view(np.uint8).reshape(-1, 4).T
    by_county, by_polygon, by_ring = (
        offsets.astype("<i4").tobytes() for offsets in (counties, polygons, rings)
    )
    return BoundariesFile(by_county, by_polygon, by_ring, _raw(planes))


def build_grid(shapes: Shapes) -> GridFile:
    raster = _county_at_cell_centres(shapes)
    land = shapely.coverage_union_all(shapes)
    shore = _cells_near(land.boundary, PIER_KM)
    shore = shore[(raster[shore] == NO_COUNTY) | np.isin(shore, _cells_near(land.boundary))]
    shore = np.setdiff1d(shore, _cells_near(_borders(land), BORDER_KM))
    is_shore = np.zeros(len(raster), bool)
    is_shore[shore] = True

    candidates_at: dict[int, list[int]] = defaultdict(list)
    for county, edge in enumerate(shapely.boundary(shapes)):
        near = _cells_near(edge, PIER_KM)
        for cell in np.union1d(_cells_near(edge), near[is_shore[near]]).tolist():
            candidates_at[cell].append(county)
    rows: dict[tuple[bool, tuple[int, ...]], int] = {}
    for cell, counties in sorted(candidates_at.items()):
        # The county at the cell's centre is the likeliest, so it is tested first.
        likeliest = [] if raster[cell] == NO_COUNTY else [int(raster[cell])]
        row = bool(is_shore[cell]), tuple(dict.fromkeys(likeliest + counties))
        raster[cell] = len(shapes) + rows.setdefault(row, len(rows))
    candidates = np.full((len(rows), max(len(row) for _, row in rows)), NO_COUNTY, np.int16)
    for padded, (_, listed) in zip(candidates, rows, strict=True):
        padded[: len(listed)] = listed

    tiles: dict[bytes, int] = {}
    squares = raster.reshape(ROWS // TILE, TILE, -1, TILE).swapaxes(1, 2).reshape(-1, TILE * TILE)
    tile_at = [tiles.setdefault(square.tobytes(), len(tiles)) for square in squares]
    return GridFile(
        _raw(np.array(tile_at, np.uint16)),
        memoryview(b"".join(tiles)),
        _raw(candidates),
        _raw(np.array([on_shore for on_shore, _ in rows])),
        _raw(shapely.bounds(shapes)),
    )


def _raw(array: NDArray[np.generic]) -> memoryview:
    return memoryview(array.tobytes())


def _cell(lonlat: NDArray[np.float64]) -> NDArray[np.intp]:
    return ((lonlat + np.array([180, 0])) * CELLS_PER_DEGREE).astype(np.intp)


def _county_at_cell_centres(shapes: Shapes) -> NDArray[np.int16]:
    raster = np.full((ROWS, COLUMNS), NO_COUNTY, np.int16)
    for part, county in zip(*shapely.get_parts(shapes, return_index=True), strict=True):
        (west, south), (east, north) = _cell(np.reshape(part.bounds, (2, 2)))
        y, x = np.mgrid[south : north + 1, west : east + 1]
        lon, lat = (x + 0.5) / CELLS_PER_DEGREE - 180, (y + 0.5) / CELLS_PER_DEGREE
        inside = shapely.intersects_xy(part, lon, lat)
        raster[y[inside], x[inside]] = county
    return raster.ravel()


def _cells_near(lines: shapely.Geometry, km: float = ROUNDING_KM) -> NDArray[np.intp]:
    """Every cell within `km` of the lines, and a few that are slightly further."""
    short = shapely.get_parts(shapely.segmentize(lines, 0.25 / CELLS_PER_DEGREE))
    lonlat, line = shapely.get_coordinates(short, return_index=True)
    joined = line[1:] == line[:-1]
    start, end = lonlat[:-1][joined], lonlat[1:][joined]
    reach = km / KM_PER_DEGREE / np.cos(np.radians(start[:, 1:] * [1, 0]))
    low, high = _cell(np.minimum(start, end) - reach), _cell(np.maximum(start, end) + reach)
    columns, rows = (high - low).max(0) + 1
    cells = [
        np.minimum(low + step, high) @ np.array([1, COLUMNS]) for step in np.ndindex(columns, rows)
    ]
    return np.unique(cells)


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
