"""Whether a finding is news, given what its topic did before: episodes, and their ends."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from tagdrift.movement.returning import fallen_back, went_on
from tagdrift.movement.thinning import rounded
from tagdrift.pipeline.alert import Episode
from tagdrift.pipeline.archive import Archive, earlier_days
from tagdrift.pipeline.calendar import ONE_DAY, WHOLE_DAY, Period
from tagdrift.pipeline.habits import is_habit
from tagdrift.pipeline.places import reaches_further
from tagdrift.pipeline.records import Finding, Sighting
from tagdrift.pipeline.topic import Topic
from tagdrift.settings.rules import Rules

_EPISODE_DAYS = 7  # after so long with no finding, where a topic is has become its usual map
_USUAL_DAYS = 7


class Review(NamedTuple):
    """`reason` is "moved" for news; otherwise "habit", "repeat" or "settling"."""

    reason: str
    episode: Episode
    way_back: float = 0.0


def by_topic(sightings: Sequence[Sighting]) -> dict[Topic, list[Sighting]]:
    grouped: dict[Topic, list[Sighting]] = defaultdict(list)
    for sighting in sightings:
        grouped[sighting.topic].append(sighting)
    return grouped


def hours_between(earlier: Period, later: Period) -> int:
    """From the end of one to the end of the other."""
    first, second = (min(period.hour + 1, WHOLE_DAY) for period in (earlier, later))
    return (later.day - earlier.day).days * 24 + second - first


def is_drift(finding: Finding, earlier: Sequence[Sighting]) -> bool:
    """A change over several days is no drift if a finding in between accounts for it."""
    since = finding.basis.before[0].day
    return not any(seen.period.day > since for seen in earlier)


def review(archive: Archive, rules: Rules, finding: Finding, own: Sequence[Sighting]) -> Review:
    """`own` holds the topic's earlier sightings, oldest first."""
    tree, period = archive.geography.tree, finding.basis.after[-1]
    days = [seen for seen in own if seen.period.is_day]
    if not finding.is_onset:
        for departure in _departures(days, period.day):
            if gone := _way_back(archive, rules, finding, departure):
                # Nothing ends that was never told, has ended already, or is only hours old.
                last = days[-1]
                is_open = last.reason != "habit" and last.episode.status != "ends"
                is_open = is_open and not is_habit(archive, finding, own)
                reason = "moved" if is_open and period.is_day else "settling"
                return Review(reason, Episode("ends", last.episode.since), gone)

    alike = [seen for seen in own if seen.period.is_day == period.is_day]
    episode = Episode("opens", period.day)
    goes_on = bool(alike) and hours_between(alike[-1].period, period) <= 24
    if goes_on and alike[-1].episode.status != "ends" and alike[-1].reason != "habit":
        episode = Episode("continues", alike[-1].episode.since)
    if is_habit(archive, finding, own):
        return Review("habit", episode)
    known = [seen.changed for seen in own if hours_between(seen.period, period) <= 24]
    if not period.is_day and not reaches_further(tree, finding, known, rules.min_shift):
        return Review("repeat", episode)
    return Review("moved", episode)


def _departures(days: Sequence[Sighting], today: date) -> list[Sighting]:
    """The findings at which the topic may have left its usual map: the first and the latest."""
    recent = [seen for seen in days if (today - seen.period.day).days <= _EPISODE_DAYS]
    away = [seen for seen in recent if seen.episode.status != "ends"]
    if not away:
        return []
    first = next(seen for seen in days if seen.episode.since == away[-1].episode.since)
    ended = [seen.period for seen in recent if seen.episode.status == "ends"]
    unbroken = [seen for seen in away if not ended or seen.period > ended[-1]]
    return list({seen.since: seen for seen in (first, *unbroken[:1], away[-1])}.values())


def _way_back(archive: Archive, rules: Rules, finding: Finding, departure: Sighting) -> float:
    days = earlier_days(departure.since + ONE_DAY, _USUAL_DAYS)
    earlier = np.array([archive.frame(finding.topic, day).counts() for day in days])
    sizes = earlier.sum(axis=1)
    if sizes.sum() < rules.min_count:
        return 0.0
    # No day has more say for being busy: it is the unusual days that are.
    say = np.minimum(sizes, np.median(sizes[sizes > 0])) / np.maximum(sizes, 1)
    usuals = [rounded(say @ earlier * (sizes.sum() / (say @ sizes)))]
    if departure.span == "day" and sizes[-1] >= rules.min_count:
        usuals.append(earlier[-1])  # for a topic whose usual map is itself changing
    geography = archive.geography
    before, after = (frame.dense(geography.tree.leaf_count) for frame in finding.tested)
    visited = departure.changed.place(geography.tree)
    # Over several days, more changes elsewhere without being news.
    arrival = rules.min_shift * (2 if finding.basis.span == "drift" else 1)
    for usual in usuals:
        frames = visited, usual, before, after
        gone = fallen_back(*frames, rules.min_shift)
        if gone and not went_on(geography, *frames, arrival):
            return gone
    return 0.0
