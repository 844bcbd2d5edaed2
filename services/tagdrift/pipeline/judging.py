"""Judges one comparison, with all that the archive knows of its topic and of the stream."""

from datetime import date, timedelta
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from tagdrift.movement import (
    Counts,
    Pair,
    Thresholds,
    Verdict,
    changed_regions,
    clock,
    judge,
    onset,
)
from tagdrift.movement.counts import Floats
from tagdrift.movement.scan import Scan
from tagdrift.movement.stream_shift import growth
from tagdrift.movement.thinning import by_leaf
from tagdrift.movement.verdict import Check
from tagdrift.movement.wobble import MIN_PAIRS, TYPICAL_WOBBLE, Wobble, usual_wobble
from tagdrift.pipeline.alert import Window
from tagdrift.pipeline.archive import Archive, earlier_days
from tagdrift.pipeline.calendar import ONE_DAY, Period
from tagdrift.pipeline.comparison import SPANS, Comparison, hours_earlier, last_hours
from tagdrift.pipeline.frames import ALL_HOURS
from tagdrift.pipeline.records import Basis, Finding, Record, Sparse
from tagdrift.pipeline.topic import KINDS, STREAM, Topic

# Up to this many tests a day, of one kind of topic and one span, each get all of `alpha`. More
# share as much between them, so that false alerts do not grow with the stream.
FAMILY = {"hashtag": 100, "group": 100, "word": 25, "stream": 25}
USUAL_DAYS = 7  # of the stream, for an onset to be judged against
RECENT_DAYS = 4  # that an onset must top: a topic that only took the weekend off has none
_STREAM_PRIOR = 200  # authors, so that a topic has peers wherever the stream has people
_KNOWN_RHYTHM = timedelta(hours=15)


