"""Control records that ride on the posts topic, in order with the posts."""

from datetime import date
from typing import Annotated, Any

import msgspec
from kafka import KafkaProducer

MARKER_KEY = b"tagdrift.marker"
_MAX_BYTES = 512

_Time = Annotated[int, msgspec.Meta(ge=0, le=4_102_444_800_000)]  # up to the year 2100


class DayEnd(msgspec.Struct, frozen=True, tag="day_end"):
    """No more posts of this day, or an earlier one, follow on this partition."""

    day: date


class HourEnd(msgspec.Struct, frozen=True, tag="hour_end"):
    """The hours that are over at this time have ended. Later posts of them count for their day."""

    end_ms: _Time


class Gap(msgspec.Struct, frozen=True, tag="gap"):
    """The source was not capturing between these two times."""

    start_ms: _Time
    end_ms: _Time

    def __post_init__(self) -> None:
        if self.end_ms < self.start_ms:
            raise ValueError("a gap cannot end before it starts")


Marker = DayEnd | HourEnd | Gap

_decoder: msgspec.json.Decoder[Marker] = msgspec.json.Decoder(Marker)


def decode_marker(value: bytes | None) -> Marker:
    """Raises `msgspec.DecodeError` for anything else."""
    if len(value or b"") > _MAX_BYTES:  # also too short to be nested past the decoder's depth
        raise msgspec.DecodeError(f"it is over the limit of {_MAX_BYTES} bytes")
    try:
        return _decoder.decode(value or b"")
    except UnicodeDecodeError:
        raise msgspec.DecodeError("it is not UTF-8") from None


def send_marker(producer: KafkaProducer, topic: str, marker: Marker) -> list[Any]:
    """Write it to every partition, and return the futures of those writes."""
    value = msgspec.json.encode(marker)
    return [
        producer.send(topic, value, key=MARKER_KEY, partition=partition)
        for partition in sorted(producer.partitions_for(topic))
    ]
