"""A change in the stream itself, such as an outage or a new filter, which shifts hashtags alike.

Such a change multiplies every hashtag's authors in an area by the same factor. The areas are
found one at a time: the zone on which the hashtags agree most strongly, then the next in what
is left once that is taken out.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from tagdrift.geo import load_geography, tree
from tagdrift.movement.counts import Counts
from tagdrift.movement.scan import LEAST_P, Floats
from tagdrift.movement.thinning import Factors, thin
from tagdrift.movement.verdict import Verdict

Pair = tuple[NDArray[Any], NDArray[Any]]

MIN_HASHTAGS = 20
# Only a hashtag with authors both inside and outside a zone can show that it changed.
MIN_WITNESSES = 10
_LEAST_VARIANCE = 0.75  # that of three authors split between two days
_MAX_ZONES = 16
_CANDIDATES = 20
_MAX_FACTOR = 1e4  # stands for a zone that was emptied, or that came back


class StreamShift(Struct, frozen=True):
    """The zones in which the stream changed, strongest first, and by what factor."""

    factors: Factors
    p_value: float
    shift: float  # in the first zone's share of all the hashtags together

    def verdict(self) -> Verdict:
        """For the sum of the pairs that it was found in."""
        where = tuple(zone for zone, _ in self.factors)
        return Verdict(True, self.p_value, self.shift, "moved", where, whole_stream=True)


class _Finding(NamedTuple):
    zone: int
    factor: float
    p_value: float


def stream_shift(
    pairs: Sequence[tuple[Counts, Counts]], *, alpha: float, min_shift: float
) -> StreamShift | None:
    """The shift that most of a day's hashtags share, if it is large enough to make one alert.

    That is, it would move a hashtag split evenly across its edge by `min_shift`, and does move
    one of these by half as much, so that sampling noise could supply the rest.
    """
    pairs = [(before, after) for before, after in pairs if before.any() and after.any()]
    if len(pairs) < MIN_HASHTAGS:
        return None
    findings: list[_Finding] = []
    factors: Factors = ()
    netted: Sequence[Pair] = pairs
    while len(factors) < _MAX_ZONES and (found := _strongest(netted, alpha, min_shift / 2)):
        findings.append(found)
        factors += ((found.zone, found.factor),)
        netted = [thin(*pair, factors) for pair in pairs]
    if all(abs(factor - 1) / (factor + 1) / 2 < min_shift for _, factor in factors):
        return None
    first = findings[0]
    summed = np.sum(pairs, axis=0)
    shares = summed[:, load_geography().zones.leaves(first.zone)].sum(axis=1) / summed.sum(axis=1)
    return StreamShift(factors, first.p_value, float(abs(shares[1] - shares[0])))


def _strongest(pairs: Sequence[Pair], alpha: float, min_shift: float) -> _Finding | None:
    areas, root = load_geography().zones, len(tree().regions) - 1
    totals = [[areas.totals(pair[day]) for pair in pairs] for day in (0, 1)]
    early, late = np.array(totals, np.float32)
    size_before, size_after = early[:, [root]], late[:, [root]]
    size = np.maximum(size_before + size_after, 1)
    variance = (early + late) * (size - early - late) * (size_before * size_after / size**3)
    witness = variance >= _LEAST_VARIANCE
    tested = np.flatnonzero(witness.sum(axis=0) >= MIN_WITNESSES)
    early, late, variance, witness = (x.take(tested, 1) for x in (early, late, variance, witness))
    excess = (late - (early + late) * (size_after / size)) * witness

    # A t-test across hashtags, with each one's say capped: a few that really moved cannot carry
    # it, and the wobble of large ones widens it.
    z = (excess / np.sqrt(np.maximum(variance, _LEAST_VARIANCE))).clip(-3, 3)
    witnesses = witness.sum(axis=0)
    mean = z.sum(axis=0) / witnesses
    spread = np.maximum(((z**2).sum(axis=0) - witnesses * mean**2) / (witnesses - 1), 1)
    agreement = np.abs(mean) * np.sqrt(witnesses / spread)

    # Mantel and Haenszel's statistic finds the zone's extent, with no hashtag above median weight.
    weight = np.minimum(1, np.median(size) / size)
    strength = (weight * excess).sum(axis=0) ** 2 / (weight * variance * witness).sum(axis=0)
    p_value = np.array([math.erfc(t / math.sqrt(2)) for t in agreement.tolist()]) * len(tested)
    agreed = np.flatnonzero(p_value < alpha)
    for column in agreed[np.argsort(-strength[agreed], kind="stable")][:_CANDIDATES]:
        rows = witness[:, column]
        share_before = early[rows, column] / size_before[rows, 0]
        share_after = late[rows, column] / size_after[rows, 0]
        factor = _common_factor(share_before, share_after, variance[rows, column], min_shift)
        if factor:
            return _Finding(int(tested[column]), factor, max(float(p_value[column]), LEAST_P))
    return None


def _common_factor(
    share_before: Floats, share_after: Floats, variance: Floats, min_shift: float
) -> float | None:
    """The odds ratio that most of the witnesses share, if there is one and it matters."""
    up, down = share_after * (1 - share_before), share_before * (1 - share_after)
    # Yule's Q is the odds ratio on a scale from -1 to 1, finite even for an emptied zone.
    yule = (up - down) / (up + down)
    alike = np.abs(yule - np.median(yule)) <= 0.25 + 1.25 / np.sqrt(variance)
    if not alike.any():
        return None
    common = float(np.average(yule[alike], weights=np.minimum(variance, 25)[alike]))
    following = np.count_nonzero(yule * common > common**2 / 2)
    if following < MIN_WITNESSES or following <= len(yule) / 2:
        return None
    factor = float(np.clip((1 + common) / max(1 - common, 1e-9), 1 / _MAX_FACTOR, _MAX_FACTOR))
    full, thinning = (share_before, factor) if factor < 1 else (share_after, 1 / factor)
    thinned = full * thinning / (full * thinning + 1 - full)
    return factor if (full - thinned)[alike].max() >= min_shift else None
