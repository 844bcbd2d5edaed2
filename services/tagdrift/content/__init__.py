"""Online clustering of posts, and the choice of posts that represent a cluster."""

from tagdrift.content.explanation import Pick, explain

__all__ = ["Pick", "explain"]
