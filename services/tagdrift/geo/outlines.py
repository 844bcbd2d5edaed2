"""Simplified shapes of regions, read back from a geography's TopoJSON."""

from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from tagdrift.geo.regions import Tree

if TYPE_CHECKING:
    import shapely


class Outlines:
    """Unites the shapes of a region's leaves, once for each region."""

    def __init__(self, tree: Tree, topology: bytes) -> None:
        self._tree = tree
        stored = msgspec.json.decode(topology)
        self._arcs, self._steps_per_degree = stored["arcs"], 1 / stored["transform"]["scale"][0]
        self._leaves = stored["objects"]["leaves"]["geometries"]
        self._made: dict[int, shapely.Geometry] = {}

    def of(self, node: int) -> "shapely.Geometry":
        """The shape of a coarse leaf is that of its region."""
        import shapely

        if node < self._tree.leaf_count:
            node = int(self._tree.reported[node])
        if node not in self._made:
            leaves = self._tree.leaves(node)
            polygons = []
            for leaf in (self._leaves[leaf] for leaf in leaves[leaves < self._tree.exact_count]):
                for rings in [leaf["arcs"]] if leaf["type"] == "Polygon" else leaf["arcs"]:
                    shell, *holes = map(self._ring, rings)
                    polygons.append(shapely.Polygon(shell, holes))
            # Simplified borders can cross each other.
            whole = shapely.make_valid(polygons, method="structure", keep_collapsed=False)
            self._made[node] = shapely.orient_polygons(shapely.union_all(whole))
        return self._made[node]

    def _ring(self, arcs: list[int]) -> Any:
        lines = [
            np.cumsum(self._arcs[arc], 0) if arc >= 0 else np.cumsum(self._arcs[~arc], 0)[::-1]
            for arc in arcs
        ]
        return np.concatenate([line[1:] for line in lines]) / self._steps_per_degree
