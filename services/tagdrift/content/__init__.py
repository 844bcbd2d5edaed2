"""Online clustering of posts, and the choice of posts that represent a cluster."""

from tagdrift.content.clustering import cluster
from tagdrift.content.explanation import Pick, explain
from tagdrift.content.selection import METHODS, Selection, select

__all__ = ["METHODS", "Pick", "Selection", "cluster", "explain", "select"]
