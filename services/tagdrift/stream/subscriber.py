"""Reads the alerts or the dead letters as any subscriber would."""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain

from kafka import TopicPartition

from tagdrift.broker import consumer, ensure_topics, reaching_kafka
from tagdrift.errors import TagdriftError
from tagdrift.settings.connection import Connection

_TIMEOUT_MS = 10_000


def read_topic(connection: Connection, topic: str, follow: bool = False) -> Iterator[bytes]:
    """Each committed record's value: those there now, and with `follow` those yet to come."""
    with reaching_kafka(connection), closing(consumer(connection)) as client:
        if topic not in client.topics():
            if not follow:
                raise TagdriftError(
                    f"there is no topic {topic}: check --namespace, or start the services"
                )
            ensure_topics(connection)
        partitions = [TopicPartition(topic, n) for n in client.partitions_for_topic(topic)]
        client.assign(partitions)
        ends = client.end_offsets(partitions, _TIMEOUT_MS)
        while follow or any(client.position(at, _TIMEOUT_MS) < end for at, end in ends.items()):
            records = list(chain.from_iterable(client.poll(200).values()))
            yield from (record.value for record in records if record.value)
            if not (records or follow):
                client.end_offsets(partitions, _TIMEOUT_MS)  # raises if the broker has gone
