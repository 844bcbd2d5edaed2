"""Whether a change is only the way back to a topic's usual map."""

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo import Geography
from tagdrift.movement.counts import Counts
from tagdrift.movement.thinning import rounded
from tagdrift.movement.verdict import Thresholds, judge

_LEAST_WAY = 0.25
_NOTABLE = 0.5  # of `min_shift`
_ALPHA = 0.001


def fallen_back(
    visited: NDArray[np.bool_], usual: Counts, before: Counts, after: Counts, min_shift: float
) -> float:
    """How much of its way down to the usual share the `visited` place went, up to 1; or 0."""
    home, start, end = (frame[visited].sum() / frame.sum() for frame in (usual, before, after))
    if start <= home or start - end < max(_NOTABLE * min_shift, _LEAST_WAY * (start - home)):
        return 0.0
    return float(min((start - end) / (start - home), 1))


def went_on(
    geography: Geography,
    visited: NDArray[np.bool_],
    usual: Counts,
    before: Counts,
    after: Counts,
    min_shift: float,
) -> bool:
    """Whether, outside the place that it leaves, it reached anywhere beyond its usual map."""
    tree, thresholds = geography.tree, Thresholds(_ALPHA, min_shift)
    shares = np.array([frame / frame.sum() for frame in (usual, before, after)])
    # What each place would hold if the rest of the map took up the fall as it is, or as is usual.
    rest = shares * ~visited
    rest *= rest[2].sum() / np.maximum(rest.sum(axis=1, keepdims=True), 1e-12)
    areas = np.unique(tree.area_of)
    places = np.union1d(areas, np.flatnonzero(np.isin(tree.parent, areas)))
    home, start, end = tree.totals(shares)[:, places]
    # A place that ends far above its usual share was arrived at, however roughly that is known.
    if (end - np.maximum(home, start) > np.maximum((end - start) / 2, min_shift)).any():
        return True
    # So was one that leapt while the visited place lost nobody, whatever was usual.
    if after[visited].sum() >= before[visited].sum() and (end - start).max() > 2.5 * min_shift:
        return True
    sizes = usual[~visited].sum(), before[~visited].sum()
    expected = (
        rounded((guess + shares[2] * visited) * size / max(guess.sum(), 1e-12))
        for guess, size in zip(rest, sizes, strict=False)
        if size
    )
    return all(judge(geography, frame, after, thresholds).moved for frame in expected)
