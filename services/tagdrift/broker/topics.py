"""The topics and consumer groups of a namespace."""

from contextlib import closing
from typing import Any

from kafka import errors

from tagdrift.broker.clients import admin, reaching_kafka
from tagdrift.settings.connection import Connection

CLOSED_PARTITIONS = 16  # one a shard, so that up to as many scorers share a day
_HOUR_MS = 3_600_000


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
        topics.closed: topic(CLOSED_PARTITIONS, -1),  # nothing unscored may expire
        topics.alerts: topic(1, 30 * 24 * _HOUR_MS),
        topics.dead_letters: topic(1, 7 * 24 * _HOUR_MS),
    }
    with reaching_kafka(connection), closing(admin(connection)) as client:
        present = set(client.list_topics())
        if missing := {name: spec for name, spec in wanted.items() if name not in present}:
            for result in client.create_topics(missing, raise_errors=False)["topics"]:
                error = errors.for_code(result["error_code"])
                # Services that start together race to create them.
                if error not in (errors.NoError, errors.TopicAlreadyExistsError):
                    raise error(f"creating {result['name']}: {result['error_message']}")
        client.wait_for_topics(wanted, timeout_ms=30_000)
    return topics
