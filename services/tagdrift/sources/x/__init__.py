"""X's filtered stream, onto the posts topic."""

from tagdrift.sources.x.listener import listen

__all__ = ["listen"]
