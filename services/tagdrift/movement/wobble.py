"""A hashtag's usual wobble: how far its map varies from day to day beyond sampling noise.

Each day, the model multiplies every state's authors by a random factor, and likewise every
locality within its state and every county within its metro area. The size of those factors is
learned from earlier days. Three things keep real daily movement from being learned as wobble: a
few wild places among calm ones are outliers; the size is capped; and a hashtag that travels
has no usual map to wobble around.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo import load_geography, tree
from tagdrift.movement.counts import Counts
from tagdrift.movement.scan import Floats

MIN_PAIRS = 7
# Standard deviations of the day-to-day change in a place's log share; 20% a day is 0.28.
_SIZES = np.linspace(0, 0.6, 25)
_OUTLIER_DENSITY = 0.01
_PAIR_WEIGHT = 0.67  # consecutive pairs share a day, so they are not independent
# Only a few zones are large enough for wobble to shift them by a share that matters.
_CHANCES = 4
_BUSIEST = 128  # places learned from at each level; smaller ones cannot shift a share
_LAG = 3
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

    def p_value(self, before: Counts, after: Counts, zone: int, own_log_p: float) -> float:
        """The chance that wobble and sampling noise together change one zone as much."""
        both = before + after
        inside = np.zeros_like(both)
        counties = load_geography().zones.leaves(zone)
        inside[counties] = both[counties]
        # Wobble cancels as far as the zone and the rest of the map share the same places.
        contrast = tree().totals(inside / inside.sum() - (both - inside) / (both - inside).sum())
        authors = tree().totals(both)
        variance = 0.0
        for size, (places, groups, _) in zip(self.variances, _levels(), strict=True):
            # What a whole group does was counted at the level above.
            inherited = contrast[groups] * authors[places] / np.maximum(authors[groups], 1)
            variance += size * np.square(contrast[places] - inherited).sum()
        odds = [
            (f[counties].sum() + 0.5) / (f.sum() - f[counties].sum() + 0.5) for f in (before, after)
        ]
        log_ratio = math.log(odds[1] / odds[0])
        # The normal deviate with the scan's exact tail, so that small counts are not flattered.
        z_squared = max(-2 * own_log_p - math.log(1 - math.pi * own_log_p), 1e-9)
        z = abs(log_ratio) / math.sqrt(log_ratio**2 / z_squared + variance + 1e-12)
        return min(_CHANCES * math.erfc(z / math.sqrt(2)), 1)


def usual_wobble(history: Sequence[tuple[Counts, Counts]]) -> Wobble | None:
    """Learn from day-to-day pairs, oldest first. None with too few, or if the hashtag travels."""
    pairs = [(before, after) for before, after in history if before.any() and after.any()]
    if len(pairs) < MIN_PAIRS:
        return None
    early, late = tree().totals(np.array(pairs)).astype(float).swapaxes(0, 1)
    if _travels(early, late):
        return None
    return Wobble(tuple(_variance(early, late, level) for level in _levels()))


def _travels(early: Floats, late: Floats) -> bool:
    """Wobble is as large over one day as over three; travel adds up."""
    daily = _dispersion(early, late)
    longer = _dispersion(early[: 1 - _LAG], late[_LAG - 1 :])
    if np.median(daily) > _WHOLESALE:
        return True
    return all(
        typical(longer) > max(2 * typical(daily), _DRIFT) for typical in (np.mean, np.median)
    )


def _dispersion(early: Floats, late: Floats) -> Floats:
    """For each pair, Pearson's statistic over the states beyond its expectation, per author."""
    states = _levels()[0].places
    size_before, size_after = early[:, -1:], late[:, -1:]
    both = early[:, states] + late[:, states]
    change = late[:, states] / size_after - early[:, states] / size_before
    size = size_before + size_after
    noise = (np.count_nonzero(both, axis=1) - 1) * (size / (size_before * size_after))[:, 0]
    return (change**2 * size / np.maximum(both, 1)).sum(axis=1) - noise


def _variance(early: Floats, late: Floats, level: _Level) -> float:
    """The posterior mean plus one deviation: a short history errs toward more wobble."""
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
    log_posterior = (
        -_SIZES / level.prior + np.log(density + _OUTLIER_DENSITY) @ (1 - weight) * _PAIR_WEIGHT
    )
    posterior = np.exp(log_posterior - log_posterior.max())
    mean = np.average(_SIZES**2, weights=posterior)
    return float(mean + np.sqrt(np.average((_SIZES**2 - mean) ** 2, weights=posterior)))


@cache
def _levels() -> tuple[_Level, ...]:
    """States in the country; metro areas and other counties in a state; counties in a metro."""
    regions = tree()
    level = np.array([region.level for region in regions.regions])
    states = np.flatnonzero(level == "state")
    within = [np.flatnonzero(level[regions.parent] == name) for name in ("state", "metro")]
    return (
        _Level(states, np.full(len(states), len(level) - 1), 0.2),
        *(_Level(places, regions.parent[places].astype(np.intp), 0.08) for places in within),
    )
