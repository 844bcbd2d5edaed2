"""The topics and consumer groups of a namespace."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from kafka import IsolationLevel, KafkaAdminClient, OffsetSpec, TopicPartition, errors

from tagdrift.broker.clients import admin, reaching_kafka
from tagdrift.settings.connection import Connection

log = logging.getLogger(__name__)

CLOSED_PARTITIONS = 16  # one a shard, so that up to as many scorers share a day
_HOUR_MS = 3_600_000
_TIMEOUT_MS = 10_000
_SPARE_CONFIGS = ("segment.ms", "message.timestamp.type")  # given up in turn if a broker refuses


class Topics:
    def __init__(self, namespace: str) -> None:
        self.posts = f"{namespace}.posts"
        self.closed = f"{namespace}.closed"
        self.alerts = f"{namespace}.alerts"
        self.dead_letters = f"{namespace}.dead-letters"
        self.ingest_group = f"{namespace}.ingest"
        self.score_group = f"{namespace}.score"


def ensure_topics(connection: Connection) -> Topics:
    """Create the topics that are missing. One that exists is the operator's, and is left alone."""
    topics = Topics(connection.namespace)

    def topic(partitions: int, retention_ms: int, **configs: str) -> dict[str, Any]:
        return {
            "num_partitions": partitions,
            "replication_factor": connection.replication or -1,
            "configs": {"cleanup.policy": "delete", "retention.ms": str(retention_ms), **configs},
        }

    wanted = {
        # Kafka deletes whole segments, so text outlives its retention by up to a segment's span.
        # The broker stamps the records: lag and retention must not hang on a sender's clock.
        topics.posts: topic(
            connection.partitions,
            connection.posts_retention_hours * _HOUR_MS,
            **{"segment.ms": str(_HOUR_MS), "message.timestamp.type": "LogAppendTime"},
        ),
        topics.closed: topic(CLOSED_PARTITIONS, 24 * _HOUR_MS),  # scorers share its partitions
        topics.alerts: topic(1, 30 * 24 * _HOUR_MS),
        topics.dead_letters: topic(1, 7 * 24 * _HOUR_MS),
    }
    with reaching_kafka(connection), closing(admin(connection)) as client:
        present = set(client.list_topics())
        _create(client, {name: spec for name, spec in wanted.items() if name not in present})
        client.wait_for_topics(wanted, timeout_ms=30_000)
    return topics


def _create(client: KafkaAdminClient, specs: dict[str, dict[str, Any]]) -> None:
    for result in client.create_topics(specs, raise_errors=False)["topics"] if specs else ():
        name, error = result["name"], errors.for_code(result["error_code"])
        configs = specs[name]["configs"]
        spare = next((config for config in _SPARE_CONFIGS if config in configs), None)
        if spare and error in (errors.PolicyViolationError, errors.InvalidConfigurationError):
            log.warning("creating %s without %s: %s", name, spare, result["error_message"])
            del configs[spare]
            _create(client, {name: specs[name]})
        # Services that start together race to create them.
        elif error not in (errors.NoError, errors.TopicAlreadyExistsError):
            raise error(f"creating {name}: {result['error_message']}")


class PostsTopic(NamedTuple):
    id: str  # a topic that is deleted and made again has another; empty if the broker gives none
    partitions: int


class TopicWatch:
    """Fresh metadata for a running worker. It creates again any topic that was deleted."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._topics = connection, Topics(connection.namespace)
        self._admin: KafkaAdminClient | None = None

    def posts(self) -> PostsTopic:
        topics = self._topics
        names = [topics.posts, topics.closed, topics.alerts, topics.dead_letters]
        with self._asking() as client:
            found = {topic["name"]: topic for topic in client.describe_topics(names)}
            failures = {name: errors.for_code(topic["error_code"]) for name, topic in found.items()}
            if gone := [n for n in names if failures[n] is errors.UnknownTopicOrPartitionError]:
                log.warning("%s was deleted; creating it again", " and ".join(gone))
                ensure_topics(self._connection)
            if failures[topics.posts] is not errors.NoError:
                raise failures[topics.posts](topics.posts)
        posts = found[topics.posts]
        return PostsTopic(str(posts.get("topic_id") or ""), len(posts["partitions"]))

    def end_offsets(self, partitions: int) -> dict[int, int]:
        wanted = {
            TopicPartition(self._topics.posts, number): OffsetSpec.LATEST
            for number in range(partitions)
        }
        with self._asking() as client:
            ends = client.list_partition_offsets(wanted, IsolationLevel.READ_COMMITTED, _TIMEOUT_MS)
        return {at.partition: end.offset for at, end in sorted(ends.items())}

    def close(self) -> None:
        if self._admin:
            self._admin.close()
        self._admin = None

    @contextmanager
    def _asking(self) -> Iterator[KafkaAdminClient]:
        with reaching_kafka(self._connection):
            self._admin = self._admin or admin(self._connection, request_timeout_ms=_TIMEOUT_MS)
            try:
                yield self._admin
            except errors.KafkaError:
                self.close()  # the brokers that it knows may have gone
                raise
