"""Backlog as the broker sees it, so that it keeps growing when every worker is dead."""

import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any, NamedTuple, TypeVar

from kafka import OffsetAndMetadata, TopicPartition, errors

from tagdrift import broker
from tagdrift.errors import UnavailableError
from tagdrift.settings.connection import Connection

TIMEOUT_MS = 5000

_GROUP_ERRORS = (
    errors.GroupAuthorizationFailedError,
    errors.CoordinatorLoadInProgressError,
    errors.CoordinatorNotAvailableError,
    errors.NotCoordinatorError,
)

Offsets = Mapping[TopicPartition, int]
Answer = TypeVar("Answer")


class Extent(NamedTuple):
    """The offsets that a topic holds; none if it does not exist."""

    topic_id: str
    starts: Offsets
    ends: Offsets


class Backlog(NamedTuple):
    end_offset: int
    records: int
    oldest_ms: int | None  # the time of the first unread record
    lost: int = 0  # unread offsets that retention has dropped


class BrokerReader:
    """After any error, close it and make another."""

    def __init__(self, connection: Connection) -> None:
        with ExitStack() as opened:
            self._admin = broker.admin(connection, request_timeout_ms=TIMEOUT_MS)
            opened.callback(self._admin.close)
            self._consumer = broker.consumer(
                connection,
                request_timeout_ms=TIMEOUT_MS,
                fetch_max_wait_ms=50,
                max_partition_fetch_bytes=64 * 1024,
            )
            opened.callback(self._consumer.close, timeout_ms=1000)
            self.close = opened.pop_all().close

    def extent(self, topic: str) -> Extent:
        (described,) = self._admin.describe_topics([topic])
        if described["error_code"] == errors.TopicAuthorizationFailedError.errno:
            raise errors.TopicAuthorizationFailedError(topic)
        numbers = sorted(partition["partition_index"] for partition in described["partitions"])
        if not (partitions := [TopicPartition(topic, number) for number in numbers]):
            return Extent("", {}, {})
        starts = self._consumer.beginning_offsets(partitions, timeout_ms=TIMEOUT_MS)
        ends = self._consumer.end_offsets(partitions, timeout_ms=TIMEOUT_MS)
        return Extent(
            str(described.get("topic_id") or ""), starts, {at: ends[at] for at in partitions}
        )

    def backlogs(self, extent: Extent, offsets: Mapping[int, int]) -> dict[int, Backlog]:
        """Offsets alone cannot tell age, nor a record from a transaction's marker."""
        wanted = {at: max(offsets.get(at.partition, 0), 0) for at in extent.ends}
        firsts = {first.partition: first for first in self.records(extent, wanted, firsts=True)}
        backlogs = {}
        for at, end in extent.ends.items():
            first, lost = firsts.get(at.partition), max(extent.starts[at] - wanted[at], 0)
            records, oldest_ms = (end - first.offset, first.timestamp) if first else (0, None)
            backlogs[at.partition] = Backlog(end, records, oldest_ms, lost)
        return backlogs

    def records(self, extent: Extent, offsets: Offsets, firsts: bool = False) -> list[Any]:
        """Those from the offsets to the extent's end, or only the first of each partition."""
        ends, found = extent.ends, []
        positions = {at: max(offset, extent.starts[at]) for at, offset in offsets.items()}
        if unread := {at for at in positions if positions[at] < ends[at]}:
            self._consumer.assign(list(unread))
        for at in unread:
            self._consumer.seek(at, positions[at])
        deadline_s = time.monotonic() + TIMEOUT_MS / 1000
        while unread:
            if time.monotonic() > deadline_s:
                raise UnavailableError(f"Kafka is not serving the records of {min(unread).topic}")
            for at, fetched in self._consumer.poll(100, max_records=1 if firsts else None).items():
                found += [record for record in fetched if at in unread and record.offset < ends[at]]
                if firsts:
                    unread.discard(at)
                    self._consumer.pause(at)
            unread = {at for at in unread if (self._consumer.position(at, 1000) or 0) < ends[at]}
        self._consumer.unsubscribe()
        return found

    def commits(self, group: str, extent: Extent) -> dict[int, OffsetAndMetadata]:
        wanted = {group: list(extent.ends)}
        commits = _patiently(lambda: self._admin.list_group_offsets(wanted)[group])
        return {at.partition: commit for at, commit in commits.items() if commit.offset >= 0}

    def groups(self) -> list[str]:
        return sorted(group["group_id"] for group in _patiently(self._admin.list_groups))

    def members(self, group: str) -> int:
        def count() -> int:
            described = self._admin.describe_groups([group])[group]
            error = described["error"] or ""  # kafka-python gives only its text
            for kind in _GROUP_ERRORS:
                if kind.__name__ in error:
                    raise kind(group)
            return len(described["members"])

        return _patiently(count)


def _patiently(ask: Callable[[], Answer]) -> Answer:
    """A new or restarted broker has no coordinator at first."""
    deadline_s = time.monotonic() + TIMEOUT_MS / 1000
    while True:
        try:
            return ask()
        except errors.KafkaError as error:
            if not error.retriable or time.monotonic() > deadline_s:
                raise
            time.sleep(0.1)
