"""Which hours two days can fairly be compared on.

A missing evening takes western authors away, which is not movement. Minutes count as lost when a
gap was reported for them (a dropped connection, lost offsets, an archive's two ends), or when
they lie in a silence that other days say should have held many posts.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tagdrift.pipeline import runs
from tagdrift.pipeline.calendar import DAY_MINUTES, MINUTE_MS, Calendar

SILENCE_POSTS = 50
_RUNNING_DAYS = 5  # so many earlier days with posts, however few, are a sparse stream
_STRAY_SHARE = 0.05  # a day with less than this of the days compared holds only strays
# An hour that lost only some minutes is kept, unless the other day has this much in them.
NOTICEABLE_POSTS = 10
NOTICEABLE_SHARE = 0.1

Minutes = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Capture:
    """What the stream delivered on one day, minute by minute from its start."""

    posts: NDArray[np.int64]
    in_gap: Minutes


def archive_gaps(calendar: Calendar, first_ms: int, last_ms: int) -> list[tuple[int, int]]:
    """The parts of an archive's first and last days that lie outside it."""
    return [
        (calendar.start_ms(calendar.day_of(first_ms)), first_ms),
        (last_ms + 1, calendar.end_ms(calendar.day_of(last_ms))),
    ]


def minutes_in(
    gaps: Iterable[tuple[int, int]], calendar: Calendar, start_ms: int, end_ms: int
) -> Minutes:
    """The clock minutes of the day between `start_ms` and `end_ms` that lie wholly in a gap."""
    in_gap = np.zeros(DAY_MINUTES, bool)
    for gap_start_ms, gap_end_ms in gaps:
        first, end = (
            -(-max(gap_start_ms, start_ms) // MINUTE_MS),
            min(gap_end_ms, end_ms) // MINUTE_MS,
        )
        in_gap[calendar.split(np.arange(first, end) * MINUTE_MS)[1]] = True
    return in_gap


def common_hours(
    before: Capture, after: Capture, earlier: Sequence[Capture], between: Sequence[Capture] = ()
) -> int:
    """A mask of the hours that both days cover, given the days `earlier` and `between`."""
    is_running = len(earlier) >= _RUNNING_DAYS
    least = _STRAY_SHARE * min(before.posts.sum(), after.posts.sum())
    earlier, between = ([d for d in days if d.posts.sum() >= least] for days in (earlier, between))
    if not (earlier or is_running):
        # A capture begins with its first post, also when it resumes after a long break.
        before = Capture(before.posts, before.in_gap | (before.posts.cumsum() == 0))
    history = [*earlier, before, *between]
    hourly = np.sort([_by_hour(day.posts) for day in history], axis=0)
    usual = hourly[(len(hourly) - 1) // 2]
    usual_total = sorted(day.posts.sum() for day in history)[(len(history) - 1) // 2]
    missing, damaged = np.zeros((2, 24), bool)
    for day, other in ((before, after), (after, before)):
        others = _by_hour(other.posts)
        # An outbreak day says little of what a quiet one should hold: scale it to a usual day.
        expected = np.maximum(usual, others * min(1, usual_total / max(int(others.sum()), 1)))
        lost = day.in_gap | _silence(day.posts, expected)
        missing |= _by_hour(lost) == 60
        missed = _by_hour(other.posts * lost)
        damaged |= missed >= np.maximum(NOTICEABLE_POSTS, NOTICEABLE_SHARE * others)
    kept = ~missing & ~damaged
    # Where the days meet mostly in damaged hours, those are all there is, and the same time of day.
    if any(
        2 * (h := _by_hour(day.posts))[kept].sum() < h[~missing].sum() for day in (before, after)
    ):
        kept = ~missing
    return int((1 << np.flatnonzero(kept)).sum())


def _silence(posts: NDArray[np.int64], expected_hourly: NDArray[np.float64]) -> Minutes:
    silent = posts == 0
    begins = runs.starts(silent)
    expected = np.add.reduceat(np.repeat(expected_hourly, 60), begins) / 60
    return silent & np.repeat(expected >= SILENCE_POSTS, runs.lengths(begins, DAY_MINUTES))


def _by_hour(minutes: NDArray[np.int64] | Minutes) -> NDArray[np.int64]:
    return minutes.reshape(24, 60).sum(axis=1)
