"""A comparison: two windows of one topic. Each span is a way to choose the windows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from scipy import sparse

from tagdrift.movement import Counts, Pair
from tagdrift.movement.thinning import rounded
from tagdrift.pipeline import coverage, layout
from tagdrift.pipeline.alert import Window, Windows
from tagdrift.pipeline.archive import Archive, earlier_days
from tagdrift.pipeline.calendar import ONE_DAY, Calendar, Period
from tagdrift.pipeline.frames import ALL_HOURS, as_matrix
from tagdrift.pipeline.records import Basis
from tagdrift.pipeline.topic import Keys, Topic, shards_of
from tagdrift.pipeline.tracking import Tracking
from tagdrift.settings.rules import Rules, Span

DRIFT_DAYS = (2, 3, 5, 7)
_BASELINE_WINDOWS = 24 // layout.WINDOW_HOURS
_MOST_LOST = 0.5  # of an hour's window


@dataclass(frozen=True)
class Comparison:
    topic: Topic
    basis: Basis
    before: Counts
    after: Counts

    @classmethod
    def of(cls, archive: Archive, topic: Topic, basis: Basis) -> "Comparison":
        before, after = (
            np.sum([archive.frame(topic, period).counts(basis.hours) for period in periods], axis=0)
            for periods in (basis.before, basis.after)
        )
        if not basis.tracking.coarse:
            for frame in (before, after):
                frame[archive.geography.tree.exact_count :] = 0
        if basis.span != "hours" and len(basis.before + basis.after) > 2:
            # The same people may post every day, so a range is worth no more than its mean day.
            before, after = rounded(before / len(basis.before)), rounded(after / len(basis.after))
        return cls(topic, basis, before, after)

    @property
    def frames(self) -> Pair:
        return self.before, self.after


def matrices(
    archive: Archive, keys: Keys, basis: Basis
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Both frames of many topics, as [keys, leaves]. The keys must ascend."""

    def summed(periods: Sequence[Period]) -> sparse.csr_array:
        if len(periods) > 1:  # in halves, so that no cell is copied more often than it must be
            return summed(periods[: len(periods) // 2]) + summed(periods[len(periods) // 2 :])
        parts = [frames.cells(keys, basis.hours) for frames in archive.parts(periods[0], shards)]
        lengths, leaves, counts = zip(*parts, strict=True)
        cells = np.concatenate(leaves), np.concatenate(counts)
        matrix = as_matrix(np.sum(lengths, axis=0), *cells, tree.leaf_count)
        if not basis.tracking.coarse:
            matrix.data[matrix.indices >= tree.exact_count] = 0
            matrix.eliminate_zeros()
        return matrix

    tree, shards = archive.geography.tree, np.unique(shards_of(keys)).tolist()
    return summed(basis.before), summed(basis.after)


def between_days(
    archive: Archive, calendar: Calendar, before: Sequence[date], after: Sequence[date]
) -> Basis | None:
    """Days or ranges of days, on the hours that all of them cover. None if there are none."""
    tallies = [archive.tally(day) for day in (*before, *after)]
    if not all(tallies):
        return None
    hours = ALL_HOURS
    # Each day meets one from the other side, which is enough to find the hours it lacks.
    for at in range(max(len(before), len(after))):
        hours &= _common_hours(archive, *sorted(days[at % len(days)] for days in (before, after)))
    if not hours:
        return None
    windows = (
        Window(calendar.instant(days[0]), calendar.instant(days[-1], 24))
        for days in (before, after)
    )
    return Basis(
        "day" if after[-1] - before[0] == ONE_DAY else "drift",
        [Period(day) for day in before],
        [Period(day) for day in after],
        hours,
        1.0,
        Windows(*windows),
        Tracking.common(tally.tracking for tally in tallies if tally),
    )


def _yesterday(archive: Archive, calendar: Calendar, period: Period) -> Iterator[Basis | None]:
    if period.is_day:
        yield between_days(archive, calendar, [period.day - ONE_DAY], [period.day])


def _days_before(archive: Archive, calendar: Calendar, period: Period) -> Iterator[Basis | None]:
    """Single days: a sum of days would count a regular author again and again."""
    for days in DRIFT_DAYS if period.is_day else ():
        yield between_days(archive, calendar, [period.day - ONE_DAY * days], [period.day])


def _hours_before(archive: Archive, calendar: Calendar, period: Period) -> Iterator[Basis | None]:
    """The day before the window, as windows of the same length, so that regulars weigh alike."""
    now = None if period.is_day else archive.hour_tally(period)
    if not now or not now.has_posts or now.lost > _MOST_LOST:
        return
    after, mask = last_hours(period)
    periods = [period, hours_earlier(period, layout.WINDOW_HOURS)]
    for _ in range(_BASELINE_WINDOWS - 1):
        periods.append(hours_earlier(periods[-1], len(layout.window_hours(periods[-1]))))
    tallies = {earlier: archive.hour_tally(earlier) for earlier in reversed(periods[1:])}
    if not (known := {earlier: tally for earlier, tally in tallies.items() if tally}):
        return
    # A quiet window in the middle of a capture counts; one from before it began does not.
    covered = sum(
        len(layout.window_hours(earlier)) * (1 - (tally.lost if tally else 0))
        for earlier, tally in tallies.items()
        if tally or earlier > min(known)
    )
    first, start = min(known), hours_earlier(period, layout.WINDOW_HOURS - 1)
    window = Windows(
        Window(
            calendar.instant(first.day, layout.window_hours(first).start), calendar.instant(*start)
        ),
        Window(calendar.instant(*start), calendar.instant(period.day, period.hour + 1)),
    )
    duration = layout.WINDOW_HOURS * (1 - now.lost) / max(covered, 0.5)
    tracking = Tracking.common(tally.tracking for tally in (now, *known.values()))
    yield Basis("hours", list(known), after, mask, duration, window, tracking)


def last_hours(period: Period) -> tuple[list[Period], int]:
    """The frames that make up an hour's window, and the mask of hours for a day's among them.

    An hour's frame stops at the start of its day, so the day before supplies the rest.
    """
    missing = layout.WINDOW_HOURS - len(layout.window_hours(period))
    if not missing:
        return [period], ALL_HOURS
    return [Period(period.day - ONE_DAY), period], ALL_HOURS ^ ALL_HOURS >> missing


def least_size(period: Period, rules: Rules) -> int:
    """Of a period's frame, for its topic to be tested. Half of its share will do early in a day."""
    hours = layout.WINDOW_HOURS if period.is_day else len(layout.window_hours(period))
    if hours == layout.WINDOW_HOURS:
        return rules.min_count
    return max(rules.min_count * hours // (2 * layout.WINDOW_HOURS), 3)


def hours_earlier(period: Period, hours: int) -> Period:
    days, hour = divmod(period.hour - hours, 24)
    return Period(period.day + ONE_DAY * days, hour)


@dataclass(frozen=True)
class SpanRule:
    bases: Callable[[Archive, Calendar, Period], Iterator[Basis | None]]
    tests_a_day: int  # which share `alpha` between them


SPANS: dict[Span, SpanRule] = {
    "day": SpanRule(_yesterday, 1),
    "hours": SpanRule(_hours_before, 24),
    "drift": SpanRule(_days_before, len(DRIFT_DAYS)),
}


def _common_hours(archive: Archive, first_day: date, second_day: date) -> int:
    tallies = {
        day: archive.tally(day) for day in (*earlier_days(second_day), first_day, second_day)
    }
    captures = {day: tally.capture() for day, tally in tallies.items() if tally}
    return coverage.common_hours(
        captures[first_day],
        captures[second_day],
        [capture for day, capture in captures.items() if day < first_day],
        [capture for day, capture in captures.items() if first_day < day < second_day],
    )