class Judge:
    """For the comparisons that share one basis."""

    def __init__(self, archive: Archive, record: Record, basis: Basis) -> None:
        self.rules = record.rules
        self._archive, self._geography = archive, archive.geography
        self._record, self._basis, self._period = record, basis, basis.after[-1]
        self._is_hourly = basis.span == "hours"
        self._shift = record.shift if basis.span == "day" else None

    def thresholds(self, topic: Topic) -> Thresholds:
        tests = self._record.topics[KINDS.index(topic.kind)] * SPANS[self._basis.span].tests_a_day
        alpha = self.rules.alpha / max(tests / FAMILY[topic.kind], 1)
        return Thresholds(alpha, self.rules.min_shift, either_end=self._is_hourly)

    def verdict(self, comparison: Comparison) -> Verdict:
        topic, thresholds = comparison.topic, self.thresholds(comparison.topic)

        def beats_wobble(frames: Pair, found: Scan) -> NDArray[np.bool_]:
            wobble = self._wobble(topic)
            if wobble is None:
                return np.ones(len(found.zone), bool)
            return wobble.exceeded(self._geography, frames, found, thresholds.alpha)

        checks: list[Check] = [
            ("no_rise", lambda _, found: self.rose(found) & self._tops_yesterday(topic, found)),
            *self._clock_checks(topic),
            ("usual_wobble", beats_wobble),
        ]
        factor = None
        if self._shift and topic != STREAM:
            factor = by_leaf(self._geography, self._shift.factors)
        return judge(self._geography, *comparison.frames, thresholds, factor, checks)

    def plain_verdict(self, comparison: Comparison) -> Verdict:
        """The scan's alone, at the whole of `alpha`."""
        thresholds = Thresholds(self.rules.alpha, self.rules.min_shift)
        return judge(self._geography, *comparison.frames, thresholds)

    def rose(self, found: Scan) -> NDArray[np.bool_]:
        """Within a day, only a place that gained authors, beyond its daily rhythm, is news."""
        if not self._is_hourly or not len(found.zone):
            return np.ones(len(found.zone), bool)
        return (found.change > 0) & (found.late >= self._least_rise[found.zone] * found.early)

    def finding(self, comparison: Comparison, verdict: Verdict) -> Finding:
        topic, follows = comparison.topic, False
        if self._basis.stream_zones and topic != STREAM and not self._shift:
            # Against the rest of the stream, or a topic that is most of it would explain itself.
            factor = growth(self._geography, self._basis.stream_zones, *self._others(comparison))
            checks: list[Check] = [("no_rise", lambda _, found: self.rose(found))]
            thresholds = self.thresholds(topic)
            follows = not judge(
                self._geography, *comparison.frames, thresholds, factor, checks
            ).moved
        return self._finding(comparison, verdict, follows)

    def shared_shift(self) -> Finding | None:
        """The stream's finding on a day when most hashtags shifted alike."""
        if not self._shift or self._shift.p_value >= self.rules.alpha:
            return None
        return self._finding(self._stream, self._shift.verdict())

    def onset(self, comparison: Comparison) -> Finding | None:
        topic, after, usual = comparison.topic, comparison.after, self._usual_stream
        if usual.sum() < self.rules.min_count:
            return None
        others, alpha = self._others(comparison), self.thresholds(topic).alpha
        days = filter(self._archive.tally, earlier_days(self._period.day, RECENT_DAYS))
        hours = ALL_HOURS if self._is_hourly else self._basis.hours
        recent = [self._archive.frame(topic, day).counts(hours) for day in days]
        earlier = [comparison.before, *recent]
        # The rise pays for the number of topics. Few get past it to be tested for their place.
        rise = onset.Rise(self._geography, earlier, others, self._basis.duration, alpha)
        checks: list[Check] = [("no_rise", rise), *self._clock_checks(topic)]
        thresholds = Thresholds(self.rules.alpha, self.rules.min_shift)
        verdict = onset.judge_onset(self._geography, usual, after, thresholds, checks)
        if not verdict.moved:
            return None
        follows = not onset.stands_out(self._geography, verdict.zones[0], others[1], after)
        return self._finding(comparison, verdict, follows, is_onset=True)

    def _finding(
        self,
        comparison: Comparison,
        verdict: Verdict,
        follows: bool = False,
        is_onset: bool = False,
    ) -> Finding:
        tested, gains = verdict.frames or comparison.frames, self._is_hourly or is_onset
        changed = changed_regions(self._geography, *tested, verdict, gains=gains)
        if self._is_hourly and len(changed.gained) > 1:
            changed = changed._replace(
                gained=self._beyond_the_sun(comparison.topic, tested, changed.gained)
            )
        return Finding(
            comparison.topic,
            is_onset,
            self._basis,
            verdict.p_value,
            verdict.shift,
            changed,
            (Sparse.of(comparison.before), Sparse.of(comparison.after)),
            (Sparse.of(tested[0]), Sparse.of(tested[1])),
            follows_stream=follows,
            net_of_stream=bool(self._shift) and not is_onset and comparison.topic != STREAM,
        )

    def _beyond_the_sun(self, topic: Topic, frames: Pair, gained: list[int]) -> list[int]:
        """Of the regions that gained, those that did not merely wake up; all, if none did more."""
        early, late = (self._geography.tree.totals(frame)[gained] for frame in frames)
        zones, ones = np.array(gained), np.ones(len(gained))
        found = Scan(0 * zones, zones, early, late, -ones, ones, ones)
        for _, check in self._clock_checks(topic):
            found = found.take(check(frames, found))
        return found.zone.tolist() or gained

    def _tops_yesterday(self, topic: Topic, found: Scan) -> NDArray[np.bool_]:
        """A topic has a daily rhythm of its own too, as "sunset" does."""
        if not self._is_hourly:
            return np.ones(len(found.zone), bool)
        frames = (self._hour(topic, hours_earlier(self._period, ago)) for ago in (23, 24))
        then = np.maximum(*map(self._geography.zones.totals, frames))
        return found.late >= clock.LEAST_RISE * then[found.zone]

    def _clock_checks(self, topic: Topic) -> list[Check]:
        if not self._is_hourly and clock.has_common_night(self._geography):
            return []

        def outruns(frames: Pair, found: Scan) -> NDArray[np.bool_]:
            # The latest hours of the first window may already hold a sweep's eastern start.
            periods = self._basis.before[: max(len(self._basis.before) // 2, 1)]
            own, stream = (
                np.sum([self._archive.frame(each, period).counts() for period in periods], axis=0)
                for each in (topic, STREAM)
            )
            usual = own + stream * min(_STREAM_PRIOR / max(stream.sum(), 1), 1)
            if not self._is_hourly:
                return clock.Clocks(self._geography, usual)(frames, found)
            window = self._basis.window.before
            is_short = window.end - window.start < _KNOWN_RHYTHM
            return clock.Clocks(self._geography, usual, hours_ago, is_short)(frames, found)

        @cache
        def hours_ago(hours: int) -> Counts:
            return self._hour(topic, hours_earlier(self._period, hours))

        return [("clock", outruns)]

    def _hour(self, topic: Topic, period: Period) -> Counts:
        periods, hours = last_hours(period)
        return np.sum([self._archive.frame(topic, each).counts(hours) for each in periods], axis=0)

    def _wobble(self, topic: Topic) -> Wobble | None:
        """From earlier pairs, but for those on which the whole stream shifted under the topic."""
        history = []
        days = earlier_days(self._period.day)
        frames = self._archive.history(topic, days)
        for day, before, after in zip(days[1:], frames, frames[1:], strict=False):
            if min(before.size, after.size) >= self.rules.min_count and (hours := self._calm(day)):
                history.append((before.counts(hours), after.counts(hours)))
        history = [pair for pair in history if all(map(np.any, pair))]
        if len(history) >= MIN_PAIRS:
            return usual_wobble(self._geography, history)
        if topic == STREAM:
            return None
        yesterday = self._archive.record(self._period.day - ONE_DAY)
        common = self._record.wobble or (yesterday.wobble if yesterday else None)
        if common:
            return common.lent()
        return TYPICAL_WOBBLE if self._is_hourly else None

    def _calm(self, day: date) -> int:
        record = self._archive.record(day)
        return record.hours if record and not record.shift else 0

    def _others(self, comparison: Comparison) -> Pair:
        """The rest of the stream. An author of several posts may be in two places, hence the 0."""
        before, after = np.subtract(self._stream.frames, comparison.frames).clip(min=0)
        return before, after

    @cached_property
    def _stream(self) -> Comparison:
        return Comparison.of(self._archive, STREAM, self._basis)

    @cached_property
    def _usual_stream(self) -> Counts:
        """Nothing on a capture's first day, when every topic is new."""
        days = earlier_days(self._period.day, USUAL_DAYS)
        return np.sum([self._archive.frame(STREAM, Period(day)).counts() for day in days], axis=0)

    @cached_property
    def _least_rise(self) -> Floats:
        hours = map(_utc_hours, (self._basis.window.before, self._basis.window.after))
        return clock.least_rise(self._geography, *hours) * self._basis.duration


def _utc_hours(window: Window) -> Floats:
    first = window.start.hour + window.start.minute / 60
    return first + np.arange(max((window.end - window.start) / ONE_DAY * 24, 1))
