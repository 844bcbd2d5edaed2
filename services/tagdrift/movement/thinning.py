"""Takes a shift of the whole stream out of one hashtag's frames.

Where the stream shrank, the first day is thinned to match; where it grew, the second. Nothing is
ever scaled up, so the scan does not see more evidence than there is.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo import load_geography, tree
from tagdrift.movement.counts import Counts
from tagdrift.movement.scan import Floats

# Zones, and what the stream's authors in each were multiplied by. Overlaps multiply.
Factors = tuple[tuple[int, float], ...]


def thin(before: Counts, after: Counts, factors: Factors) -> tuple[Floats, Floats]:
    """What the stream would have caught of both frames on either day."""
    level, kept_before = _levels(factors)
    # Only ratios of factors matter. Call "unchanged" the level that keeps most of this hashtag.
    kept = (kept_before @ np.bincount(level, before)) * (kept_before.T @ np.bincount(level, after))
    unchanged = kept.argmax()
    return before * kept_before[unchanged][level], after * kept_before.T[unchanged][level]


def net_of(before: Counts, after: Counts, factors: Factors) -> tuple[Counts, Counts]:
    """`thin`, in whole authors. Running totals are rounded, so fractions add up in each state."""
    running = np.rint(np.cumsum(thin(before, after, factors), axis=1)).astype(np.int64)
    before, after = np.diff(running, prepend=0)
    return before, after


@lru_cache(maxsize=2)
def _levels(factors: Factors) -> tuple[NDArray[np.intp], Floats]:
    """Each county's level of factor; and [unchanged level, level], the first day's share kept."""
    factor = np.ones(tree().leaf_count)
    for zone, zone_factor in factors:
        factor[load_geography().zones.leaves(zone)] *= zone_factor
    levels, level = np.unique(factor, return_inverse=True)
    return level, np.minimum(levels / levels[:, None], 1)
