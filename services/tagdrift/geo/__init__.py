"""Where things are: the region tree, and the geotagger that puts posts in counties."""

from tagdrift.geo.regions import ELSEWHERE, NO_COUNTY, Region, Tree, tree

__all__ = ["ELSEWHERE", "NO_COUNTY", "Region", "Tree", "tree"]
