"""Points to counties: a raster answers most, and exact polygons answer where a border runs."""

import threading
from functools import cache, cached_property
from typing import TYPE_CHECKING

import msgspec
import numpy as np
from numpy.typing import NDArray

from tagdrift.geo.bundle import unpack
from tagdrift.geo.regions import NO_COUNTY

if TYPE_CHECKING:
    from tagdrift.geo.boundaries import Boundaries

CELLS_PER_DEGREE = 64
# The raster runs east from 180°W and north from the equator. Its outermost cells are all empty,
# so points beyond it, and NaN, can be clamped to them.
COLUMNS, ROWS = 360 * CELLS_PER_DEGREE, 72 * CELLS_PER_DEGREE
TILE_BITS = 4
TILE = 1 << TILE_BITS


class GridFile(msgspec.Struct):
    """A cell holds a county, NO_COUNTY, or the county count plus a row of `candidates`."""

    tile_at: memoryview  # uint16 [ROWS / TILE, COLUMNS / TILE]
    tiles: memoryview  # int16 [distinct tiles, TILE, TILE]
    candidates: memoryview  # int16 [rows, widest], each padded with NO_COUNTY
    on_shore: memoryview  # bool [rows]: what no candidate holds there is US water
    county_boxes: memoryview  # float64 [counties, 4]: west, south, east, north


class Grid:
    """Finds the county of a point."""

    def __init__(self) -> None:
        stored = unpack("grid", GridFile)
        self.county_boxes = np.frombuffer(stored.county_boxes, np.float64).reshape(-1, 4)
        self._tile_at = np.frombuffer(stored.tile_at, np.uint16).reshape(ROWS // TILE, -1)
        self._tiles = np.frombuffer(stored.tiles, np.int16).reshape(-1, TILE, TILE)
        # Shapely drops the GIL, and a prepared polygon builds its index on first use.
        self._polygon_lock = threading.Lock()
        self._on_shore = np.frombuffer(stored.on_shore, bool)
        candidates = np.frombuffer(stored.candidates, np.int16)
        self._candidates = candidates.reshape(len(self._on_shore), -1)

    @cached_property
    def _boundaries(self) -> "Boundaries":
        from tagdrift.geo.boundaries import Boundaries  # shapely is slow to import

        return Boundaries()

    def counties(self, lon: NDArray[np.float64], lat: NDArray[np.float64]) -> NDArray[np.int16]:
        x, y = _cell(lon + 180, COLUMNS), _cell(lat, ROWS)
        tile = self._tile_at[y >> TILE_BITS, x >> TILE_BITS]
        found: NDArray[np.int16] = self._tiles[tile, y & (TILE - 1), x & (TILE - 1)]
        county_count = len(self.county_boxes)
        rows = np.flatnonzero(found >= county_count)
        if len(rows):
            with self._polygon_lock:
                found[rows] = self._exactly(found[rows] - county_count, lon[rows], lat[rows])
        return found

    def _exactly(
        self, cells: NDArray[np.int16], lon: NDArray[np.float64], lat: NDArray[np.float64]
    ) -> NDArray[np.int16]:
        candidates = self._candidates.take(cells, axis=0)
        found = self._boundaries.containing(candidates, lon, lat)
        afloat = np.flatnonzero((found == NO_COUNTY) & self._on_shore[cells])
        if len(afloat):
            found[afloat] = self._boundaries.beside(candidates[afloat], lon[afloat], lat[afloat])
        return found


@cache
def grid() -> Grid:
    return Grid()


def _cell(degrees: NDArray[np.float64], cells: int) -> NDArray[np.intp]:
    clamped = np.fmin(np.fmax(degrees, 0), (cells - 1) / CELLS_PER_DEGREE)
    return (clamped * CELLS_PER_DEGREE).astype(np.intp)
