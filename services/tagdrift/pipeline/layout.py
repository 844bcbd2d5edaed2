"""The stored format: what each lane, blob and text is called, and how its bytes are laid out.

A change here, or to a struct that `pack` stores, needs a new `FORMAT_VERSION` and a migration.
"""

import zlib
from typing import Any, TypeVar

import msgspec
import numpy as np
import zstandard

Value = TypeVar("Value")

SHARDS = 16

# Lanes of an open day.
LEDGER = "ledger"  # every post, to count duplicates and to see the stream as a whole
GAPS = "gaps"
MENTIONS = "mentions:{}"  # by shard: each use of a hashtag in a located post

# Blobs of a closed day.
TALLY = "tally"
RECORD = "record"
FRAMES = "frames:{}"
TAIL = "tail:{}"  # frames under TAIL_SIZE: most hashtags, and seldom read
SCORES = "scores:{}"
ALERTS = "alerts:{}"

# Texts. Those of a batch are named by their hash.
WITNESSES = "witnesses:{}"
SHOWN = "shown:{}"

TAIL_SIZE = 10

LEDGER_ROW = np.dtype([("key", "<u8"), ("county", "<i2"), ("minute", "<u2"), ("method", "u1")])
MENTION_ROW = np.dtype(
    [
        ("key", "<u8"),
        ("author", "<u8"),
        ("time_ms", "<u4"),  # since the day began
        ("text_row", "<u4"),
        ("county", "<i2"),
        ("hour", "u1"),
    ]
)
CELL_ROW = np.dtype([("county", "<i2"), ("hours", "<u4"), ("count", "<u4")])
WITNESS_ROW = np.dtype(
    [("key", "<u8"), ("time_ms", "<u4"), ("text", "<u4"), ("text_row", "<u4"), ("county", "<i2")]
)
COUNT = np.dtype("<u4")


class Mentions(msgspec.Struct, array_like=True, gc=False):
    """One chunk of a MENTIONS lane. Its rows are grouped by hashtag."""

    text: str
    hashtags: list[str]
    lengths: bytes
    rows: bytes


class Texts(msgspec.Struct, array_like=True, gc=False):
    """The posts that one batch's mentions point into. Only the few that are wanted get decoded."""

    ids: list[msgspec.Raw]
    texts: list[msgspec.Raw]
    retweets: bytes


def shard_of(hashtag: str) -> int:
    return zlib.crc32(hashtag.encode()) % SHARDS


def pack(value: Any) -> bytes:
    return zstandard.compress(msgspec.msgpack.encode(value), 1)


def unpack(data: bytes, kind: type[Value]) -> Value:
    return msgspec.msgpack.decode(zstandard.decompress(data), type=kind)
