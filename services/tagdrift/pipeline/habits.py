"""Habits: changes that a topic makes every week, or at the same hour every day."""

from collections.abc import Sequence

from tagdrift.pipeline.archive import Archive
from tagdrift.pipeline.calendar import ONE_DAY
from tagdrift.pipeline.layout import window_hours
from tagdrift.pipeline.places import is_within
from tagdrift.pipeline.records import HISTORY_DAYS, Finding, Sighting

TIMES = 3
_NEAR_HOURS = 3  # how far from its usual hour a daily habit may come
_ALIKE = 0.4  # of today's change
_LEAST_AUTHORS = 10
_DAYS_KEPT = HISTORY_DAYS + 2  # by every store


def is_habit(archive: Archive, finding: Finding, own: Sequence[Sighting]) -> bool:
    """Whether it has happened `TIMES` before. `own` holds the topic's earlier sightings."""
    period = finding.basis.after[-1]
    weekly, daily = _weeks_alike(archive, finding), set()
    for seen in own:
        days = (period.day - seen.period.day).days
        is_weekly = days > 0 and days % 7 == 0
        is_daily = 0 < days <= 7 and not (period.is_day or seen.period.is_day)
        is_daily = is_daily and abs(seen.period.hour - period.hour) <= _NEAR_HOURS
        if (is_weekly or is_daily) and is_within(archive.geography.tree, finding, [seen.changed]):
            weekly |= {days} if is_weekly else set()
            daily |= {days} if is_daily else set()
    return max(len(weekly), len(daily)) >= TIMES


def _weeks_alike(archive: Archive, finding: Finding) -> set[int]:
    """How many days ago the same weekdays showed much the same change, whether or not it passed."""
    tree, period, first = archive.geography.tree, finding.basis.after[-1], finding.basis.before[0]
    nodes = [*finding.changed.gained[:1], *finding.changed.lost[:1]]
    if finding.is_onset or not nodes:
        return set()
    frames = [tree.totals(frame.dense(tree.leaf_count)) for frame in finding.frames]
    changes = frames[1][nodes] / frames[1][-1] - frames[0][nodes] / frames[0][-1]
    node, change = max(zip(nodes, changes, strict=True), key=lambda each: abs(each[1]))
    hours = finding.basis.hours if period.is_day else sum(1 << h for h in window_hours(period))
    lag = max((period.day - first.day).days, 1)
    alike = set()
    for days in range(7, _DAYS_KEPT - lag + 1, 7):
        day = period.day - ONE_DAY * days
        before = tree.totals(archive.frame(finding.topic, day - ONE_DAY * lag).counts())
        after = tree.totals(archive.frame(finding.topic, day).counts(hours))
        if min(before[-1], after[-1]) >= _LEAST_AUTHORS:
            then = after[node] / after[-1] - before[node] / before[-1]
            alike |= {days} if then * change >= _ALIKE * change**2 else set()
    return alike
