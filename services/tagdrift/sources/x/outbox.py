"""Holds what was received until Kafka has acknowledged it."""

from collections import deque
from dataclasses import dataclass, field
from typing import Any

from kafka import KafkaProducer
from kafka.errors import KafkaError

from tagdrift.broker import Gap, send_marker


@dataclass
class _Parcel:
    contents: list[bytes] | Gap
    until_ms: int
    futures: list[Any] = field(default_factory=list)
    is_sent: bool = False


class Outbox:
    """What may have failed is sent again, since a duplicate is counted once."""

    def __init__(self, producer: KafkaProducer, topic: str) -> None:
        self._producer = producer
        self._topic = topic
        self._parcels: deque[_Parcel] = deque()
        self.delivered_ms = 0  # all that was added up to this time is on the topic
        self.last_error = "no acknowledgement"

    def add(self, contents: list[bytes] | Gap, until_ms: int) -> None:
        self._parcels.append(parcel := _Parcel(contents, until_ms))
        self._send(parcel)

    def settle(self) -> None:
        """Forget what has been acknowledged, and send again what has failed."""
        while self._parcels:
            parcel = self._parcels[0]
            if not all(future.is_done for future in parcel.futures):
                return
            if failed := [at for at, f in enumerate(parcel.futures) if f.failed()]:
                self.last_error = str(parcel.futures[failed[0]].exception)
                if isinstance(parcel.contents, list):
                    parcel.contents = [parcel.contents[at] for at in failed]
            if failed or not parcel.is_sent:
                self._send(parcel)
                return
            self.delivered_ms = self._parcels.popleft().until_ms

    def oldest_ms(self) -> int | None:
        return self._parcels[0].until_ms if self._parcels else None

    def held_posts(self) -> int:
        return sum(len(p.contents) for p in self._parcels if isinstance(p.contents, list))

    def _send(self, parcel: _Parcel) -> None:
        try:
            if isinstance(parcel.contents, Gap):
                parcel.futures = send_marker(self._producer, self._topic, parcel.contents)
            else:
                parcel.futures = [self._producer.send(self._topic, v) for v in parcel.contents]
            parcel.is_sent = True
        except KafkaError as error:
            parcel.futures, parcel.is_sent, self.last_error = [], False, str(error)
