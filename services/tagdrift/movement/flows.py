"""From where to where: the net change between a few telling regions, routed by EMD.

County-to-county flows are mostly sampling noise. So the regions that lost or gained are chosen
first, and only their net changes are moved; the rest of the map is one region, "elsewhere".
"""

from functools import cache

import numpy as np
from msgspec import Struct, field
from numpy.typing import NDArray

from tagdrift.geo import ELSEWHERE, Region, load_geography, tree
from tagdrift.movement.counts import Counts
from tagdrift.movement.emd import plan
from tagdrift.movement.scan import Floats, split_log_p
from tagdrift.movement.thinning import net_of
from tagdrift.movement.verdict import Verdict

# A region is worth its change of share times how precisely it says "where".
_PRECISION = {"county": 0.85, "metro": 1.0, "state": 0.8, "division": 0.35, "region": 0.3}
_NAMING_COST = 0.17  # of the greatest worth, so that a list of flows stays short
_SIGNIFICANT = 0.005
# Within the zone that passed the scan, the change is established, and only needs a name.
_SIGNIFICANT_IN_ZONE = 0.2
_POINTS_PER_REGION = 48
_LEAST_FLOW = 0.05  # of the largest


class Flow(Struct, frozen=True):
    """A share of the hashtag that left one region for another, and how far it went on average."""

    from_: Region = field(name="from")
    to: Region
    share: float
    km: float


def flows(before: Counts, after: Counts, verdict: Verdict) -> list[Flow]:
    """Largest first. There is at least one if the verdict is that it moved."""
    if verdict.stream_factors:
        before, after = net_of(before, after, verdict.stream_factors)
    if not (before.any() and after.any()):
        return []
    nodes = _best_disjoint(_worth(before, after, verdict))
    if not nodes:
        return []
    regions = tree()
    names = [*(regions.regions[node] for node in nodes), ELSEWHERE]
    part = np.full(regions.leaf_count, len(nodes))
    for number, node in enumerate(nodes):
        part[regions.leaves(node)] = number

    change = after / after.sum() - before / before.sum()
    net = np.bincount(part, change, len(names))
    ends = np.zeros((2, regions.leaf_count))
    for number in np.flatnonzero(np.abs(net) > 1e-9).tolist():
        mass = np.maximum(change * np.sign(net[number]), 0) * (part == number)
        np.add.at(ends[int(net[number] > 0)], _sample(mass), abs(net[number]))
    source, target, share = plan(load_geography(), *np.rint(ends * 1e7).astype(np.int64))

    pair = part[source] * len(names) + part[target]
    shares = np.bincount(pair, share)
    km = np.bincount(pair, share * regions.distances_km(source, target).diagonal())
    moved = net[net > 0].sum()
    return [
        Flow(
            names[number // len(names)],
            names[number % len(names)],
            round(float(shares[number] * moved), 6),
            round(float(km[number] / shares[number]), 1),
        )
        for number in np.argsort(-shares, kind="stable")
        if shares[number] >= _LEAST_FLOW * shares.max()
    ]


def _sample(mass: Floats) -> Counts:
    """Counties at even steps through `mass`, which keeps the transport problem small."""
    running = mass.cumsum()
    steps = (np.arange(_POINTS_PER_REGION) + 0.5) / _POINTS_PER_REGION
    return running.searchsorted(steps * running[-1])


def _worth(before: Counts, after: Counts, verdict: Verdict) -> Floats:
    """How much naming each node would tell. If anything moved, some node's is positive."""
    regions = tree()
    early, late = regions.totals(before).astype(float), regions.totals(after).astype(float)
    change = late / late[-1] - early / early[-1]
    p_value = np.exp(split_log_p(early, late, early[-1], late[-1]))

    inside = np.zeros(regions.leaf_count)
    for zone in verdict.zones:
        inside[load_geography().zones.leaves(zone)] = 1
    change_inside = regions.totals(inside * change[: regions.leaf_count])
    named = (change_inside * change > change**2 / 2) & (p_value < _SIGNIFICANT_IN_ZONE)
    if not verdict.whole_stream:
        named &= change * change_inside[-1] > 0
        named |= p_value < _SIGNIFICANT
    if verdict.moved and not named.any():
        named = np.abs(change) == np.abs(change).max()
    named[regions.parent[np.flatnonzero(named[: regions.leaf_count])]] = True

    # When one city gains, all other shares fall: the South's doing so, by its size, is no news.
    # Nor is one standard error of any change.
    size = np.abs(change) * named
    states = (change * named)[_levels() == "state"]
    moved = max(size.max(), states.clip(min=0).sum(), -states.clip(max=0).sum())
    share = (early + late) / (early[-1] + late[-1])
    error = np.sqrt(share * (1 - share) * (1 / early[-1] + 1 / late[-1]))
    news = np.maximum(size - moved * regions.population / regions.population[-1] - error, size / 50)
    # An outage covers its area evenly, so the whole of it is named rather than its cities.
    worth = news * _precision() ** (0.15 if verdict.whole_stream else 1)
    return worth - _NAMING_COST * worth.max()


def _best_disjoint(worth: Floats) -> list[int]:
    """The disjoint nodes of greatest total worth, by one pass up the tree."""
    below: dict[int, list[int]] = {}
    for node in np.flatnonzero(worth > 0).tolist():
        chosen = below.get(node, [])
        if worth[node] >= worth[chosen].sum():
            for ancestor in _ancestors(node):
                below[ancestor] = [n for n in below.get(ancestor, []) if n not in chosen] + [node]
    return below.get(len(worth) - 1, [])


def _ancestors(node: int) -> list[int]:
    parent = int(tree().parent[node])
    return [] if parent < 0 else [parent, *_ancestors(parent)]


@cache
def _levels() -> NDArray[np.str_]:
    return np.array([region.level for region in tree().regions])


@cache
def _precision() -> Floats:
    return np.array([_PRECISION.get(level, 0) for level in _levels()])
