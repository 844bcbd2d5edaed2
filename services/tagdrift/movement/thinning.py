"""Takes out of a pair of frames what changed in the capture, and not in the topic.

Where the stream shrank, the first frame is thinned to match; where it grew, the second. Nothing is
ever scaled up, so the scan does not see more evidence than there is.
"""

from collections.abc import Sequence

import numpy as np

from tagdrift.geo import Geography
from tagdrift.movement.counts import Counts, Floats

Pair = tuple[Counts, Counts]
# Zones, and what the stream's authors in each were multiplied by. Overlaps multiply.
Factors = tuple[tuple[int, float], ...]


def by_leaf(geography: Geography, factors: Factors) -> Floats:
    factor = np.ones(geography.tree.leaf_count)
    for zone, zone_factor in factors:
        factor[geography.zones.leaves(zone)] *= zone_factor
    return factor


def thin(pairs: Sequence[Pair], factor: Floats) -> list[tuple[Floats, Floats]]:
    """What the stream would have caught of each pair's frames in either window."""
    levels, level = np.unique(factor, return_inverse=True)
    kept = np.minimum(levels / levels[:, None], 1)  # of the first frame: [unchanged level, level]
    thinned = []
    for before, after in pairs:
        # Only ratios of factors matter. Call "unchanged" the level that keeps most of this topic.
        sizes = (kept @ np.bincount(level, before)) * (kept.T @ np.bincount(level, after))
        unchanged = sizes.argmax()
        thinned.append((before * kept[unchanged][level], after * kept.T[unchanged][level]))
    return thinned


def net_of(before: Counts, after: Counts, factor: Floats) -> Pair:
    """`thin`, in whole authors."""
    [(early, late)] = thin([(before, after)], factor)
    return rounded(early), rounded(late)


def rounded(frame: Floats) -> Counts:
    """Running totals are rounded, so fractions add up among neighbours."""
    return np.diff(np.rint(frame.cumsum()).astype(np.int64), prepend=0)
