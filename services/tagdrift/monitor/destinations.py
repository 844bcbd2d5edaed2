"""How a destination of `tagdrift notify` keeps its place: in a consumer group of its own."""

from typing import NamedTuple

from tagdrift.settings.connection import Connection


class Note(NamedTuple):
    """The metadata of a destination's committed offset."""

    time_ms: int
    stories: str  # what it has been told

    def encode(self) -> str:
        return f"{self.time_ms} {self.stories}"

    @classmethod
    def decode(cls, metadata: str | None) -> "Note":
        time_ms, _, stories = (metadata or "").partition(" ")
        return cls(int(time_ms), stories) if time_ms.isdecimal() else cls(0, "")


def group_of(connection: Connection, destination: str) -> str:
    return f"{connection.namespace}.notify.{destination}"
