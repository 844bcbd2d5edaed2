"""A destination's place on the alert topic, kept by a consumer group of its own."""

import logging
import time
from collections import deque
from itertools import chain
from typing import Any

from kafka import ConsumerRebalanceListener, OffsetAndMetadata, TopicPartition

from tagdrift.broker import Topics, consumer
from tagdrift.monitor.destinations import Note
from tagdrift.settings.connection import Connection
from tagdrift.settings.stream import Membership
from tagdrift.stream.service import now_ms

log = logging.getLogger(__name__)

_TIMEOUT_MS = 10_000
_CHECK_S = 5


class Subscription(ConsumerRebalanceListener):
    """After any Kafka error, `close` it. It then connects again when it is next used."""

    def __init__(self, connection: Connection, membership: Membership, group: str) -> None:
        self.stories: dict[TopicPartition, str] = {}  # as last committed with each offset
        self._connection, self._group = connection, group
        self._session_ms = int(membership.session_timeout_s * 1000)
        self._topic = Topics(connection.namespace).alerts
        self._waiting: deque[Any] = deque()
        self._is_loaded = False
        self._checked_s = 0.0
        self._client = self._connect()
        # A new destination starts from now.
        numbers = self._client.partitions_for_topic(self._topic)
        partitions = [TopicPartition(self._topic, number) for number in numbers]
        self._starts = self._client.end_offsets(partitions, _TIMEOUT_MS)

    def on_partitions_revoked(self, revoked: Any) -> None:
        self._is_loaded = False
        self._client._coordinator.request_rejoin()  # see the same in stream/shards.py

    def on_partitions_assigned(self, assigned: Any) -> None:
        self._is_loaded = False
        if not assigned:
            log.warning("standing by for another notifier; for other filters, give a --name")

    def first(self, timeout_ms: int) -> Any:
        """The first record that is not committed, or None. Calling it keeps us in the group."""
        client = self._client = self._client or self._connect()
        if not client.subscription():
            client.subscribe([self._topic], listener=self)
        (client.pause if self._waiting else client.resume)(*client.assignment())
        fetched = client.poll(0 if self._waiting else timeout_ms)
        if self._is_loaded and (fetched or time.monotonic() - self._checked_s > _CHECK_S):
            # Kafka drops the commits of a deleted topic, and what we fetched is then of another.
            self._is_loaded = all(map(self._committed, client.assignment()))
            self._checked_s = time.monotonic()
        if not self._is_loaded:
            self._load()
            return None
        self._waiting += chain.from_iterable(fetched.values())
        return self._waiting[0] if self._waiting else None

    def commit(self, stories: str) -> None:
        """The first record is done with."""
        record = self._waiting[0]
        self._commit(TopicPartition(record.topic, record.partition), record.offset + 1, stories)
        self._waiting.popleft()

    def close(self) -> None:
        if self._client:
            self._client.close(autocommit=False, timeout_ms=2000)
        self._client, self._is_loaded = None, False

    def _connect(self) -> Any:
        return consumer(
            self._connection,
            group_id=self._group,
            session_timeout_ms=self._session_ms,
            heartbeat_interval_ms=min(self._session_ms // 4, 1000),
            fetch_max_wait_ms=200,
        )

    def _load(self) -> None:
        self._waiting.clear()
        self._is_loaded = True
        for partition in self._client.assignment():
            if not (committed := self._committed(partition)):
                committed = self._commit(partition, self._starts.get(partition, 0), "")
            self._starts.pop(partition, None)  # if the commit vanishes, so has the topic
            self.stories[partition] = Note.decode(committed.metadata).stories
            self._client.seek(partition, committed.offset)
            log.info("delivering from offset %d of %s", committed.offset, self._topic)

    def _committed(self, partition: TopicPartition) -> OffsetAndMetadata | None:
        return self._client.committed(partition, metadata=True, timeout_ms=_TIMEOUT_MS)

    def _commit(self, partition: TopicPartition, offset: int, stories: str) -> OffsetAndMetadata:
        committed = OffsetAndMetadata(offset, Note(now_ms(), stories).encode(), -1)
        self._client.commit({partition: committed}, timeout_ms=_TIMEOUT_MS)
        self.stories[partition] = stories
        return committed
