"""A movement in one plain sentence."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagdrift.geo import ELSEWHERE, Region, tree
from tagdrift.movement.counts import Counts
from tagdrift.movement.flows import Flow

_MOST_NAMES = 3
_DIFFUSE = 0.35  # a side whose names tell less than this is left unnamed
_PARTIAL = 0.55  # and under this, it is "... and elsewhere"
_ALSO_CITIES = ("New York", "Washington")


class _Side(NamedTuple):
    """The regions that lost, or those that gained."""

    words: str
    told: float  # the part of the movement that the named regions account for
    before: int
    after: int


def sentence(subject: str, before: Counts, after: Counts, flows: Sequence[Flow]) -> str:
    """For example "#tornado moved from Oklahoma to Alabama and Mississippi; activity rose 69%"."""
    lost: dict[Region, float] = defaultdict(float)
    gained: dict[Region, float] = defaultdict(float)
    for flow in flows:
        lost[flow.from_] += flow.share
        gained[flow.to] += flow.share
    sizes = int(before.sum()), int(after.sum())
    if flows:
        movement = _movement(_side(lost, before, after), _side(gained, before, after), *sizes)
    else:
        movement = "showed no clear movement"
    return f"{subject} {movement}; activity {_activity(*sizes)}"


def _movement(source: _Side, target: _Side, size_before: int, size_after: int) -> str:
    if target.told < min(_DIFFUSE, source.told):
        # A share also falls when one place goes quiet and nothing happens in the others.
        others_grew = size_after - source.after > 1.2 * (size_before - source.before)
        return f"{'spread out from' if others_grew else 'faded in'} {source.words}"
    if source.told < _DIFFUSE:
        others_shrank = size_after - target.after < 0.9 * (size_before - target.before)
        dominates = target.after > size_after / 2
        return f"{'concentrated' if others_shrank or dominates else 'surged'} in {target.words}"
    if source.after <= source.before * min(size_after / size_before / 2, 0.75):
        return f"moved from {source.words} to {target.words}"
    if target.before * size_after <= target.after * size_before / 2:
        return f"spread from {source.words} to {target.words}"
    return f"shifted from {source.words} toward {target.words}"


def _side(shares: dict[Region, float], before: Counts, after: Counts) -> _Side:
    named = [region for region in shares if region != ELSEWHERE]
    named = sorted(named, key=lambda region: -shares[region])[:_MOST_NAMES]
    if not named:
        return _Side("", 0, 0, 0)
    names = [_name(region) for region in named]
    told = sum(shares[region] for region in named) / sum(shares.values())
    if told < _PARTIAL:
        names.append("elsewhere")
    if len(names) > 2:
        # "Austin, TX" inside a list would read as two places.
        names = [name.replace(", ", " (") + ")" if ", " in name else name for name in names]
    words = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    counties = np.concatenate([tree().leaves(tree().index[region.id]) for region in named])
    return _Side(words, told, int(before[counties].sum()), int(after[counties].sum()))


def _name(region: Region) -> str:
    if region.level == "state" and region.name in _ALSO_CITIES:
        return f"{region.name} State"
    if region.level == "division" and region.name != "New England":
        return f"the {region.name} states"
    return f"the {region.name}" if region.level == "region" else region.name


def _activity(size_before: int, size_after: int) -> str:
    if not (size_before and size_after):
        return f"went from {size_before:,} to {size_after:,}"
    ratio = size_after / size_before
    if ratio >= 3:
        return f"rose {ratio:,.0f}-fold" if ratio >= 10 else f"rose {ratio:.2g}-fold"
    if abs(ratio - 1) < 0.025:
        return "was steady"
    return f"rose {ratio - 1:.0%}" if ratio > 1 else f"fell {min(1 - ratio, 0.99):.0%}"
