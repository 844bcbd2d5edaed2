"""Tells movement from the passing of the sun, and from topics that sweep a map with the clock."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo import Geography
from tagdrift.movement.counts import Counts, Floats, Nodes
from tagdrift.movement.scan import Scan, split_log_p
from tagdrift.movement.thinning import Pair

Mask = NDArray[np.bool_]

# How much people post in each local hour from midnight, against their mean hour. It only has to
# be roughly right: a rise must clear it by `LEAST_RISE`, and then beat the zone's peers.
_RHYTHM = np.array([6, 4, 2, 2, 1, 2, 3, 5, 7, 8, 8, 9, 9, 9, 9, 9, 9, 9, 10, 11, 12, 12, 11, 8])
_RHYTHM = _RHYTHM / _RHYTHM.mean()
LEAST_RISE = 1.5
_QUIETEST = 0.6  # machines do not sleep, so the night is never trusted to be quieter than this
_PEERS = 30  # authors enough to show what the clock does
_FEWEST_PEERS = 3
_LONGEST_WAIT_HOURS = 2
_ONE_CLOCK = 0.9
_LEAST_LEAD = 2.0
_LEAD_LOG_P = np.log(1e-4)
_HALF_THE_GLOBE_HOURS = 8


def least_rise(geography: Geography, before_utc: Floats, after_utc: Floats) -> Floats:
    """For each zone, the rise in authors an hour that its daily rhythm cannot explain.

    The arguments list the hours that each window covers, as hours of the UTC clock.
    """
    tree = geography.tree
    offsets, band = np.unique(tree.utc_offset_hours[: tree.leaf_count], return_inverse=True)
    before, after = (
        _RHYTHM[(np.add.outer(offsets, hours) % 24).astype(np.intp)].mean(axis=1)
        for hours in (before_utc, after_utc)
    )
    ratio = np.maximum(after / before, _QUIETEST)
    people = tree.population[: tree.leaf_count] + 1.0
    totals = geography.zones.totals
    return LEAST_RISE * totals(people * ratio[band]) / totals(people)


@lru_cache(maxsize=4)
def has_common_night(geography: Geography) -> bool:
    """Whether a day can begin while nearly everyone on the map sleeps."""
    tree = geography.tree
    offsets, people = tree.utc_offset_hours[: tree.leaf_count], tree.population[: tree.leaf_count]
    west, east = np.quantile(offsets, [0.02, 0.98], weights=people + 1, method="inverted_cdf")
    return bool(east - west < _HALF_THE_GLOBE_HOURS)


@dataclass(frozen=True)
class Clocks:
    """Checks that a zone changed by far more than its peers, the places on the nearest clocks.

    `usual` says where the topic's people are, and `hours_ago` gives its second frame as it was
    some hours earlier. `same_clock` allows no other peers, for when a day's rhythm is unknown.
    """

    geography: Geography
    usual: Floats
    hours_ago: Callable[[int], Counts] | None = None
    same_clock: bool = False

    def __call__(self, frames: Pair, found: Scan) -> NDArray[np.bool_]:
        zones = zip(found.zone.tolist(), (found.change > 0).tolist(), strict=True)
        return np.array([self._outruns(frames[1], *zone) for zone in zones], bool)

    def _outruns(self, after: Counts, zone: int, gained: bool) -> bool:
        tree = self.geography.tree
        inside = np.zeros(len(after), bool)
        inside[self.geography.zones.leaves(zone)] = True
        hours = np.rint(tree.utc_offset_hours[: len(after)] + 24).astype(np.intp)
        ahead = hours - np.bincount(hours, (after if gained else self.usual) * inside).argmax()
        if all(f[ahead == 0].sum() >= _ONE_CLOCK * f.sum() for f in (self.usual, after)):
            return True
        # With no peers, a zone of several areas may be all that a sweep has reached. Each of its
        # areas is a zone too.
        is_one_area = len(np.unique(tree.area_of[inside & (self.usual + after > 0)])) == 1
        if self.hours_ago:
            leads = self._by_the_hour(after, inside & (ahead == 0), ~inside, ahead, self.hours_ago)
            return is_one_area if leads is None else leads
        # Midnight cuts a sweep along one clock, so it is like its peers on one side or the other.
        sides = [_nearest(~inside & (way >= 0), way, self.usual) for way in (ahead, -ahead)]
        known = [peers for peers in sides if self.usual[peers].sum() >= _FEWEST_PEERS]
        if len(known) < 2 and not is_one_area:
            return False
        own = after[inside].sum()
        return all(self._leads(inside, own, peers, after[peers].sum(), gained) for peers in known)

    def _by_the_hour(
        self, after: Counts, inside: Mask, outside: Mask, ahead: Nodes, ago: Callable[[int], Counts]
    ) -> bool | None:
        eastern = outside & (ahead == 0 if self.same_clock else ahead >= 0)
        peers = _nearest(eastern, ahead, self.usual)
        if self.usual[peers].sum() >= _FEWEST_PEERS:
            # They were at the zone's time of day some hours ago. The most that they had, then or
            # now, stands for a sweep or for a broadcast.
            theirs = sum(
                max(frame[peers & (ahead == hours)].sum() for frame in (after, ago(hours)))
                for hours in np.unique(ahead[peers & (self.usual > 0)]).tolist()
            )
            return self._leads(inside, after[inside].sum(), peers, theirs)
        if self.same_clock:
            return False
        # The first place that a sweep reaches must wait for the next clock to the west.
        for hours in range(1, _LONGEST_WAIT_HOURS + 1):
            if self.usual[peers := outside & (ahead == -hours)].sum() >= _FEWEST_PEERS:
                return self._leads(inside, ago(hours)[inside].sum(), peers, after[peers].sum())
        return None

    def _leads(self, inside: Mask, own: int, peers: Mask, theirs: int, gained: bool = True) -> bool:
        own_usual, their_usual = self.usual[inside].sum(), self.usual[peers].sum()
        lead = (own + 0.5) / (own_usual + 0.5) * (their_usual + 0.5) / (theirs + 0.5)
        log_p = split_log_p(own_usual, own, own_usual + their_usual, own + theirs)
        return bool((lead if gained else 1 / lead) >= _LEAST_LEAD and log_p < _LEAD_LOG_P)


def _nearest(among: Mask, hours: Nodes, usual: Floats) -> Mask:
    """Of these leaves, those within as few hours as hold enough of the usual authors."""
    within = np.bincount(hours[among], usual[among], 1).cumsum()
    return among & (hours <= within.searchsorted(min(_PEERS, within[-1])))
