"""An onset: a topic with too little before it to compare, that broke out in one place.

The scan compares it with where the stream usually is. That alone would report every local word
that has a good day, so its authors there must also have multiplied.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo import Geography
from tagdrift.movement.counts import Counts
from tagdrift.movement.scan import Scan, split_log_p
from tagdrift.movement.thinning import Pair

LEAST_RISE = 3.0
_STANDS_OUT_LOG_P = np.log(0.01)
_OTHERS = 30  # authors: fewer do not show where the stream is
_SMOOTHING = 5  # authors, so that a zone with no other talk has no growth either
_MANY = 1e6


def broke_out(
    geography: Geography, found: Scan, earlier: Sequence[Counts], others: Pair, duration: float, alpha: float
) -> NDArray[np.bool_]:
    """Whether the topic rose in each zone, over each earlier frame and beyond all other talk.

    `others` is the rest of the stream, before and after. `duration` is that of the second window
    over the first's, and the earlier frames are as long as the first.
    """
    totals = geography.zones.totals
    others_before, others_after = (totals(frame)[found.zone] for frame in others)
    growth = (others_after + _SMOOTHING * duration) / (others_before + _SMOOTHING)
    growth = np.maximum(growth, duration)
    usual = np.max([totals(frame)[found.zone] for frame in earlier], axis=0)
    log_p = split_log_p(usual, found.late, _MANY, _MANY * growth)
    return (found.change > 0) & (found.late >= LEAST_RISE * usual * growth) & (log_p < np.log(alpha))


def stands_out(geography: Geography, zone: int, others: Counts, after: Counts) -> bool:
    """Whether more of the topic is in the zone than of the rest of the stream, at the same time."""
    if others.sum() < _OTHERS:
        return True
    leaves = geography.zones.leaves(zone)
    inside, sizes = (others[leaves].sum(), after[leaves].sum()), (others.sum(), after.sum())
    is_more = inside[1] * sizes[0] > inside[0] * sizes[1]
    return bool(is_more and split_log_p(*inside, *sizes) < _STANDS_OUT_LOG_P)
