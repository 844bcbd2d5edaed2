"""Where things are: the region tree, and the geotagger that puts posts in counties."""

from tagdrift.geo.geotagger import METHODS, Geotagger
from tagdrift.geo.outlines import outline, topology
from tagdrift.geo.regions import ELSEWHERE, NO_COUNTY, Region, Tree, tree

__all__ = [
    "ELSEWHERE",
    "METHODS",
    "NO_COUNTY",
    "Geotagger",
    "Region",
    "Tree",
    "outline",
    "topology",
    "tree",
]
