"""A comparison: two windows of one topic. Each span is a way to choose the windows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from scipy import sparse

from tagdrift.movement import Counts, Pair
from tagdrift.movement.thinning import rounded
from tagdrift.pipeline import coverage, layout
from tagdrift.pipeline.alert import Window, Windows
from tagdrift.pipeline.archive import Archive, earlier_days
from tagdrift.pipeline.calendar import ONE_DAY, Calendar, Period
from tagdrift.pipeline.frames import ALL_HOURS
from tagdrift.pipeline.records import Basis
from tagdrift.pipeline.topic import Keys, Topic
from tagdrift.pipeline.tracking import Tracking
from tagdrift.settings.rules import Span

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
            sum(archive.frame(topic, period).counts(basis.hours) for period in periods)
            for periods in (basis.before, basis.after)
        )
        if basis.span != "hours":
            # The same people may post every day, so a range is worth no more than its mean day.
            before, after = rounded(before / len(basis.before)), rounded(after / len(basis.after))
        return cls(topic, basis, before, after)  # type: ignore[arg-type]

    @property
    def frames(self) -> Pair:
        return self.before, self.after


def matrices(
    archive: Archive, keys: Keys, shards: Sequence[int], basis: Basis
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Both frames of many topics, as [keys, leaves]."""
    before, after = (
        [archive.frames(period, shards).matrix(keys, basis.hours) for period in periods]
        for periods in (basis.before, basis.after)
    )
    return sum(before[1:], before[0]), sum(after[1:], after[0])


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
    periods = [period]
    for _ in range(_BASELINE_WINDOWS):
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
    first, own = min(known), layout.window_hours(period)
    start = calendar.instant(period.day, own.start)
    window = Windows(
        Window(calendar.instant(first.day, layout.window_hours(first).start), start),
        Window(start, calendar.instant(period.day, own.stop)),
    )
    duration = len(own) * (1 - now.lost) / max(covered, 0.5)
    tracking = Tracking.common(tally.tracking for tally in (now, *known.values()))
    yield Basis("hours", list(known), [period], ALL_HOURS, duration, window, tracking)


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
