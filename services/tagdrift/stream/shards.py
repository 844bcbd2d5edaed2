"""A scorer's place in its group: which shards it has, and publishing for them exactly once.

Kafka, not Redis, holds each shard's last published day, as the metadata of its committed offset.
So it changes in one transaction with the alerts, and no rollback of Redis can undo it.
"""

import logging
import threading
import uuid
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from datetime import date
from itertools import takewhile
from typing import Any

import msgspec
from kafka import ConsumerRebalanceListener, OffsetAndMetadata, TopicPartition
from kafka.errors import KafkaTimeoutError

from tagdrift.broker import Topics, consumer, producer
from tagdrift.pipeline import Alert
from tagdrift.settings.connection import Connection
from tagdrift.settings.stream import Membership
from tagdrift.stream.outbox import abandon

log = logging.getLogger(__name__)

_TIMEOUT_MS = 30_000
# Subscribers wait this long at most behind the transaction of a scorer that died in it.
_TRANSACTION_MS = 10_000


class Closed(msgspec.Struct):
    """The message that a shard of a day is ready to score."""

    day: date
    shard: int


@dataclass
class Shard:
    published: date  # its alerts are out through this day
    offset: int
    waiting: list[tuple[date, int]]  # the day and offset of each message not yet committed

    def done_through(self, day: date) -> "Shard":
        done = list(takewhile(lambda message: message[0] <= day, self.waiting))
        offset = done[-1][1] + 1 if done else self.offset
        return Shard(max(self.published, day), offset, self.waiting[len(done) :])


class Shards(ConsumerRebalanceListener):
    """After any Kafka error, close it and make another: what it knows may be out of date."""

    def __init__(self, connection: Connection, membership: Membership) -> None:
        self.own: dict[int, Shard] = {}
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

    def poll(self, timeout_ms: int) -> None:
        """Brings `own` up to date."""
        fetched = self._consumer.poll(timeout_ms, max_records=10_000)
        if (assigned := self._assigned) is not self._loaded:
            self.own = {at.partition: self._load(at) for at in (assigned[1] if assigned else [])}
            self._loaded = assigned
            return
        for partition, records in fetched.items():
            waiting = self.own[partition.partition].waiting
            waiting += [(_day_of(record), record.offset) for record in records]

    def announced(self) -> date:
        """The latest day known to be closed. One message will do for all our shards: they must be
        scored together, or the scores of the first would hold up the alerts of the rest."""
        days = [shard.published for shard in self.own.values()]
        days += [day for shard in self.own.values() for day, _ in shard.waiting]
        return max(days, default=date.min)

    def commit(self, through: Mapping[int, date], alerts: Sequence[Alert] = ()) -> None:
        """Publishes the alerts, and that each shard is done through its day, or does neither."""
        assert self._loaded and self._producer
        sender, (member, _) = self._producer, self._loaded
        after = {number: self.own[number].done_through(day) for number, day in through.items()}
        offsets = {
            TopicPartition(self._topics.closed, number): OffsetAndMetadata(
                shard.offset, shard.published.isoformat(), -1
            )
            for number, shard in after.items()
        }

        def transact() -> None:
            sender.begin_transaction()
            # The offsets go first: a fenced scorer then leaves nothing on the alert topic.
            sender.send_offsets_to_transaction(offsets, member)
            for alert in alerts:
                key = (alert.hashtag or "").encode()
                sender.send(self._topics.alerts, msgspec.json.encode(alert), key)
            sender.commit_transaction()

        _in_time(transact)
        self.own |= after

    def close(self) -> None:
        if self._producer:
            abandon(self._producer)
        self._consumer.close(autocommit=False, timeout_ms=2000)

    def _load(self, partition: TopicPartition) -> Shard:
        # This waits for the outcome of any transaction that the last owner left open.
        committed = self._consumer.committed(partition, metadata=True, timeout_ms=_TIMEOUT_MS)
        offset = committed.offset if committed else 0
        day = (
            date.fromisoformat(committed.metadata) if committed and committed.metadata else date.min
        )
        self._consumer.seek(partition, offset)
        return Shard(day, offset, [])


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


def _day_of(record: Any) -> date:
    try:
        return msgspec.json.decode(record.value or b"", type=Closed).day
    except msgspec.DecodeError as error:
        log.warning("skipped offset %d of %s: %s", record.offset, record.topic, error)
        return date.min
