"""The paper's six measures of one pair of frames."""

from typing import Annotated

from msgspec import Meta, Struct

from tagdrift.movement.centroid import centroid_shift
from tagdrift.movement.ck import ck
from tagdrift.movement.cosine import cosine
from tagdrift.movement.counts import Counts
from tagdrift.movement.emd import emd
from tagdrift.movement.hotelling import hotelling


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


def measure(before: Counts, after: Counts, *, unnormalised: bool = False) -> Scores:
    """Score a pair of frames. `unnormalised` runs EMD on counts, as the paper does.

    An empty frame is nowhere, so a pair that has one scores as unmoved.
    """
    if not before.any() or not after.any():
        return Scores(0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0)
    t2, log10_p = hotelling(before, after)
    scores = (
        *centroid_shift(before, after),
        10.0**log10_p,
        t2,
        log10_p,
        *emd(before, after, unnormalised=unnormalised),
        cosine(before, after),
        ck(before, after),
    )
    # Processors differ in the last bits of a sum or a logarithm; live and replay must not.
    return Scores(*(float(f"{score:.11g}") for score in scores))
