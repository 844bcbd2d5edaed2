"""Kafka: the names of topics and groups, and clients whose security is set in one place."""

from tagdrift.broker.clients import admin, consumer, producer, reaching_kafka
from tagdrift.broker.markers import (
    MARKER_KEY,
    DayEnd,
    Gap,
    HourEnd,
    Marker,
    decode_marker,
    send_marker,
)
from tagdrift.broker.topics import Topics, TopicWatch, ensure_topics

__all__ = [
    "MARKER_KEY",
    "DayEnd",
    "Gap",
    "HourEnd",
    "Marker",
    "TopicWatch",
    "Topics",
    "admin",
    "consumer",
    "decode_marker",
    "ensure_topics",
    "producer",
    "reaching_kafka",
    "send_marker",
]
