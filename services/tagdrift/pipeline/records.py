"""What each step keeps of a period, besides its frames."""

from datetime import date

import numpy as np
from msgspec import Struct

from tagdrift.movement import Changed, Counts, Scores, StreamShift
from tagdrift.movement.wobble import Wobble
from tagdrift.pipeline import layout
from tagdrift.pipeline.alert import Alert, Count, Episode, Windows
from tagdrift.pipeline.calendar import Period
from tagdrift.pipeline.coverage import Capture
from tagdrift.pipeline.topic import Topic
from tagdrift.pipeline.tracking import Tracking
from tagdrift.settings.rules import Rules, Span

HISTORY_DAYS = 28


class Sparse(Struct, array_like=True, gc=False):
    """A frame's occupied leaves."""

    leaves: bytes
    counts: bytes

    @classmethod
    def of(cls, frame: Counts) -> "Sparse":
        leaves = np.flatnonzero(frame)
        return cls(*(column.astype(layout.COUNT).tobytes() for column in (leaves, frame[leaves])))

    @property
    def size(self) -> int:
        return int(np.frombuffer(self.counts, layout.COUNT).sum())

    def dense(self, leaf_count: int) -> Counts:
        frame = np.zeros(leaf_count, np.int64)
        frame[np.frombuffer(self.leaves, layout.COUNT)] = np.frombuffer(self.counts, layout.COUNT)
        return frame


class Tally(Struct):
    """The whole stream on one day, each post counted once."""

    tracking: Tracking
    methods: dict[str, int]  # posts by each of `geo.METHODS`
    duplicates: int
    by_leaf: Sparse
    by_minute: bytes
    in_gap: bytes  # a flag a minute
    gapped: bool

    @property
    def located(self) -> int:
        return sum(self.methods.values()) - self.unlocated

    @property
    def unlocated(self) -> int:
        return self.methods["none"] + self.methods.get("abroad", 0)

    def capture(self) -> Capture:
        posts = np.frombuffer(self.by_minute, layout.COUNT).astype(np.int64)
        return Capture(posts, np.frombuffer(self.in_gap, bool))


class HourTally(Struct):
    tracking: Tracking
    has_posts: bool  # in its own hour, the last of its window
    lost: float  # the share of the window that lies in a gap


class Basis(Struct):
    """What one period is compared with. It is the same for every topic."""

    span: Span
    before: list[Period]  # their frames are summed
    after: list[Period]
    hours: int  # the mask of the hours that count in a day's frame
    duration: float  # of the second window, over the first's
    window: Windows
    tracking: Tracking
    stream_zones: list[int] = []  # where the whole stream's own map changed


class Record(Struct):
    """What every scorer of a period must agree on."""

    rules: Rules
    bases: list[Basis]
    topics: list[int]  # how many of each of `KINDS` are large enough to test
    shift: StreamShift | None = None  # that most hashtags made alike since the day before
    wobble: Wobble | None = None  # to lend to topics with no history

    @property
    def hours(self) -> int:
        """The mask of the hours that this day and the one before both cover."""
        return next((basis.hours for basis in self.bases if basis.span == "day"), 0)


class Score(Struct, array_like=True, gc=False):
    """One topic compared with the day before. `scores` is None where it was not measured."""

    topic: Topic
    count: Count
    p_value: float
    shift: float
    reason: str
    scores: Scores | None = None


class Finding(Struct):
    """A comparison that passed every test. Whether it is news is yet to be decided."""

    topic: Topic
    is_onset: bool
    basis: Basis
    p_value: float
    shift: float
    changed: Changed
    frames: tuple[Sparse, Sparse]
    tested: tuple[Sparse, Sparse]  # net of the stream; for an onset, the first is the stream's
    follows_stream: bool = False  # the rest of the stream changed likewise
    net_of_stream: bool = False


class Sighting(Struct):
    """What became of a finding. `reason` is "moved" if it alerted."""

    topic: Topic
    span: Span
    period: Period
    since: date  # the day that it was compared with
    changed: Changed
    reason: str
    episode: Episode
    story: str | None


class Told(Struct):
    sightings: list[Sighting]
    # Whether two topics were in the same posts. A sweep has no posts to look at.
    together: list[tuple[Topic, Topic, bool]]


class StoredAlert(Struct):
    alert: Alert  # without text, which must expire; with spare posts, in case some are deleted
    post_keys: list[int]
    frames: tuple[Sparse, Sparse]
