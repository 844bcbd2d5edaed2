"""The bundled polygons in full detail, each decoded when a point first needs it."""

import msgspec
import numpy as np
import shapely
from numpy.typing import NDArray

from tagdrift.geo.bundle import unpack
from tagdrift.geo.grid import Raster
from tagdrift.geo.regions import KM_PER_DEGREE, NO_LEAF


class BoundariesFile(msgspec.Struct):
    """Leaves hold polygons, which hold rings, which hold vertices, by int32 offsets."""

    leaf_offsets: bytes
    polygon_offsets: bytes
    ring_offsets: bytes
    # Each vertex less the leaf's previous one, as zigzag uint32 split into its four byte planes.
    steps: memoryview


class Boundaries:
    """Exact tests of points against leaves. Not for two threads at once."""

    def __init__(self, raster: Raster) -> None:
        self._raster = raster
        stored = unpack(f"{raster.prefix}boundaries", BoundariesFile)
        self._leaf_offsets = np.frombuffer(stored.leaf_offsets, np.int32)
        self._polygon_offsets = np.frombuffer(stored.polygon_offsets, np.int32)
        self._ring_offsets = np.frombuffer(stored.ring_offsets, np.int32)
        self._planes = np.frombuffer(stored.steps, np.uint8).reshape(4, -1, 2)
        self._shapes = np.empty(len(self._leaf_offsets) - 1, object)
        self._decoded = np.zeros(len(self._shapes), bool)

    def shapes(self, leaves: NDArray[np.integer]) -> NDArray[np.object_]:
        decoded = self._decoded[leaves]
        if not decoded.all():
            for leaf in set(leaves[~decoded].tolist()):
                self._shapes[leaf] = self._decode(leaf)
                self._decoded[leaf] = True
        return self._shapes[leaves]

    def containing(
        self, candidates: NDArray[np.int16], lon: NDArray[np.float64], lat: NDArray[np.float64]
    ) -> NDArray[np.int16]:
        """For each point, the first in its row of candidates that holds it, edge included."""
        found = np.full(len(lon), NO_LEAF, np.int16)
        rows = np.arange(len(lon))
        for column in candidates.T:
            rows = rows[column[rows] != NO_LEAF]
            if not len(rows):
                break
            inside = shapely.intersects_xy(self.shapes(column[rows]), lon[rows], lat[rows])
            found[rows[inside]] = column[rows[inside]]
            rows = rows[~inside]
        return found

    def beside(
        self, candidates: NDArray[np.int16], lon: NDArray[np.float64], lat: NDArray[np.float64]
    ) -> NDArray[np.int16]:
        """For each point, the nearest of its candidates, if that is near enough."""
        rows, columns = np.nonzero(candidates != NO_LEAF)
        # Unlike `distance`, `shortest_line` uses a prepared polygon's index.
        lines = shapely.shortest_line(
            self.shapes(candidates[rows, columns]), shapely.points(lon[rows], lat[rows])
        )
        shore_lon, shore_lat = shapely.get_coordinates(lines)[::2].T
        east = (shore_lon - lon[rows]) * np.cos(np.radians(shore_lat))
        km = np.full(candidates.shape, np.inf)
        km[rows, columns] = np.hypot(east, shore_lat - lat[rows]) * KM_PER_DEGREE
        nearest = np.arange(len(lon)), km.argmin(1)
        return np.where(km[nearest] <= self._raster.shore_km, candidates[nearest], NO_LEAF)

    def _decode(self, leaf: int) -> shapely.Geometry:
        first, last = self._leaf_offsets[leaf : leaf + 2]
        polygons = self._polygon_offsets[first : last + 1]
        rings = self._ring_offsets[polygons[0] : polygons[-1] + 1]
        zigzag = self._planes[:, rings[0] : rings[-1]].transpose(1, 2, 0).copy().view("<i4")[..., 0]
        lonlat = ((zigzag >> 1) ^ -(zigzag & 1)).cumsum(0) / self._raster.steps_per_degree
        offsets = rings - rings[0], polygons - polygons[0], np.array([0, last - first])
        shape = shapely.from_ragged_array(shapely.GeometryType.MULTIPOLYGON, lonlat, offsets)[0]
        shapely.prepare(shape)
        return shape
