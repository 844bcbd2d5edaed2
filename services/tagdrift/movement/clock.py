"""Tells movement from the passing of the sun, and from topics that sweep a map with the clock."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo import Geography
from tagdrift.movement.counts import Counts, Floats
from tagdrift.movement.scan import Scan, split_log_p
from tagdrift.movement.thinning import Pair

# How much people post in each local hour from midnight, against their mean hour. It only has to
# be roughly right: a rise must clear it by `LEAST_RISE`, and then beat the zone's peers.
_RHYTHM = np.array([6, 4, 2, 2, 1, 2, 3, 5, 7, 8, 8, 9, 9, 9, 9, 9, 9, 9, 10, 11, 12, 12, 11, 8])
_RHYTHM = _RHYTHM / _RHYTHM.mean()
LEAST_RISE = 1.5
_QUIETEST = 0.6  # machines do not sleep, so the night is never trusted to be quieter than this
_PEERS = 30  # authors enough to show what the clock does
_LEAST_LEAD = 2.0
_LEAD_LOG_P = np.log(1e-4)
_HALF_THE_GLOBE_HOURS = 8


def least_rise(geography: Geography, before_utc: Floats, after_utc: Floats) -> Floats:
    """For each zone, the ratio of later to earlier authors an hour that its daily rhythm cannot explain.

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


def outruns_its_clock(
    geography: Geography,
    frames: Pair,
    found: Scan,
    hours_ago: Callable[[int], Counts | None] = lambda hours: None,
) -> NDArray[np.bool_]:
    """Whether each zone changed by far more than its peers: the places on the nearest clocks.

    `hours_ago` gives the second frame as it was some hours earlier, when eastern peers were at
    the zone's time of day.
    """
    before, after = frames
    offsets = geography.tree.utc_offset_hours[: len(before)]
    outruns = np.ones(len(found.zone), bool)
    for row, zone in enumerate(found.zone.tolist()):
        inside = geography.zones.leaves(zone)
        clock = np.average(offsets[inside], weights=(before + after)[inside])
        ahead = np.rint(offsets - clock).astype(np.intp)
        outside = np.ones(len(before), bool)
        outside[inside] = False
        within = np.bincount(np.abs(ahead), before * outside).cumsum()
        peers = outside & (np.abs(ahead) <= within.searchsorted(min(_PEERS, within[-1])))
        early, late = before[peers].sum(), after[peers].sum()
        if early == before[outside].sum() and not ahead[peers & (before + after > 0)].any():
            continue  # the whole topic keeps one time
        gained = found.change[row] > 0
        for hours in (
            np.unique(ahead[peers & (ahead > 0) & (before > 0)]).tolist() if gained else ()
        ):
            if (earlier := hours_ago(hours)) is not None:
                theirs = peers & (ahead == hours)
                late += max(earlier[theirs].sum() - after[theirs].sum(), 0)
        own_early, own_late = found.early[row], found.late[row]
        lead = (own_late + 0.5) / (own_early + 0.5) * (early + 0.5) / (late + 0.5)
        log_p = split_log_p(own_early, own_late, own_early + early, own_late + late)
        outruns[row] = (lead if gained else 1 / lead) >= _LEAST_LEAD and log_p < _LEAD_LOG_P
    return outruns
