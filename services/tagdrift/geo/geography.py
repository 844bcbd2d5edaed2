"""A geography: the regions that authors are counted in, and all that depends on which they are."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import msgspec
import numpy as np
import xxhash
from numpy.typing import NDArray

from tagdrift.geo.outlines import Outlines
from tagdrift.geo.regions import Region, Tree

if TYPE_CHECKING:
    import shapely

    from tagdrift.geo.geotagger import Geotagger
    from tagdrift.geo.zones import Zones

_NIGHT_HOUR = 3  # local standard time


class Geography(ABC):
    """Get one from `load_geography`. Each of its larger parts loads when it is first used."""

    name: str
    kind: Literal["us", "world", "country", "file"]
    country: str | None = None  # the ISO code, if it is one country
    tree: Tree
    projection: Literal["albers_usa", "equal_earth", "local"]  # "local" faces the root's centre
    credit: str  # for the foot of a map
    repairs: tuple[str, ...] = ()  # what was changed in the user's file, as sentences

    @abstractmethod
    def leaves_at(self, lon: NDArray[np.float64], lat: NDArray[np.float64]) -> NDArray[np.int32]:
        """The exact leaf of each point, or NO_LEAF."""

    @property
    @abstractmethod
    def leaf_boxes(self) -> NDArray[np.float64]:
        """[exact leaves, 4]: west, south, east, north."""

    @abstractmethod
    def topology(self) -> bytes:
        """TopoJSON in lon/lat, wound for d3-geo: its `leaves` are the exact ones, in order."""

    @cached_property
    def night_utc_hours(self) -> int:
        """When most people sleep, in hours after 00:00 UTC of the day that then begins."""
        people = self.tree.population[: self.tree.leaf_count] + 1e-9
        return math.floor(_NIGHT_HOUR + 0.5 - np.average(self.tree.utc_offset_hours, 0, people))

    @cached_property
    def scale_km(self) -> float:
        """A short move on this map; the narrowest window is three times as wide."""
        from tagdrift.geo.windows import scale_km

        return scale_km(self.tree)

    @cached_property
    def in_view(self) -> NDArray[np.bool_]:
        """The exact leaves to fit a map to: all but far islands that few people live on."""
        tree = self.tree
        km = tree.distances_km([-1], np.arange(tree.exact_count))[0]
        return km <= 3 * tree.quantile_of_people(km, 0.95) + self.scale_km

    def windows(self) -> Iterator[NDArray[np.intp]]:
        """The exact leaves of each window that the scan tests."""
        from tagdrift.geo.windows import discs

        return discs(self.tree, self.scale_km)

    def phrase(self, region: Region) -> str:
        """A region's name as it reads inside a sentence."""
        return region.name

    @cached_property
    def fingerprint(self) -> str:
        """Differs between geographies whose frames cannot be compared."""
        ids = [region.id for region in self.tree.regions]
        return xxhash.xxh3_64_hexdigest(msgspec.json.encode([ids, self.tree.parent.tolist()]))

    @cached_property
    def zones(self) -> "Zones":
        from tagdrift.geo.zones import Zones  # scipy is slow to import

        return Zones(self.tree, self.windows())

    def geotagger(self, strict: bool = False) -> "Geotagger":
        from tagdrift.geo.geotagger import Geotagger

        return Geotagger(strict, self)

    def outline(self, node: int) -> "shapely.Geometry":
        """A region's simplified shape, with exterior rings anticlockwise as GeoJSON asks."""
        return self._outlines.of(node)

    @cached_property
    def _outlines(self) -> Outlines:
        return Outlines(self.tree, self.topology())

    def to_bytes(self) -> bytes:
        """All that `from_bytes` needs on another machine. A built-in geography is its name."""
        return self.name.encode()

    @staticmethod
    def from_bytes(stored: bytes) -> "Geography":
        from tagdrift.geo.loading import restore

        return restore(stored)

    def __reduce__(self) -> tuple[Any, ...]:
        return Geography.from_bytes, (self.to_bytes(),)
