"""A topic's usual wobble: how far its map varies from day to day beyond sampling noise.

Each day, the model multiplies every state's authors by a random factor, and likewise every
locality within its state and every county within its metro area. The size of those factors is
learned from earlier days. Three things keep real daily movement from being learned as wobble: a
few wild places among calm ones are outliers; the size is capped; and a topic that travels
has no usual map to wobble around. One with a short history borrows the wobble of others.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo import Geography
from tagdrift.movement.counts import Counts, Floats
from tagdrift.movement.scan import Scan
from tagdrift.movement.thinning import Pair

MIN_PAIRS = 7
# Standard deviations of the day-to-day change in a place's log share; 20% a day is 0.28.
_SIZES = np.linspace(0, 0.6, 25)
_OUTLIER_DENSITY = 0.01
_PAIR_WEIGHT = 0.67  # consecutive pairs share a day, so they are not independent
# Only a few zones are large enough for wobble to shift them by a share that matters.
_CHANCES = 4
_BUSIEST = 128  # places learned from at each level; smaller ones cannot shift a share
_LAG = 3
_LENT = 1.7  # topics differ, and many pairs leave no doubt to err by, so a loan errs toward more
# A leap this large is no wobble, even where a short history of leaps was learned as such.
_LEAP, _LEAP_LOG_ODDS = 0.4, math.log(6)
# Dispersions, which are about 2 * wobble ** 2: 0.08 for 20% a day.
_WHOLESALE = 0.3
_DRIFT = 0.18


class _Level(NamedTuple):
    """Places that wobble independently, each against the group that holds it."""

    places: NDArray[np.intp]
    groups: NDArray[np.intp]
    prior: float  # the size of wobble to expect before any is seen


class Wobble(NamedTuple):
    """The variance of a place's daily change in log share, at each level."""

    variances: tuple[float, ...]

    def lent(self) -> "Wobble":
        """With a margin, for a topic that it was not learned from."""
        return Wobble(tuple(_LENT * variance for variance in self.variances))

    def exceeded(
        self, geography: Geography, frames: Pair, found: Scan, alpha: float
    ) -> NDArray[np.bool_]:
        """Marks the surest zone that stands out from this wobble, if any does."""
        stands_out = np.zeros(len(found.zone), bool)
        for row in np.argsort(found.own_log_p, kind="stable"):
            if self.p_value(geography, *frames, found.zone[row], found.own_log_p[row]) < alpha:
                stands_out[row] = True
                break
        return stands_out

    def p_value(
        self, geography: Geography, before: Counts, after: Counts, zone: int, own_log_p: float
    ) -> float:
        """The chance that wobble and sampling noise together change one zone as much."""
        tree, both = geography.tree, before + after
        inside = np.zeros_like(both)
        leaves = geography.zones.leaves(zone)
        inside[leaves] = both[leaves]
        # Wobble cancels as far as the zone and the rest of the map share the same places.
        contrast = tree.totals(inside / inside.sum() - (both - inside) / (both - inside).sum())
        authors = tree.totals(both)
        variance = 0.0
        for size, (places, groups, _) in zip(self.variances, _levels(geography), strict=True):
            # What a whole group does was counted at the level above.
            inherited = contrast[groups] * authors[places] / np.maximum(authors[groups], 1)
            variance += size * np.square(contrast[places] - inherited).sum()
        odds = [
            (f[leaves].sum() + 0.5) / (f.sum() - f[leaves].sum() + 0.5) for f in (before, after)
        ]
        log_ratio = math.log(odds[1] / odds[0])
        if abs(log_ratio) >= _LEAP_LOG_ODDS and abs(1 / (1 + odds[0]) - 1 / (1 + odds[1])) >= _LEAP:
            return 0.0
        # The normal deviate with the scan's exact tail, so that small counts are not flattered.
        z_squared = max(-2 * own_log_p - math.log(1 - math.pi * own_log_p), 1e-9)
        z = abs(log_ratio) / math.sqrt(log_ratio**2 / z_squared + variance + 1e-12)
        return min(_CHANCES * math.erfc(z / math.sqrt(2)), 1)


TYPICAL_WOBBLE = Wobble((0.2**2, 0.08**2, 0.08**2))  # until a day's pairs have shown the real one


def usual_wobble(geography: Geography, history: Sequence[Pair]) -> Wobble | None:
    """Learn from `MIN_PAIRS` or more day-to-day pairs, oldest first. None if the topic travels."""
    early, late = _totals(geography, history)
    levels = _levels(geography)
    if _travels(early, late, levels[0]):
        return None
    return Wobble(
        tuple(_variance(_evidence(early, late, level) * _PAIR_WEIGHT, level) for level in levels)
    )


