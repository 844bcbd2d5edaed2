"""A scorer's place in its group: which shards it has, and publishing while it has shard 0.

The closed topic has a partition for each shard, and no records: Kafka only shares them out.
"""

import threading
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from typing import Any

from kafka import ConsumerRebalanceListener, OffsetAndMetadata, TopicPartition
from kafka.errors import InvalidSessionTimeoutError, KafkaTimeoutError

from tagdrift.broker import Topics, consumer, producer
from tagdrift.pipeline.topic import SHARDS
from tagdrift.settings.connection import Connection
from tagdrift.settings.stream import Membership
from tagdrift.stream.published import Published
from tagdrift.stream.sender import abandon
from tagdrift.stream.service import SessionRefusedError

_TIMEOUT_MS = 30_000
# Subscribers wait this long at most behind the transaction of a scorer that died in it.
_TRANSACTION_MS = 10_000


class Shards(ConsumerRebalanceListener):
    """After any Kafka error, close it and make another: what it knows may be out of date."""

    def __init__(self, connection: Connection, membership: Membership) -> None:
        self.own: frozenset[int] = frozenset()
        self.published = Published([""])  # known only while it leads
        self._membership, self._offset = membership, 0
        self._topics = Topics(connection.namespace)
        self._assigned: tuple[Any, list[TopicPartition]] | None = None
        self._loaded: tuple[Any, list[TopicPartition]] | None = None
        session_ms = int(membership.session_timeout_s * 1000)
        self._consumer = consumer(
            connection,
            group_id=self._topics.score_group,
            session_timeout_ms=session_ms,
            heartbeat_interval_ms=min(session_ms // 4, 1000),
            max_poll_interval_ms=3_600_000,  # a long day must not cost a scorer its place
            fetch_max_wait_ms=200,
        )
        self._producer = None
        try:
            self._producer = producer(
                connection,
                transactional_id=f"{self._topics.score_group}.{uuid.uuid4().hex}",
                transaction_timeout_ms=_TRANSACTION_MS,
                retry_backoff_ms=20,
            )
            _in_time(self._producer.init_transactions)
            self._consumer.partitions_for_topic(self._topics.closed)  # or it may assign none
            self._consumer.subscribe([self._topics.closed], listener=self)
        except BaseException:
            self.close()
            raise

    def on_partitions_revoked(self, revoked: Any) -> None:
        self._assigned = None
        # kafka-python drops a join that ends between two polls. If new metadata caused that join,
        # it sees no reason for another, and would stay without shards for ever.
        self._consumer._coordinator.request_rejoin()

    def on_partitions_assigned(self, assigned: Any) -> None:
        # The broker refuses a transaction that names an earlier generation. Naming the one that
        # gave us these shards, not the latest, fences a scorer that was paused in mid-work.
        self._assigned = (self._consumer.group_metadata(), list(assigned))

    @property
    def leads(self) -> bool:
        return 0 in self.own

    def poll(self, timeout_ms: int) -> None:
        """Brings `own` and `published` up to date."""
        try:
            self._consumer.poll(timeout_ms)
        except InvalidSessionTimeoutError:
            raise SessionRefusedError(self._membership) from None
        if (assigned := self._assigned) is not self._loaded:
            self.own = frozenset(at.partition for at in (assigned[1] if assigned else []))
            if self.leads:
                self._load()
            self._loaded = assigned

    def publish(self, alerts: Sequence[tuple[bytes, bytes]], through: int) -> None:
        """Publishes keys and values, and that they are out through this period, or does neither."""
        assert self._loaded and self._producer
        client, (member, _) = self._producer, self._loaded
        committed = OffsetAndMetadata(self._offset, self.published.metadata(through), -1)

        def transact() -> None:
            client.begin_transaction()
            # The offset goes first: a fenced scorer then leaves nothing on the alert topic.
            client.send_offsets_to_transaction({self._partition(0): committed}, member)
            sent = [client.send(self._topics.alerts, value, key) for key, value in alerts]
            client.flush()
            for future in sent:
                future.get()
            client.commit_transaction()

        _in_time(transact)
        self.published.period = through

    def close(self) -> None:
        if self._producer:
            abandon(self._producer)
        self._consumer.close(autocommit=False, timeout_ms=2000)

    def _load(self) -> None:
        # This waits for the outcome of any transaction that the last owner left open.
        commits = [
            self._consumer.committed(self._partition(shard), metadata=True, timeout_ms=_TIMEOUT_MS)
            for shard in range(SHARDS)
        ]
        self._offset = commits[0].offset if commits[0] else 0
        self.published = Published([(commit and commit.metadata) or "" for commit in commits])

    def _partition(self, shard: int) -> TopicPartition:
        return TopicPartition(self._topics.closed, shard)


def _in_time(work: Callable[[], None]) -> None:
    """kafka-python's transactional calls have no timeout, and one can hang for ever after an
    outage, while the consumer's heartbeats keep the shards from any other scorer."""
    outcome: Future[None] = Future()

    def run() -> None:
        try:
            work()
            outcome.set_result(None)
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    if not wait([outcome], _TIMEOUT_MS / 1000).done:
        raise KafkaTimeoutError("a transaction got no answer")
    outcome.result()
