"""One hashtag, day by day: its size, its frame, and why it did or did not alert."""

from datetime import date
from functools import cache

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from tagdrift.geo import tree
from tagdrift.movement import Counts, Scores
from tagdrift.pipeline import Archive, shard_of
from tagdrift.pipeline.calendar import ONE_DAY
from tagdrift.pipeline.frames import Frame


class HashtagDay(Struct, omit_defaults=True):
    """`reason` is the verdict's, or says why there was no test; docs/dashboard.md lists them."""

    day: date
    count: int
    reason: str
    hours: int = 24  # how many were compared
    p_value: float | None = None
    shift: float | None = None
    scores: Scores | None = None
    alert: str | None = None  # its id
    text: str | None = None  # its sentence
    frame: dict[str, int] | None = None


def closed_day(archive: Archive, hashtag: str, day: date, frame: Frame) -> HashtagDay:
    record, size = archive.record(day), frame.size
    if record is None:
        return HashtagDay(day, size, "unscored")
    rules, hours = record.rules, record.hours.bit_count()
    if size < rules.min_count:
        return HashtagDay(day, size, "too_few")
    if score := archive.score(hashtag, day):
        return HashtagDay(day, size, score.reason, hours, score.p_value, score.shift, score.scores)
    if not rules.wanted([hashtag]):
        reason = "not_watched"
    elif archive.tally(day - ONE_DAY) is None:
        reason = "no_previous_day"
    elif hashtag not in archive.sizes(day - ONE_DAY, shard_of(hashtag), rules.min_count):
        reason = "too_few_before"
    elif archive.is_scored(day, shard_of(hashtag)):
        reason = "no_common_hours"
    else:
        reason = "unscored"
    return HashtagDay(day, size, reason)


def by_fips(counts: Counts) -> dict[str, int]:
    """A frame as the API gives it: the occupied counties only."""
    occupied = np.flatnonzero(counts)
    return dict(zip(_fips()[occupied].tolist(), counts[occupied].tolist(), strict=True))


@cache
def _fips() -> NDArray[np.object_]:
    return np.array([region.id for region in tree().regions[: tree().leaf_count]], object)
