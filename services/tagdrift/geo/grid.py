"""Points to leaves: a raster answers most, and exact polygons answer where a border runs."""

import threading
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from tagdrift.geo.bundle import unpack
from tagdrift.geo.regions import NO_LEAF

if TYPE_CHECKING:
    from tagdrift.geo.boundaries import Boundaries

TILE_BITS = 4
TILE = 1 << TILE_BITS


class Raster(NamedTuple):
    """The extent of a bundled raster. It runs east from 180°W, and north from `south`."""

    prefix: str  # of its files' names
    cells_per_degree: int
    south: int
    north: int
    steps_per_degree: int  # of the polygons' vertices
    shore_km: float  # a point this far out in the water still counts for the nearest leaf

    @property
    def shape(self) -> tuple[int, int]:
        return (self.north - self.south) * self.cells_per_degree, 360 * self.cells_per_degree


# The Census shoreline leaves piers and marinas up to about 620 m out in the water.
US = Raster("", 64, 0, 72, 1_000_000, 1.0)
# Natural Earth's is far rougher, and lacks much reclaimed land.
WORLD = Raster("world-", 32, -90, 90, 1_000, 10.0)


class GridFile(msgspec.Struct):
    """Less one, a cell holds a leaf, NO_LEAF, or the leaf count plus a row of `candidates`."""

    tile_at: memoryview  # uint16 [rows / TILE, columns / TILE]
    tiles: memoryview  # uint16 [distinct tiles, TILE, TILE]
    candidates: memoryview  # int16 [rows, widest], each padded with NO_LEAF
    on_shore: memoryview  # bool [rows]: what no candidate holds there is water
    leaf_boxes: memoryview  # float64 [leaves, 4]: west, south, east, north


class Grid:
    """Finds the leaf of a point."""

    def __init__(self, raster: Raster) -> None:
        self._raster = raster
        stored = unpack(f"{raster.prefix}grid", GridFile)
        self.leaf_boxes = np.frombuffer(stored.leaf_boxes, np.float64).reshape(-1, 4)
        self._tile_at = np.frombuffer(stored.tile_at, np.uint16).reshape(
            raster.shape[0] // TILE, -1
        )
        self._tiles = np.frombuffer(stored.tiles, np.uint16).reshape(-1, TILE, TILE)
        # Shapely drops the GIL, and a prepared polygon builds its index on first use.
        self._polygon_lock = threading.Lock()
        self._on_shore = np.frombuffer(stored.on_shore, bool)
        candidates = np.frombuffer(stored.candidates, np.int16)
        self._candidates = candidates.reshape(len(self._on_shore), -1)

    @cached_property
    def boundaries(self) -> "Boundaries":
        from tagdrift.geo.boundaries import Boundaries  # shapely is slow to import

        return Boundaries(self._raster)

    def leaves_at(self, lon: NDArray[np.float64], lat: NDArray[np.float64]) -> NDArray[np.int32]:
        raster = self._raster
        x, y = (
            self._cell(lon + 180, 360),
            self._cell(lat - raster.south, raster.north - raster.south),
        )
        tile = self._tile_at[y >> TILE_BITS, x >> TILE_BITS]
        found = self._tiles[tile, y & (TILE - 1), x & (TILE - 1)].astype(np.int32) - 1
        found[~((np.abs(lon) <= 180) & (np.abs(lat) <= 90))] = NO_LEAF
        leaf_count = len(self.leaf_boxes)
        rows = np.flatnonzero(found >= leaf_count)
        if len(rows):
            with self._polygon_lock:
                found[rows] = self._exactly(found[rows] - leaf_count, lon[rows], lat[rows])
        return found

    def _cell(self, degrees: NDArray[np.float64], extent: int) -> NDArray[np.intp]:
        """Points beyond the raster, and NaN, go to its edge."""
        cells_per_degree = self._raster.cells_per_degree
        clamped = np.fmin(np.fmax(degrees, 0), extent - 1 / cells_per_degree)
        return (clamped * cells_per_degree).astype(np.intp)

    def _exactly(
        self, cells: NDArray[np.int32], lon: NDArray[np.float64], lat: NDArray[np.float64]
    ) -> NDArray[np.int16]:
        candidates = self._candidates.take(cells, axis=0)
        found = self.boundaries.containing(candidates, lon, lat)
        afloat = np.flatnonzero((found == NO_LEAF) & self._on_shore[cells])
        if len(afloat):
            found[afloat] = self.boundaries.beside(candidates[afloat], lon[afloat], lat[afloat])
        return found


@cache
def grid(raster: Raster) -> Grid:
    return Grid(raster)
