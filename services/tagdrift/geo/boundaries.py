"""The Census county polygons in full detail, each decoded when a point first needs it."""

import msgspec
import numpy as np
import shapely
from numpy.typing import NDArray

from tagdrift.geo.bundle import unpack
from tagdrift.geo.regions import KM_PER_DEGREE, NO_COUNTY

STEPS_PER_DEGREE = 1_000_000
# The Census shoreline leaves piers and marinas up to about 620 m out in the water.
PIER_KM = 1.0


class BoundariesFile(msgspec.Struct):
    """Counties hold polygons, which hold rings, which hold vertices, by int32 offsets."""

    county_offsets: bytes
    polygon_offsets: bytes
    ring_offsets: bytes
    # Each vertex less the county's previous one, as zigzag uint32 split into its four byte planes.
    steps: memoryview


class Boundaries:
    """Exact tests of points against counties. Not for two threads at once."""

    def __init__(self) -> None:
        stored = unpack("boundaries", BoundariesFile)
        self._county_offsets = np.frombuffer(stored.county_offsets, np.int32)
        self._polygon_offsets = np.frombuffer(stored.polygon_offsets, np.int32)
        self._ring_offsets = np.frombuffer(stored.ring_offsets, np.int32)
        self._planes = np.frombuffer(stored.steps, np.uint8).reshape(4, -1, 2)
        self._shapes = np.empty(len(self._county_offsets) - 1, object)
        self._decoded = np.zeros(len(self._shapes), bool)

    def shapes(self, counties: NDArray[np.int16]) -> NDArray[np.object_]:
        decoded = self._decoded[counties]
        if not decoded.all():
            for county in set(counties[~decoded].tolist()):
                self._shapes[county] = self._decode(county)
                self._decoded[county] = True
        return self._shapes[counties]

    def containing(
        self, candidates: NDArray[np.int16], lon: NDArray[np.float64], lat: NDArray[np.float64]
    ) -> NDArray[np.int16]:
        """For each point, the first in its row of candidates that holds it, edge included."""
        found = np.full(len(lon), NO_COUNTY, np.int16)
        rows = np.arange(len(lon))
        for column in candidates.T:
            rows = rows[column[rows] != NO_COUNTY]
            if not len(rows):
                break
            inside = shapely.intersects_xy(self.shapes(column[rows]), lon[rows], lat[rows])
            found[rows[inside]] = column[rows[inside]]
            rows = rows[~inside]
        return found

    def beside(
        self, candidates: NDArray[np.int16], lon: NDArray[np.float64], lat: NDArray[np.float64]
    ) -> NDArray[np.int16]:
        """For each point, the nearest of its candidates, if that is within a pier's length."""
        rows, columns = np.nonzero(candidates != NO_COUNTY)
        # Unlike `distance`, `shortest_line` uses a prepared polygon's index.
        lines = shapely.shortest_line(
            self.shapes(candidates[rows, columns]), shapely.points(lon[rows], lat[rows])
        )
        shore_lon, shore_lat = shapely.get_coordinates(lines)[::2].T
        east = (shore_lon - lon[rows]) * np.cos(np.radians(shore_lat))
        km = np.full(candidates.shape, np.inf)
        km[rows, columns] = np.hypot(east, shore_lat - lat[rows]) * KM_PER_DEGREE
        nearest = np.arange(len(lon)), km.argmin(1)
        return np.where(km[nearest] <= PIER_KM, candidates[nearest], NO_COUNTY)

    def _decode(self, county: int) -> shapely.Geometry:
        first, last = self._county_offsets[county : county + 2]
        polygons = self._polygon_offsets[first : last + 1]
        rings = self._ring_offsets[polygons[0] : polygons[-1] + 1]
        zigzag = self._planes[:, rings[0] : rings[-1]].transpose(1, 2, 0).copy().view("<i4")[..., 0]
        lonlat = ((zigzag >> 1) ^ -(zigzag & 1)).cumsum(0) / STEPS_PER_DEGREE
        offsets = rings - rings[0], polygons - polygons[0], np.array([0, last - first])
        shape = shapely.from_ragged_array(shapely.GeometryType.MULTIPOLYGON, lonlat, offsets)[0]
        shapely.prepare(shape)
        return shape
