"""Hotelling's two-sample test of the centroids (Ruiz et al. 2013, section 3.1)."""

import math

import numpy as np

from tagdrift.geo import Geography
from tagdrift.movement.counts import Floats

# Authors stand at their county's centre, so frames of one or two counties have a singular
# covariance. They are really spread over the county: about 10 km, in any direction.
LEAST_SPREAD_DEG = 0.1


def hotelling(geography: Geography, before: Floats, after: Floats) -> tuple[float, float]:
    """The statistic t², and log10 of its p-value, which keeps its order where p underflows.

    t² = n₁n₂/n · (μ₁-μ₂)ᵀ Σ⁻¹ (μ₁-μ₂) over (lon, lat), with Σ pooled and n = n₁+n₂. With two
    degrees of freedom the F tail has a closed form: p = (1 + t²/(n-2))^(-(n-3)/2).
    """
    occupied = np.flatnonzero(before + after > 0)
    lonlat = geography.tree.lonlat[occupied]
    sizes, means, scatter = [], [], np.zeros((2, 2))
    for counts in before[occupied], after[occupied]:
        sizes.append(round(counts.sum()))
        means.append(counts / sizes[-1] @ lonlat)
        offsets = lonlat - means[-1]
        scatter += offsets.T * counts @ offsets
    total = sum(sizes)
    if total <= 3:
        return 0.0, 0.0
    variances, axes = np.linalg.eigh(scatter / (total - 2))
    distance = ((means[1] - means[0]) @ axes) ** 2 / np.maximum(variances, LEAST_SPREAD_DEG**2)
    t2 = sizes[0] * sizes[1] / total * float(distance.sum())
    return t2, 0.0 - (total - 3) / 2 * math.log1p(t2 / (total - 2)) / math.log(10)
