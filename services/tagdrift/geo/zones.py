"""The areas that the scan tests: every region of the tree, then windows across borders.

A storm does not respect state lines, and split three ways it may be significant nowhere.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tagdrift.geo.regions import Tree

_ONE_AREA = 0.8  # the share of a window's authors that makes it that area's


class Zones:
    """Zones are numbered: the first `region_count` are the nodes of the tree.

    `windows` gives each window's exact leaves, ascending.
    """

    def __init__(self, tree: Tree, windows: Iterable[NDArray[np.intp]]) -> None:
        self._tree = tree
        # Along coasts and in deserts, many windows hold the same leaves: test them once.
        distinct = {leaves.tobytes(): leaves for leaves in windows if len(leaves)}.values()
        ends = np.cumsum([0, *map(len, distinct)], dtype=np.int32)
        members = np.concatenate([ends[:0], *distinct], dtype=np.int32)
        shape = len(distinct), tree.leaf_count
        self._windows = sparse.csr_array((np.ones(len(members)), members, ends), shape)
        self.region_count = len(tree.regions)
        self.count = self.region_count + len(distinct)

    @cached_property
    def membership(self) -> sparse.csr_array:
        """[leaves, zones]: 1 where the zone holds the leaf."""
        lineages = self._tree.lineages
        steps, leaves = np.nonzero(lineages >= 0)
        ends = np.array([leaves, lineages[steps, leaves]], np.int32)
        regions = sparse.csr_array((np.ones(len(leaves)), tuple(ends)))
        return sparse.hstack([regions, self._windows.T.tocsr()], "csr")

    def totals(self, frame: NDArray[Any]) -> NDArray[np.float64]:
        """Sum [leaves] to [zones]."""
        return np.concatenate([self._tree.totals(frame), self._windows @ frame])

    def leaves(self, zone: int) -> NDArray[np.intp]:
        """The leaves within a zone, ascending."""
        if zone < self.region_count:
            return self._tree.leaves(zone)
        start, stop = self._windows.indptr[zone - self.region_count :][:2]
        return self._windows.indices[start:stop].astype(np.intp)

    def straddles(self, windows: NDArray[np.intp], frame: NDArray[Any]) -> NDArray[np.bool_]:
        """Whether each window's authors are on both sides of an area's border, in earnest."""
        held = (self.leaves(window) for window in windows.tolist())
        by_area = (np.bincount(self._tree.area_of[leaves], frame[leaves]) for leaves in held)
        return np.array([areas.max() < _ONE_AREA * areas.sum() for areas in by_area], bool)
