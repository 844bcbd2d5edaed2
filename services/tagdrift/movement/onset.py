"""An onset: a topic with too little before it to compare, that broke out in one place.

Its authors there must have multiplied, which is what tells it from a local word on a good day.
And much of it must be there, far more than of the stream, which tells it from national news.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tagdrift.geo import Geography
from tagdrift.movement.counts import Counts, Nodes
from tagdrift.movement.scan import LEAST_P, Scan, scan_pair, split_log_p
from tagdrift.movement.thinning import Pair
from tagdrift.movement.verdict import Check, Thresholds, Verdict, conclude

LEAST_RISE = 3.0
_WHOLE_RISE = 2.0  # of the topic on the whole map
_REGULAR, _REGULARS_RISE = 5, 6.0
_LEAST_SHARE = 1 / 3
_STANDS_OUT_LOG_P = np.log(0.01)
_OTHERS = 30  # authors: fewer do not show where the stream is
_SMOOTHING = 5  # authors, so that a zone with no other talk has no growth either
_MANY = 1e6


def may_break_out(
    geography: Geography, before: sparse.csr_array, after: sparse.csr_array, duration: float
) -> Nodes:
    """Of many pairs [pairs, leaves], the few in which a zone holds enough, and has multiplied."""
    late = sparse.coo_array(after @ geography.zones.membership)
    pair, zone = late.coords
    held = late.data >= _LEAST_SHARE * after.sum(axis=1)[pair]
    held &= ~_is_wide(geography, zone) & (zone != geography.zones.region_count - 1)
    if not held.any():
        return np.empty(0, np.intp)
    early = (before @ geography.zones.membership)[pair[held], zone[held]]
    return np.unique(pair[held][late.data[held] >= LEAST_RISE * duration * early])


def judge_onset(
    geography: Geography,
    usual_stream: Counts,
    after: Counts,
    thresholds: Thresholds,
    checks: Sequence[Check],
) -> Verdict:
    """The p-value is the zone's own, and one-sided: few zones can hold a third of a topic."""
    found = scan_pair(geography, usual_stream, after)
    found = found._replace(p_value=(np.exp(found.own_log_p) / 2).clip(min=LEAST_P))
    is_place = (found.change > 0) & (found.late >= _LEAST_SHARE * after.sum())
    is_place &= ~_is_wide(geography, found.zone)
    return conclude((usual_stream, after), found.take(is_place), thresholds, checks)


@dataclass(frozen=True)
class Rise:
    """What a topic must top: each of its `earlier` frames, grown as all `others` grew.

    `duration` is that of the second window over the first's, which the earlier frames share.
    """

    geography: Geography
    earlier: Sequence[Counts]
    others: Pair
    duration: float
    alpha: float

    def __call__(self, frames: Pair, found: Scan) -> NDArray[np.bool_]:
        totals = self.geography.zones.totals
        before, after = (totals(frame)[found.zone] for frame in self.others)
        growth = (after + _SMOOTHING * self.duration) / (before + _SMOOTHING)
        growth = np.maximum(growth, self.duration)
        earlier = np.array([totals(frame)[found.zone] for frame in self.earlier])
        usual = earlier.max(axis=0)
        # What is heard there every day is a local topic, and has its busy days.
        rise = np.where(earlier.min(axis=0) >= _REGULAR, _REGULARS_RISE, LEAST_RISE)
        is_sudden = frames[1].sum() >= _WHOLE_RISE * self.duration * self.earlier[0].sum()
        log_p = split_log_p(usual, found.late, _MANY, _MANY * growth)
        return is_sudden & (found.late >= rise * usual * growth) & (log_p < np.log(self.alpha))


def stands_out(geography: Geography, zone: int, others: Counts, after: Counts) -> bool:
    """Whether more of the topic is in the zone than of the rest of the stream, at the same time."""
    if others.sum() < _OTHERS:
        return True
    leaves = geography.zones.leaves(zone)
    inside, sizes = (others[leaves].sum(), after[leaves].sum()), (others.sum(), after.sum())
    is_more = inside[1] * sizes[0] > inside[0] * sizes[1]
    return bool(is_more and split_log_p(*inside, *sizes) < _STANDS_OUT_LOG_P)


def _is_wide(geography: Geography, zones: Nodes) -> NDArray[np.bool_]:
    """A continent or a Census region is no "somewhere"."""
    return np.append(geography.tree.role == "wide", False).take(zones, mode="clip")
