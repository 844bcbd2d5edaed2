"""A movement in plain words that are true of its flows, its shares and its counts."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo import ELSEWHERE, Geography, Region
from tagdrift.movement.counts import Counts
from tagdrift.movement.flows import Flow

_MOST_NAMES = 3
_DIFFUSE = 0.35  # a side whose names tell less than this is left unnamed
_PARTIAL = 0.55  # and under this, it is "... and elsewhere"


class _Side(NamedTuple):
    """The regions that lost, or those that gained."""

    words: str
    told: float  # the part of the movement that the named regions account for
    before: float
    after: float


def movement_words(
    geography: Geography, before: NDArray[Any], after: Counts, flows: Sequence[Flow]
) -> str:
    """For example "moved from Oklahoma to Alabama". The frames must be of equally long windows."""
    if not flows:
        return "showed no clear movement"
    size_before, size_after = before.sum(), after.sum()
    lost, gained = _shares(flows)

    def counts(regions: Sequence[Region]) -> tuple[float, float]:
        nodes = [geography.tree.index[region.id] for region in regions]
        leaves = np.unique(np.concatenate([geography.tree.leaves(node) for node in nodes]))
        return before[leaves].sum(), after[leaves].sum()

    def side(regions: Sequence[Region], shares: dict[Region, float]) -> _Side:
        told = sum(shares[region] for region in regions) / sum(shares.values())
        words = _listed(geography, regions, and_elsewhere=told < _PARTIAL)
        return _Side(words, told, *counts(regions)) if regions else _Side("", 0, 0, 0)

    # A share can rise while its count falls. Names whose counts went the same way come first.
    fell = [region for region in _largest(lost) if np.less(*counts([region])[::-1])]
    rose = [region for region in _largest(gained) if np.less(*counts([region]))]
    sources, targets = fell or _largest(lost), rose or _largest(gained)
    source, target = side(sources, lost), side(targets, gained)
    trips = [flow for flow in flows if flow.from_ in sources and flow.to in targets]

    if not trips or min(source.told, target.told) < _DIFFUSE:
        if target.told < min(_DIFFUSE, source.told) or (not trips and target.told < source.told):
            # A share also falls when one place goes quiet and nothing happens in the others.
            others_grew = size_after - source.after > 1.2 * (size_before - source.before)
            return f"{'spread out from' if others_grew or not fell else 'faded in'} {source.words}"
        if not rose:
            return f"held on best in {target.words}"
        others_shrank = size_after - target.after < 0.9 * (size_before - target.before)
        dominates = target.after > size_after / 2
        return f"{'concentrated' if others_shrank or dominates else 'surged'} in {target.words}"

    source = side([r for r in sources if any(trip.from_ == r for trip in trips)], lost)
    target = side([r for r in targets if any(trip.to == r for trip in trips)], gained)
    if not rose:
        return f"faded in {source.words}, and held on best in {target.words}"
    if source.after <= source.before * min(size_after / size_before / 2, 0.75):
        return f"moved from {source.words} to {target.words}"
    if target.before * size_after <= target.after * size_before / 2:
        return f"spread from {source.words} to {target.words}"
    return f"shifted from {source.words} toward {target.words}"


def onset_words(geography: Geography, flows: Sequence[Flow]) -> str:
    return f"broke out in {_listed(geography, _largest(_shares(flows)[1]))}"


def return_words(way_back: float) -> str:
    return f"{'went' if way_back >= 0.7 else 'is going'} back to its usual map"


def activity_words(size_before: float, size_after: float) -> str:
    if size_before < 1 or not size_after:
        return "rose from next to nothing" if size_after else "stopped"
    ratio = size_after / size_before
    if ratio >= 3:
        return f"rose {ratio:,.0f}-fold" if ratio >= 9.95 else f"rose {ratio:.2g}-fold"
    if abs(ratio - 1) < 0.025:
        return "was steady"
    return f"rose {ratio - 1:.0%}" if ratio > 1 else f"fell {min(1 - ratio, 0.99):.0%}"


def join(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _shares(flows: Sequence[Flow]) -> tuple[dict[Region, float], dict[Region, float]]:
    lost: dict[Region, float] = defaultdict(float)
    gained: dict[Region, float] = defaultdict(float)
    for flow in flows:
        lost[flow.from_] += flow.share
        gained[flow.to] += flow.share
    return lost, gained


def _largest(shares: dict[Region, float]) -> list[Region]:
    named = [region for region in shares if region != ELSEWHERE]
    return sorted(named, key=lambda region: -shares[region])[:_MOST_NAMES]


def _listed(geography: Geography, regions: Sequence[Region], and_elsewhere: bool = False) -> str:
    names = [geography.phrase(region) for region in regions] + ["elsewhere"] * and_elsewhere
    if len(names) > 2:
        # "Austin, TX" inside a list would read as two places.
        names = [name.replace(", ", " (", 1) + ")" if ", " in name else name for name in names]
    return join(names)
