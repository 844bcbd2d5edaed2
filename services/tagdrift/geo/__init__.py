"""Where things are: geographies, their region trees, and the geotagger that puts posts in them."""

from tagdrift.geo.geography import Geography
from tagdrift.geo.geotagger import METHODS, Geotagger
from tagdrift.geo.loading import load_geography
from tagdrift.geo.regions import ELSEWHERE, NO_LEAF, Region, Tree
from tagdrift.geo.us import outline, topology, tree

__all__ = [
    "ELSEWHERE",
    "METHODS",
    "NO_LEAF",
    "Geography",
    "Geotagger",
    "Region",
    "Tree",
    "load_geography",
    "outline",
    "topology",
    "tree",
]
