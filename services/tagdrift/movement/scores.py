"""The paper's six measures of one pair of frames."""

from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from tagdrift.geo import Geography
from tagdrift.movement.centroid import centroid_shift
from tagdrift.movement.ck import ck
from tagdrift.movement.cosine import cosine
from tagdrift.movement.counts import Counts
from tagdrift.movement.emd import emd
from tagdrift.movement.hotelling import hotelling
from tagdrift.movement.precision import equally_precise, spread

_SAME_SHARE = 1e-14  # any less is rounding error, and would be given a bearing


class Scores(Struct):
    """How much a frame moved, by each measure. They describe; the significance test decides."""

    centroid_km: Annotated[float, Meta(description="Distance between the two centroids.")]
    bearing_deg: Annotated[float, Meta(description="Its direction, clockwise from north.")]
    hotelling_p: Annotated[float, Meta(description="Lower is surer that the centroid moved.")]
    hotelling_t2: Annotated[float, Meta(description="Hotelling's statistic; higher is surer.")]
    hotelling_log10_p: Annotated[float, Meta(description="Keeps its order where p reaches 0.")]
    emd_km: Annotated[float, Meta(description="Earth mover's distance: km moved per author.")]
    emd_log: Annotated[float, Meta(description="The same with a cost of log(1 + km).")]
    cosine: Annotated[float, Meta(description="Similarity: 1 is unmoved, 0 is no overlap.")]
    ck: Annotated[float, Meta(description="MPEG-1 distance of the heat maps: 0 is unmoved.")]


def measure(
    geography: Geography, before: Counts, after: Counts, *, unnormalised: bool = False
) -> Scores:
    """Score a pair of frames. `unnormalised` runs EMD on counts, as the paper does.

    An empty frame is nowhere, so a pair that has one scores as unmoved. Coarse authors are
    spread over their region by population; EMD, to stay small, has them at its centre of people.
    """
    if not before.any() or not after.any():
        return _unmoved()
    tree = geography.tree
    alike = equally_precise(tree, before, after)
    if np.abs(alike[0] / before.sum() - alike[1] / after.sum()).max() < _SAME_SHARE:
        return _unmoved()
    exact = spread(tree, alike)
    t2, log10_p = hotelling(geography, *exact)
    scores = (
        *centroid_shift(tree, *exact),
        10.0**log10_p,
        t2,
        log10_p,
        *emd(tree, *alike, unnormalised=unnormalised),
        cosine(*exact),
        ck(geography, *exact),
    )
    # Processors differ in the last bits of a sum or a logarithm; live and replay must not.
    return Scores(*(float(f"{score:.11g}") for score in scores))


def _unmoved() -> Scores:
    return Scores(0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0)
