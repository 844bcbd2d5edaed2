"""How a destination of `tagdrift notify` keeps its place: in a consumer group of its own."""

from collections.abc import Iterator
from typing import NamedTuple

from tagdrift.broker import Topics
from tagdrift.monitor.backlog import BrokerReader
from tagdrift.monitor.health import age_s, waited_s
from tagdrift.monitor.status import Destination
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


def read_destinations(
    reader: BrokerReader, connection: Connection, stall_s: float, now_ms: int
) -> Iterator[Destination]:
    prefix = group_of(connection, "")
    for group in (group for group in reader.groups() if group.startswith(prefix)):
        alerts = reader.extent(Topics(connection.namespace).alerts)
        if not (commits := reader.commits(group, alerts)):
            continue  # it has yet to start, from the topic's end
        backlogs = reader.backlogs(alerts, {n: commit.offset for n, commit in commits.items()})
        oldest_ms = min((own.oldest_ms for own in backlogs.values() if own.oldest_ms), default=None)
        progress_ms = max(Note.decode(commit.metadata).time_ms for commit in commits.values())
        yield Destination(
            name=group.removeprefix(prefix),
            running=reader.members(group) > 0,
            records=sum(own.records for own in backlogs.values()),
            seconds=age_s(oldest_ms, now_ms),
            stalled=waited_s(oldest_ms, progress_ms, now_ms) > stall_s,
        )
