"""How the six measures rank a set of pairs, and how far they agree."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from tagdrift.movement import Scores
from tagdrift.movement.counts import Floats

# In the order of the paper's table: each one's field, and the sign that makes higher mean moved.
MEASURES = {
    "EMD": ("emd_km", 1),
    "EMD_log": ("emd_log", 1),
    "Cosine": ("cosine", -1),
    "Centroid": ("centroid_km", 1),
    "Hotelling": ("hotelling_log10_p", -1),
    "CK": ("ck", 1),
}


def movement(scores: Sequence[Scores]) -> dict[str, Floats]:
    """Each measure's scores, turned so that higher is more movement."""
    return {
        name: sign * np.array([getattr(pair, field) for pair in scores], float)
        for name, (field, sign) in MEASURES.items()
    }


def kendall_tau(movement: dict[str, Floats]) -> dict[str, dict[str, float | None]]:
    """The upper triangle of tau-b. It is None for a measure that ranks all pairs alike."""
    from scipy.stats import kendalltau

    table: dict[str, dict[str, float | None]] = {}
    for (row, x), (column, y) in combinations(movement.items(), 2):
        tau = float(kendalltau(x, y).statistic) if np.ptp(x) and np.ptp(y) else None
        table.setdefault(row, {})[column] = tau
    return table
