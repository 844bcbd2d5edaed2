"""A change in the stream itself, such as an outage or a new filter, which shifts topics alike.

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

from tagdrift.geo import Geography
from tagdrift.movement.counts import Counts, Floats
from tagdrift.movement.scan import LEAST_P, scan_pair
from tagdrift.movement.thinning import Factors, Pair, by_leaf, net_of, thin
from tagdrift.movement.verdict import Thresholds, Verdict

# Not the user's alpha: were a shift found at one level and not at a stricter one, the stricter
# level would give more alerts.
_ALPHA = 0.001
MIN_HASHTAGS = 20
# Only a hashtag with authors both inside and outside a zone can show that it changed.
MIN_VOTERS = 10
_LEAST_VARIANCE = 0.75  # that of three authors split between two days
_MAX_ZONES = 16
_CANDIDATES = 20
_MAX_FACTOR = 1e4  # stands for a zone that was emptied, or that came back
_NOTICEABLE = 0.03  # a change in the stream's shares that could tip a topic over `min_shift`
_SMOOTHING = 3  # authors


class StreamShift(Struct, frozen=True):
    """The zones in which the stream changed, strongest first, and by what factor."""

    factors: Factors
    p_value: float
    shift: float  # in the first zone's share of all the hashtags together

    def verdict(self) -> Verdict:
        where = tuple(zone for zone, _ in self.factors)
        return Verdict("moved", self.p_value, self.shift, where, shared=True)


class _Agreement(NamedTuple):
    zone: int
    factor: float
    p_value: float


def stream_shift(
    geography: Geography, pairs: Sequence[Pair], min_shift: float
) -> StreamShift | None:
    """The shift that most of a day's hashtags share, if it is large enough to make one alert.

    That is, it would move a hashtag split evenly across its edge by `min_shift`, and does move
    one of these by half as much, so that sampling noise could supply the rest.
    """
    pairs = [(before, after) for before, after in pairs if before.any() and after.any()]
    if len(pairs) < MIN_HASHTAGS:
        return None
    agreements: list[_Agreement] = []
    factors: Factors = ()
    netted: Sequence[tuple[NDArray[Any], NDArray[Any]]] = pairs
    while len(factors) < _MAX_ZONES and (found := _strongest(geography, netted, min_shift / 2)):
        agreements.append(found)
        factors += ((found.zone, found.factor),)
        netted = thin(pairs, by_leaf(geography, factors))
    if all(abs(factor - 1) / (factor + 1) / 2 < min_shift for _, factor in factors):
        return None
    first = agreements[0]
    summed = np.sum(pairs, axis=0)
    shares = summed[:, geography.zones.leaves(first.zone)].sum(axis=1) / summed.sum(axis=1)
    return StreamShift(factors, first.p_value, float(abs(shares[1] - shares[0])))


def changed_zones(geography: Geography, before: Counts, after: Counts) -> list[int]:
    """The zones in which the stream's own frames differ, each found net of those before it."""
    zones: list[int] = []
    frames = before, after
    while len(zones) < _MAX_ZONES // 2:
        found = scan_pair(geography, *frames)
        found = found.take(Thresholds(_ALPHA, _NOTICEABLE).passed(found))
        if not len(found.zone) or (zone := int(found.zone[found.own_log_p.argmin()])) in zones:
            break
        zones.append(zone)
        frames = net_of(before, after, growth(geography, zones, before, after))
    return zones


def growth(geography: Geography, zones: Sequence[int], before: Counts, after: Counts) -> Floats:
    """For each leaf, how a stream grew in the piece of the map that `zones` cut out around it."""
    piece = np.zeros(len(before), np.intp)
    for zone in zones:
        piece *= 2
        piece[geography.zones.leaves(zone)] += 1
    early, late = np.bincount(piece, before), np.bincount(piece, after)
    late_share = (late.sum() + 1) / (early.sum() + late.sum() + 2)
    return ((late + _SMOOTHING * late_share) / (early + _SMOOTHING * (1 - late_share)))[piece]


def _strongest(
    geography: Geography, pairs: Sequence[tuple[NDArray[Any], NDArray[Any]]], min_shift: float
) -> _Agreement | None:
    root = len(geography.tree.regions) - 1
    totals = [[geography.zones.totals(pair[day]) for pair in pairs] for day in (0, 1)]
    early, late = np.array(totals, np.float32)
    size_before, size_after = early[:, [root]], late[:, [root]]
    size = np.maximum(size_before + size_after, 1)
    variance = (early + late) * (size - early - late) * (size_before * size_after / size**3)
    votes = variance >= _LEAST_VARIANCE
    tested = np.flatnonzero(votes.sum(axis=0) >= MIN_VOTERS)
    early, late, variance, votes = (x.take(tested, 1) for x in (early, late, variance, votes))
    excess = (late - (early + late) * (size_after / size)) * votes

    # A t-test across hashtags, with each one's say capped: a few that really moved cannot carry
    # it, and the wobble of large ones widens it.
    z = (excess / np.sqrt(np.maximum(variance, _LEAST_VARIANCE))).clip(-3, 3)
    voters = votes.sum(axis=0)
    mean = z.sum(axis=0) / voters
    spread = np.maximum(((z**2).sum(axis=0) - voters * mean**2) / (voters - 1), 1)
    agreement = np.abs(mean) * np.sqrt(voters / spread)

    # Mantel and Haenszel's statistic finds the zone's extent, with no hashtag above median weight.
    weight = np.minimum(1, np.median(size) / size)
    strength = (weight * excess).sum(axis=0) ** 2 / (weight * variance * votes).sum(axis=0)
    p_value = np.array([math.erfc(t / math.sqrt(2)) for t in agreement.tolist()]) * len(tested)
    agreed = np.flatnonzero(p_value < _ALPHA)
    for column in agreed[np.argsort(-strength[agreed], kind="stable")][:_CANDIDATES]:
        rows = votes[:, column]
        share_before = early[rows, column] / size_before[rows, 0]
        share_after = late[rows, column] / size_after[rows, 0]
        factor = _common_factor(share_before, share_after, variance[rows, column], min_shift)
        if factor:
            return _Agreement(int(tested[column]), factor, max(float(p_value[column]), LEAST_P))
    return None


def _common_factor(
    share_before: Floats, share_after: Floats, variance: Floats, min_shift: float
) -> float | None:
    """The odds ratio that most of the voters share, if there is one and it matters."""
    up, down = share_after * (1 - share_before), share_before * (1 - share_after)
    # Yule's Q is the odds ratio on a scale from -1 to 1, finite even for an emptied zone.
    yule = (up - down) / (up + down)
    alike = np.abs(yule - np.median(yule)) <= 0.25 + 1.25 / np.sqrt(variance)
    if not alike.any():
        return None
    common = float(np.average(yule[alike], weights=np.minimum(variance, 25)[alike]))
    following = np.count_nonzero(yule * common > common**2 / 2)
    if following < MIN_VOTERS or following <= len(yule) / 2:
        return None
    factor = float(np.clip((1 + common) / max(1 - common, 1e-9), 1 / _MAX_FACTOR, _MAX_FACTOR))
    full, thinning = (share_before, factor) if factor < 1 else (share_after, 1 / factor)
    thinned = full * thinning / (full * thinning + 1 - full)
    return factor if (full - thinned)[alike].max() >= min_shift else None
