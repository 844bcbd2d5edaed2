"""From where to where: the net change between a few telling regions, routed by EMD.

Leaf-to-leaf flows are mostly sampling noise. So only the net changes of the regions that lost or
gained are moved; the rest of the map is one region, "elsewhere".
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec import Struct, field

from tagdrift.geo import ELSEWHERE, Geography, Region
from tagdrift.movement.counts import Counts, Floats
from tagdrift.movement.emd import plan

_POINTS_PER_REGION = 48
_LEAST_FLOW = 0.05  # of the largest


class Flow(Struct, frozen=True):
    """A share of the topic that left one region for another, and how far it went on average."""

    from_: Region = field(name="from")
    to: Region
    share: float
    km: float


def flows(geography: Geography, before: Counts, after: Counts, nodes: Sequence[int]) -> list[Flow]:
    """Between `nodes` and elsewhere, largest first."""
    if not nodes:
        return []
    tree = geography.tree
    names = [*(tree.regions[node] for node in nodes), ELSEWHERE]
    part = np.full(tree.leaf_count, len(nodes))
    for number in np.argsort(nodes)[::-1]:  # a region inside another keeps its own leaves
        part[tree.leaves(nodes[number])] = number

    change = after / after.sum() - before / before.sum()
    net = np.bincount(part, change, len(names))
    ends = np.zeros((2, tree.leaf_count))
    for number in np.flatnonzero(np.abs(net) > 1e-9).tolist():
        mass = np.maximum(change * np.sign(net[number]), 0) * (part == number)
        np.add.at(ends[int(net[number] > 0)], _sample(mass), abs(net[number]))
    source, target, share = plan(geography, *np.rint(ends * 1e7).astype(np.int64))
    if not len(share):
        return []

    pair = part[source] * len(names) + part[target]
    shares = np.bincount(pair, share)
    km = np.bincount(pair, share * tree.distances_km(source, target).diagonal())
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


def from_elsewhere(moves: Sequence[Flow]) -> list[Flow]:
    """One flow into each named destination, for a topic that was nowhere before."""
    into: dict[Region, list[Flow]] = defaultdict(list)
    for flow in moves:
        into[flow.to].append(flow)
    merged = []
    for region, parts in into.items():
        share = sum(flow.share for flow in parts)
        km = sum(flow.km * flow.share for flow in parts) / share
        merged.append(Flow(ELSEWHERE, region, round(share, 6), round(km, 1)))
    return sorted((flow for flow in merged if flow.to != ELSEWHERE), key=lambda flow: -flow.share)


def _sample(mass: Floats) -> Counts:
    """Leaves at even steps through `mass`, which keeps the transport problem small."""
    running = mass.cumsum()
    steps = (np.arange(_POINTS_PER_REGION) + 0.5) / _POINTS_PER_REGION
    return running.searchsorted(steps * running[-1])
