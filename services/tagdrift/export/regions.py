"""The regions that leaves stand for, outside the product."""

import numpy as np
from numpy.typing import ArrayLike

from tagdrift.geo import Geography, Region


def regions_of(geography: Geography, leaves: ArrayLike) -> list[Region | None]:
    """Each leaf's region, and None for -1. "Somewhere in Texas" goes out as Texas."""
    tree, leaves = geography.tree, np.asarray(leaves, np.intp)
    nodes = np.where(leaves >= tree.exact_count, tree.parent[leaves], leaves)
    return [tree.regions[node] if node >= 0 else None for node in nodes.tolist()]
