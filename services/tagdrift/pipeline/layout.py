"""The stored format: what each lane, blob and text is called, and how its bytes are laid out.

A change here, or to a struct that `pack` stores, needs a new `FORMAT_VERSION` and a migration.
"""

import threading
from typing import Any, TypeVar

import msgspec
import numpy as np
import pyarrow as pa
import zstandard

from tagdrift.pipeline.calendar import Period
from tagdrift.pipeline.store import Blob
from tagdrift.pipeline.tracking import Tracking

Value = TypeVar("Value")

# Lanes of an open day. Those of its hours are named "0" to "23".
STRAGGLERS = "stragglers"  # posts that count for the day, but in no hour
GAPS = "gaps"
WINDOW_HOURS = 3  # an hour's frame holds the hours before it too, back to the start of the day

# Blobs of a period, by the step that writes them.
FRAMES, TALLY = "frames", "tally"  # fold; the tally is kept with the whole stream's shard
RECORD = "record"
SCORES, FINDINGS = "scores", "findings"  # test
TOLD, ALERTS = "told", "alerts"  # tell
MEASURES = "measures"

SHOWN = "shown"  # the text of a period's alerts. A batch's text is named by its hash.

# Every post, to count duplicates and to see when the stream was flowing.
ARRIVAL_ROW = np.dtype([("key", "<u8"), ("leaf", "<i4"), ("minute", "<u2"), ("method", "u1")])
POST_ROW = np.dtype(
    [
        ("key", "<u8"),
        ("author", "<u8"),
        ("time_ms", "<u4"),  # since the day began
        ("leaf", "<u4"),
        ("hour", "u1"),
        ("retweet", "?"),
        ("has_author", "?"),
        ("has_x_id", "?"),
    ]
)
COUNT, KEY = np.dtype("<u4"), np.dtype("<u8")


class PostChunk(msgspec.Struct, array_like=True, gc=False):
    """One batch's posts of one lane. A mention is one use of a topic in a counted post."""

    text: str  # names this chunk, and the `PostTexts` of its posts
    tracking: msgspec.Raw  # a Tracking
    arrivals: bytes  # ARRIVAL_ROW
    posts: bytes  # POST_ROW, of those that are located and counted
    sketches: bytes  # a `content.copies.SKETCH` of each; none unless words are tracked
    topics: bytes  # KEY, ascending
    names: bytes  # of those topics, each followed by a newline
    lengths: bytes  # COUNT: each topic's mentions
    mentions: bytes  # COUNT: the row in `posts` of each mention, topic by topic


class Strings(msgspec.Struct, array_like=True, gc=False):
    """A column of strings, as Arrow lays it out."""

    offsets: bytes
    data: bytes

    @classmethod
    def of(cls, column: pa.StringArray) -> "Strings":
        _, offsets, data = column.buffers()
        own = np.frombuffer(offsets, "<i4")[column.offset :][: len(column) + 1]
        return cls(
            (own - own[0]).tobytes(), (data or pa.py_buffer(b""))[own[0] : own[-1]].to_pybytes()
        )

    def __getitem__(self, row: int) -> str:
        start, stop = np.frombuffer(self.offsets, "<i4", 2, 4 * row).tolist()
        return self.data[start:stop].decode()


class PostTexts(msgspec.Struct, array_like=True, gc=False):
    ids: Strings
    texts: Strings


def lanes(period: Period) -> list[str]:
    """The lanes whose posts a period's frames hold."""
    if period.is_day:
        return [*map(str, range(24)), STRAGGLERS]
    return [str(hour) for hour in window_hours(period)]


def window_hours(period: Period) -> range:
    return range(max(period.hour + 1 - WINDOW_HOURS, 0), period.hour + 1)


def name(what: str, period: Period) -> str:
    return what if period.is_day else f"{what}:{period.hour}"


def blob(what: str, period: Period, shard: int | None = None) -> Blob:
    return Blob(name(what, period), shard)


def encode_tracking(tracking: Tracking) -> msgspec.Raw:
    return msgspec.Raw(msgspec.msgpack.encode(tracking))


class _Zstandard(threading.local):
    """To set these up takes longer than to pack a small value, and threads cannot share them."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(1).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_zstandard = _Zstandard()


def pack(value: Any) -> bytes:
    return _zstandard.compress(msgspec.msgpack.encode(value))


def unpack(data: bytes, kind: type[Value]) -> Value:
    return msgspec.msgpack.decode(_zstandard.decompress(data), type=kind)
