"""A geography from the polygons of a user's GeoJSON file."""

import threading
from functools import cached_property

import msgspec
import numpy as np
import shapely
import xxhash
import zstandard
from numpy.typing import NDArray

from tagdrift.geo.features import Feature, read_features
from tagdrift.geo.geography import Geography
from tagdrift.geo.grouping import AROUND, ROOT, group_neighbours, split_parents
from tagdrift.geo.hierarchy import Branch, Leaves, assemble
from tagdrift.geo.regions import NO_LEAF, Region, Tree, TreeFile, lonlat_of, unit_vectors
from tagdrift.geo.repairs import Shapes, repaired
from tagdrift.geo.topojson import draw_leaves
from tagdrift.geo.world import world

NOMINAL_POPULATION = 10_000  # of each feature, in a file that gives none
_LOCAL_KM = 8_000  # from its centre; a wider map is drawn as the world is


class Prepared(msgspec.Struct):
    """A file once it is checked, repaired and grouped. This is what a store keeps."""

    name: str
    tree: TreeFile
    shapes: list[bytes]  # WKB, by leaf
    repairs: tuple[str, ...]


class Custom(Geography):
    """The file's features are the exact leaves, in the file's order."""

    kind = "file"

    def __init__(self, prepared: Prepared) -> None:
        self._prepared = prepared
        self.name, self.repairs = prepared.name, prepared.repairs
        self.credit = f"Regions: {self.name}. Places: GeoNames (CC BY 4.0) and Natural Earth"
        self.tree = Tree(prepared.tree)
        # Shapely drops the GIL, and a prepared polygon builds its index on first use.
        self._polygon_lock = threading.Lock()
        widest = self.tree.distances_km([-1], np.arange(self.tree.exact_count)).max()
        self.projection = "local" if widest < _LOCAL_KM else "equal_earth"

    @classmethod
    def from_geojson(cls, name: str, geojson: bytes) -> "Custom":
        features, named = split_parents(read_features(geojson))
        shapes, repairs = repaired(features)
        centres = _centres(shapes)
        leaves = Leaves(
            [Region(feature.id, feature.name, "feature", None) for feature in features],
            [str(feature.parent) for feature in features],
            centres,
            _populations(features),
            _utc_offset_hours(centres),
        )
        branches = [*group_neighbours(leaves), *named, Branch(ROOT, "root", None)]
        tree = assemble(leaves, branches, decimals=7)
        return cls(Prepared(name, tree, shapely.to_wkb(shapes).tolist(), tuple(repairs)))

    @classmethod
    def from_stored(cls, stored: bytes) -> "Custom":
        return cls(msgspec.msgpack.decode(zstandard.decompress(stored), type=Prepared))

    def to_bytes(self) -> bytes:
        return self._stored

    def leaves_at(self, lon: NDArray[np.float64], lat: NDArray[np.float64]) -> NDArray[np.int32]:
        """A point on a border goes to the first of the features that meet there."""
        with self._polygon_lock:
            rows, leaves = self._index.query(shapely.points(lon, lat))
            shapes = self._shapes[leaves]
            shapely.prepare(shapes)
            inside = shapely.intersects_xy(shapes, lon[rows], lat[rows])
        found = np.full(len(lon), len(self._shapes), np.int32)
        np.minimum.at(found, rows[inside], leaves[inside].astype(np.int32))
        return np.where(found < len(self._shapes), found, NO_LEAF)

    @cached_property
    def leaf_boxes(self) -> NDArray[np.float64]:
        return shapely.bounds(self._shapes)

    def phrase(self, region: Region) -> str:
        middle, around, _ = region.id.partition(AROUND)
        if not around:
            return region.name
        return f"the {self.tree.regions[self.tree.index[middle]].name} area"

    def topology(self) -> bytes:
        return self._topology

    @cached_property
    def fingerprint(self) -> str:
        """A border that moves changes it; the file's name and its layout do not."""
        digest = xxhash.xxh3_64(super().fingerprint.encode())
        digest.update(b"".join(self._prepared.shapes))
        return digest.hexdigest()

    @cached_property
    def _shapes(self) -> Shapes:
        return shapely.from_wkb(np.array(self._prepared.shapes, object))

    @cached_property
    def _index(self) -> shapely.STRtree:
        return shapely.STRtree(self._shapes)

    @cached_property
    def _topology(self) -> bytes:
        return draw_leaves(self.tree, self._shapes)

    @cached_property
    def _stored(self) -> bytes:
        return zstandard.compress(msgspec.msgpack.encode(self._prepared))


def _centres(shapes: Shapes) -> NDArray[np.float64]:
    """Unit vectors. Parts are averaged on the sphere, since the 180th meridian may cut a shape."""
    parts, leaf = shapely.get_parts(shapes, return_index=True)
    lonlat = shapely.get_coordinates(shapely.centroid(parts))
    weights = shapely.area(parts) * np.cos(np.radians(lonlat[:, 1]))
    sums = np.stack([np.bincount(leaf, axis * weights) for axis in unit_vectors(lonlat).T], 1)
    return unit_vectors(lonlat_of(sums.astype(float)))


def _populations(features: list[Feature]) -> list[int]:
    """A feature that gives none is taken to be like the others. Posts come from empty ones too."""
    given = [feature.population for feature in features if feature.population]
    usual = round(np.median(given)) if given else NOMINAL_POPULATION
    return [usual if f.population is None else max(f.population, 1) for f in features]


def _utc_offset_hours(centres: NDArray[np.float64]) -> list[float]:
    """That of the province around each centre; at sea, that of the nearest province."""
    provinces = world().tree
    leaves = world().leaves_at(*lonlat_of(centres).T)
    if (at_sea := leaves == NO_LEAF).any():
        from scipy.spatial import KDTree

        leaves[at_sea] = KDTree(provinces.vectors[: provinces.exact_count]).query(centres[at_sea])[
            1
        ]
    return provinces.utc_offset_hours[leaves].tolist()
