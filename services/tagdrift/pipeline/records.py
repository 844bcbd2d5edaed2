"""What is kept of a closed day besides its frames."""

from datetime import date

import numpy as np
from msgspec import Struct

from tagdrift.movement import Counts, Scores, StreamShift
from tagdrift.pipeline import layout
from tagdrift.pipeline.alert import Alert, Count
from tagdrift.pipeline.coverage import Capture
from tagdrift.settings.rules import Rules

HISTORY_DAYS = 28
STREAM = ""  # stands for the whole stream where a hashtag would


def to_bytes(counts: Counts) -> bytes:
    return counts.astype(layout.COUNT).tobytes()


def to_counts(data: bytes) -> Counts:
    return np.frombuffer(data, layout.COUNT).astype(np.int64)


class Tally(Struct):
    """The whole stream on one day, each post counted once."""

    methods: dict[str, int]  # posts by how they were placed; "none" is the unlocated
    duplicates: int
    hashtags: int
    largest: list[int]  # each shard's largest frame
    by_county: bytes
    by_minute: bytes
    in_gap: bytes  # a flag a minute
    gapped: bool
    cutoffs: dict[int, int]  # live only: each partition's first offset past the day

    @property
    def located(self) -> int:
        return sum(self.methods.values()) - self.unlocated

    @property
    def unlocated(self) -> int:
        return self.methods["none"]

    def capture(self) -> Capture:
        return Capture(to_counts(self.by_minute), np.frombuffer(self.in_gap, bool))


class WholeStream(Struct):
    """A shift that most hashtags made alike, and the sum of their frames."""

    shift: StreamShift
    before: bytes
    after: bytes


class DayRecord(Struct):
    """What every scorer of a day must agree on."""

    rules: Rules
    hours: int  # mask of the hours that this day and the one before both cover
    stream: WholeStream | None


class Score(Struct, array_like=True, gc=False):
    """One hashtag compared with the day before. `since` opens its episode, if it alerted."""

    hashtag: str
    count: Count
    p_value: float
    shift: float
    reason: str
    scores: Scores
    since: date | None


class StoredAlert(Struct):
    alert: Alert  # without text, which must expire
    post_keys: list[int]
