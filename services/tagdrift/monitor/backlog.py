"""Backlog as the broker sees it, so that it keeps growing when every worker is dead."""

import time
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any, NamedTuple

from kafka import TopicPartition
from kafka.errors import KafkaError

from tagdrift import broker
from tagdrift.errors import UnavailableError
from tagdrift.settings.connection import Connection

TIMEOUT_MS = 5000

Offsets = Mapping[TopicPartition, int]


class Backlog(NamedTuple):
    end_offset: int
    records: int
    oldest_ms: int | None  # the time of the first unread record


class Backlogs:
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

    def read(
        self, topic: str, group: str, stored: Mapping[int, int] | None = None
    ) -> dict[int, Backlog]:
        """Each partition's backlog from its `stored` offset, or else from the group's commit.

        Empty if the topic does not exist.
        """
        (described,) = self._admin.describe_topics([topic])
        numbers = sorted(partition["partition_index"] for partition in described["partitions"])
        if not (partitions := [TopicPartition(topic, number) for number in numbers]):
            return {}
        if stored is None:
            stored = self._committed(group, partitions)
        starts = self._consumer.beginning_offsets(partitions, timeout_ms=TIMEOUT_MS)
        ends = self._consumer.end_offsets(partitions, timeout_ms=TIMEOUT_MS)
        positions = {at: max(stored.get(at.partition, 0), starts[at]) for at in partitions}
        backlogs = {at.partition: Backlog(ends[at], 0, None) for at in partitions}
        for at, first in self._first_records(positions, ends).items():
            backlogs[at.partition] = Backlog(ends[at], ends[at] - first.offset, first.timestamp)
        return backlogs

    def _committed(self, group: str, partitions: list[TopicPartition]) -> dict[int, int]:
        deadline_s = time.monotonic() + TIMEOUT_MS / 1000
        while True:
            try:
                commits = self._admin.list_group_offsets({group: partitions})[group]
                return {at.partition: commit.offset for at, commit in commits.items()}
            except KafkaError as error:  # a new or restarted broker has no coordinator at first
                if not error.retriable or time.monotonic() > deadline_s:
                    raise
                time.sleep(0.1)

    def _first_records(self, positions: Offsets, ends: Offsets) -> dict[TopicPartition, Any]:
        """Offsets alone cannot tell age, nor a record from a transaction's marker."""
        firsts = {}
        unknown = {at for at in positions if positions[at] < ends[at]}
        if unknown:
            self._consumer.assign(list(unknown))
        for at in unknown:
            self._consumer.seek(at, positions[at])
        deadline_s = time.monotonic() + TIMEOUT_MS / 1000
        while unknown:
            if time.monotonic() > deadline_s:
                raise UnavailableError(f"Kafka is not serving the records of {min(unknown).topic}")
            for at, (first, *_) in self._consumer.poll(100, max_records=1).items():
                if at in unknown and first.offset < ends[at]:
                    firsts[at] = first
                unknown.discard(at)
                self._consumer.pause(at)
            unknown = {at for at in unknown if (self._consumer.position(at, 1000) or 0) < ends[at]}
        self._consumer.unsubscribe()
        return firsts
