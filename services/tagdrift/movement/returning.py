"""Whether a change is only the way back to a topic's usual map."""

import numpy as np

from tagdrift.geo import Geography
from tagdrift.movement.counts import Counts
from tagdrift.movement.thinning import rounded
from tagdrift.movement.verdict import Thresholds, judge

_LEAST_WAY = 0.25
_MOST_UNEXPLAINED = 0.6  # of the change's length
_ALPHA = 0.001


def way_back(
    geography: Geography, usual: Counts, before: Counts, after: Counts, min_shift: float
) -> float:
    """How much of the way from `before` to `usual` it went, up to 1; 0 if it went elsewhere too."""
    tree = geography.tree
    # Areas and the places within them: leaves alone are too noisy, and areas miss a local move.
    areas = np.unique(tree.area_of)
    places = np.union1d(areas, np.flatnonzero(np.isin(tree.parent, areas)))
    shares = np.array([frame / frame.sum() for frame in (usual, before, after)])
    home, start, end = tree.totals(shares)[:, places]
    way, change = home - start, end - start
    gone = float(np.clip(change @ way / max(way @ way, 1e-12), 0, 1))
    unexplained = np.linalg.norm(change - gone * way)
    if gone < _LEAST_WAY or unexplained > _MOST_UNEXPLAINED * np.linalg.norm(change):
        return 0.0
    # A place that ends far above its usual share was arrived at, however roughly that is known.
    if (end - np.maximum(home, start) > np.maximum(change / 2, 0.75 * min_shift)).any():
        return 0.0
    expected = (gone * shares[0] + (1 - gone) * shares[1]) * min(usual.sum(), before.sum())
    strayed = judge(geography, rounded(expected), after, Thresholds(_ALPHA, min_shift)).moved
    return 0.0 if strayed else gone
