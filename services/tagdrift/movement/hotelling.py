"""Hotelling's two-sample test of the centroids (Ruiz et al. 2013, section 3.1)."""

import math

import numpy as np

from tagdrift.geo import Geography
from tagdrift.geo.regions import KM_PER_DEGREE, flattened_km
from tagdrift.movement.counts import Floats, Nodes

# Authors stand at their leaf's centre, so frames of one or two leaves have a singular covariance.
# They are really spread over the leaf: in `us` about 10 km, or 0.1°, in any direction.
_LEAST_SPREAD_DEG_PER_KM_OF_SCALE = 0.1 / 80


def hotelling(geography: Geography, before: Floats, after: Floats) -> tuple[float, float]:
    """The statistic t², and log10 of its p-value, which keeps its order where p underflows.

    t² = n₁n₂/n · (μ₁-μ₂)ᵀ Σ⁻¹ (μ₁-μ₂) over (east, north), with Σ pooled and n = n₁+n₂. With
    two degrees of freedom the F tail has a closed form: p = (1 + t²/(n-2))^(-(n-3)/2).
    """
    occupied = np.flatnonzero(before + after > 0)
    points = _on_a_plane(geography, occupied, (before + after)[occupied])
    sizes, means, scatter = [], [], np.zeros((2, 2))
    for counts in before[occupied], after[occupied]:
        sizes.append(round(counts.sum()))
        means.append(counts / sizes[-1] @ points)
        offsets = points - means[-1]
        scatter += offsets.T * counts @ offsets
    total = sum(sizes)
    if total <= 3:
        return 0.0, 0.0
    variances, axes = np.linalg.eigh(scatter / (total - 2))
    least = (_LEAST_SPREAD_DEG_PER_KM_OF_SCALE * geography.scale_km) ** 2
    distance = ((means[1] - means[0]) @ axes) ** 2 / np.maximum(variances, least)
    t2 = sizes[0] * sizes[1] / total * float(distance.sum())
    return t2, 0.0 - (total - 3) / 2 * math.log1p(t2 / (total - 2)) / math.log(10)


def _on_a_plane(geography: Geography, leaves: Nodes, authors: Floats) -> Floats:
    """In degrees. The plane touches the globe amid the authors, so no meridian cuts them in two."""
    if geography.kind == "us":  # as in the paper; no county's centre is near the 180th
        return geography.tree.lonlat[leaves]
    vectors = geography.tree.vectors[leaves]
    return flattened_km(vectors, np.einsum("n,nx->x", authors, vectors)) / KM_PER_DEGREE
