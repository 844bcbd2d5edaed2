"""A Kafka producer for a few records that must be on the broker before the caller goes on."""

from collections.abc import Iterable
from typing import NamedTuple

from kafka import KafkaProducer
from kafka.errors import KafkaError

from tagdrift.broker import producer
from tagdrift.errors import UnavailableError
from tagdrift.settings.connection import Connection

_TIMEOUT_S = 15


class Message(NamedTuple):
    partition: int | None
    key: bytes | None
    value: bytes


class Sender:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._producer: KafkaProducer | None = None

    def send(self, topic: str, messages: Iterable[Message]) -> list[int]:
        """The offset of each. After a failure, some may have been written."""
        self._producer = client = self._producer or producer(
            self._connection, max_block_ms=_TIMEOUT_S * 1000
        )
        try:
            sent = [client.send(topic, value, key, partition=to) for to, key, value in messages]
            client.flush(_TIMEOUT_S)
            return [future.get(_TIMEOUT_S).offset for future in sent]
        except (KafkaError, ValueError) as error:  # ValueError: a partition new to its metadata
            self.close()  # its queue is stale, and its sequence numbers may be too
            raise UnavailableError(f"cannot write to {topic}: {error}") from None

    def close(self) -> None:
        if self._producer:
            abandon(self._producer)
        self._producer = None


def abandon(client: KafkaProducer) -> None:
    """Close at once. `close` itself flushes first, and stays open if the flush times out."""
    client.flush = lambda timeout: None
    client.close(timeout=0)