def common_wobble(geography: Geography, pairs: Sequence[Pair]) -> Wobble | None:
    """Learn from one day's pairs of many topics, to lend to those with no history."""
    if len(pairs) < MIN_PAIRS:
        return None
    early, late = _totals(geography, pairs)
    levels = _levels(geography)
    calm = np.flatnonzero(_dispersion(early, late, levels[0]) <= _WHOLESALE)
    if len(calm) < MIN_PAIRS:
        return None
    evidence = [
        np.sum([_evidence(early[[row]], late[[row]], level) for row in calm], axis=0)
        for level in levels
    ]
    return Wobble(tuple(map(_variance, evidence, levels)))


def _totals(geography: Geography, pairs: Sequence[Pair]) -> Floats:
    return geography.tree.totals(np.array(pairs)).astype(float).swapaxes(0, 1)


def _travels(early: Floats, late: Floats, areas: _Level) -> bool:
    """Wobble is as large over one day as over three; travel adds up."""
    daily = _dispersion(early, late, areas)
    longer = _dispersion(early[: 1 - _LAG], late[_LAG - 1 :], areas)
    if np.median(daily) > _WHOLESALE:
        return True
    return all(
        typical(longer) > max(2 * typical(daily), _DRIFT) for typical in (np.mean, np.median)
    )


def _dispersion(early: Floats, late: Floats, areas: _Level) -> Floats:
    """For each pair, Pearson's statistic over the areas beyond its expectation, per author."""
    size_before, size_after = early[:, -1:], late[:, -1:]
    both = early[:, areas.places] + late[:, areas.places]
    change = late[:, areas.places] / size_after - early[:, areas.places] / size_before
    size = size_before + size_after
    noise = (np.count_nonzero(both, axis=1) - 1) * (size / (size_before * size_after))[:, 0]
    return (change**2 * size / np.maximum(both, 1)).sum(axis=1) - noise


def _evidence(early: Floats, late: Floats, level: _Level) -> Floats:
    """The log likelihood of each of `_SIZES`, from pairs of one topic."""
    both = early + late
    usual = both.sum(axis=0)
    usual_weight = usual[level.places] / np.maximum(usual[level.groups], 1)
    busiest = np.argsort(-usual[level.places], kind="stable")[:_BUSIEST]
    places, groups = level.places[busiest], level.groups[busiest]

    group_size = np.maximum(both[:, groups], 1)
    weight, late_share = both[:, places] / group_size, late[:, groups] / group_size
    information = both[:, places] * late_share * (1 - late_share)
    seen = information * (1 - weight) >= 1
    excess = (late[:, places] - both[:, places] * late_share)[seen]
    information, weight = information[seen], weight[seen]
    # A place that is much of its group takes the group along, and so seems to wobble less.
    crowding = np.bincount(level.groups, usual_weight**2)[groups]
    exposure = np.broadcast_to(1 - 2 * usual_weight[busiest] + crowding, seen.shape)[seen]

    residual = excess / information  # about the change in log share, against the group's
    spread = (1 - weight) / information + np.outer(_SIZES**2, exposure)
    density = np.exp(-(residual**2) / (2 * spread)) / np.sqrt(2 * np.pi * spread)
    # The residuals of a group sum to zero, which takes one degree of freedom from it.
    return np.log(density + _OUTLIER_DENSITY) @ (1 - weight)


def _variance(evidence: Floats, level: _Level) -> float:
    """The posterior mean plus one deviation: a short history errs toward more wobble."""
    log_posterior = evidence - _SIZES / level.prior
    posterior = np.exp(log_posterior - log_posterior.max())
    mean = np.average(_SIZES**2, weights=posterior)
    return float(mean + np.sqrt(np.average((_SIZES**2 - mean) ** 2, weights=posterior)))


@lru_cache(maxsize=4)
def _levels(geography: Geography) -> tuple[_Level, ...]:
    """Areas in the map; localities and other leaves in an area; leaves in a locality."""
    tree = geography.tree
    areas = np.unique(tree.area_of)
    is_place = (tree.role != "coarse") & (tree.parent >= 0)
    within = [
        np.flatnonzero(is_place & (tree.role[tree.parent] == role)) for role in ("area", "locality")
    ]
    return (
        _Level(areas, np.full(len(areas), len(tree.role) - 1), 0.2),
        *(_Level(places, tree.parent[places].astype(np.intp), 0.08) for places in within),
    )
