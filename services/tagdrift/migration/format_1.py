"""Stored format 1: what each lane, blob and text was called, and how its bytes were laid out."""

from collections.abc import Sequence
from datetime import date
from typing import Any, Protocol

import numpy as np
from msgspec import Struct, convert

from tagdrift.geo import Geography, load_geography
from tagdrift.movement import Scores
from tagdrift.pipeline.alert import Count
from tagdrift.pipeline.topic import STREAM, Topic
from tagdrift.pipeline.tracking import Tracking
from tagdrift.settings.rules import Rules
from tagdrift.spelling import fold

VERSION = 1
SHARDS = range(16)
COUNTIES = 3142  # they are the first leaves of `us`

# What 0.1.0 did, in the settings that came after it.
IMPLIED = {"geography": "us", "topics": ["hashtags"], "spans": ["day"], "day_start": 0.0}

# Lanes of an open day, blobs of a closed one, and texts. A shard's end in ":SHARD".
LEDGER, GAPS, MENTIONS = "ledger", "gaps", "mentions"
TALLY, RECORD, SCORES, ALERTS = "tally", "record", "scores", "alerts"
FRAMES, TAIL = "frames", "tail"  # the tail holds the small frames
WITNESSES, SHOWN = "witnesses", "shown"

LEDGER_ROW = np.dtype([("key", "<u8"), ("leaf", "<i2"), ("minute", "<u2"), ("method", "u1")])
MENTION_ROW = np.dtype(
    [
        ("key", "<u8"),
        ("author", "<u8"),
        ("time_ms", "<u4"),
        ("text_row", "<u4"),
        ("leaf", "<i2"),
        ("hour", "u1"),
    ]
)
CELL_ROW = np.dtype([("leaf", "<i2"), ("hours", "<u4"), ("count", "<u4")])
WITNESS_ROW = np.dtype(
    [("key", "<u8"), ("time_ms", "<u4"), ("text", "<u4"), ("text_row", "<u4"), ("leaf", "<i2")]
)


class Grouped(Struct, array_like=True):
    """Cells or witnesses, hashtag by hashtag."""

    hashtags: list[str]
    lengths: bytes
    rows: bytes


class Texts(Struct, array_like=True):
    """The posts that one batch's mentions point into."""

    ids: list[str]
    texts: list[str]
    retweets: bytes


class Mentions(Struct, array_like=True, gc=False):
    """One batch's chunk of a MENTIONS lane."""

    text: str
    hashtags: list[str]
    lengths: bytes
    rows: bytes


class Tally(Struct):
    methods: dict[str, int]
    duplicates: int
    by_county: bytes
    by_minute: bytes
    in_gap: bytes
    gapped: bool


class Shift(Struct):
    factors: list[tuple[int, float]]  # by zone
    p_value: float
    shift: float


class WholeStream(Struct):
    """A shift that most hashtags made alike, and the sum of their frames."""

    shift: Shift
    before: bytes
    after: bytes


class Record(Struct):
    rules: dict[str, Any]
    hours: int
    stream: WholeStream | None


class Score(Struct, array_like=True, gc=False):
    hashtag: str  # empty for the whole stream
    count: Count
    p_value: float
    shift: float
    reason: str
    scores: Scores


class StoredAlert(Struct):
    alert: dict[str, Any]
    post_keys: list[int]


class Store(Protocol):
    def blobs(self, day: date) -> dict[str, bytes]:
        """All of a closed day's; none for another day."""

    def texts(self, day: date, names: Sequence[str]) -> list[bytes | None]:
        """Each named text, or None where it has expired."""


def by_shard(*kinds: str) -> list[str]:
    return [f"{kind}:{shard}" for kind in kinds for shard in SHARDS]


def geography() -> Geography:
    return load_geography("us")


def rules(settings: dict[str, Any]) -> Rules:
    return convert(settings | IMPLIED, Rules)


def tracking(made_with: Rules) -> Tracking:
    """Hashtags and groups were counted; words, the whole stream and coarse places were not."""
    own = Tracking.of(made_with)
    return Tracking(["hashtag"], own.groups, own.grouped, coarse=False)


def topic(hashtag: str, made_with: Rules) -> Topic:
    if not hashtag:
        return STREAM
    name = fold(hashtag).replace("\n", " ")  # format 2 ends each name with a newline
    return Topic("group" if name in made_with.groups else "hashtag", name)


def zone(number: int) -> int:
    """Since format 1, `us` gained a coarse leaf for each state, and one window."""
    coarse_leaves, new_window = 51, 4228
    return number + coarse_leaves * (number >= COUNTIES) + (number >= new_window)
