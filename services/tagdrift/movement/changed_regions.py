"""Chooses the few regions that best say where a topic gained and where it lost."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo import Geography, Tree
from tagdrift.movement.counts import Counts, Floats
from tagdrift.movement.scan import split_log_p
from tagdrift.movement.verdict import Verdict

# A region is worth its change of share times how precisely it says "where".
_PRECISION = {"leaf": 0.85, "locality": 1.0, "area": 0.8, "wide": 0.35}
_WIDEST_PRECISION = 0.3
_NAMING_COST = 0.17  # of the greatest worth, so that a list of flows stays short
_SIGNIFICANT = 0.005
# Within the zone that passed the scan, the change is established, and only needs a name.
_SIGNIFICANT_IN_ZONE = 0.2
_MAIN_PART = 0.35  # of all that moved


class Changed(NamedTuple):
    """Nodes of the tree, largest change first."""

    gained: list[int]
    lost: list[int]

    def place(self, tree: Tree) -> NDArray[np.bool_]:
        """The leaves that gained; for a topic that only scattered, all but those that lost."""
        inside = np.zeros(tree.leaf_count, bool)
        for node in self.gained or self.lost:
            inside[tree.leaves(node)] = True
        return inside if self.gained else ~inside


def changed_regions(
    geography: Geography, before: Counts, after: Counts, verdict: Verdict, *, gains: bool = False
) -> Changed:
    """There is at least one if the verdict is that it moved; with `gains`, one that gained."""
    if not (before.any() and after.any()):
        return Changed([], [])
    tree = geography.tree
    early, late = tree.totals(before).astype(float), tree.totals(after).astype(float)
    change = late / late[-1] - early / early[-1]
    p_value = np.exp(split_log_p(early, late, early[-1], late[-1]))
    named = _nameable(geography, change, p_value, verdict)
    worth = _worth(tree, early, late, change * named, evenly=verdict.shared)
    nodes = _best_disjoint(tree, worth)
    if gains and not (change[nodes] > 0).any():
        gain = change.clip(min=0) * (tree.role != "coarse")
        nodes += _best_disjoint(tree, _worth(tree, early, late, gain, evenly=False))[:3]
    for sign in (1, -1) if nodes else ():
        nodes = _with_main_area(tree, nodes, change * sign, p_value)
    nodes.sort(key=lambda node: (-abs(change[node]), node))
    return Changed([n for n in nodes if change[n] > 0], [n for n in nodes if change[n] < 0])


def _nameable(
    geography: Geography, change: Floats, p_value: Floats, verdict: Verdict
) -> NDArray[np.bool_]:
    tree = geography.tree
    inside = np.zeros(tree.leaf_count)
    for zone in verdict.zones:
        inside[geography.zones.leaves(zone)] = 1
    change_inside = tree.totals(inside * change[: tree.leaf_count])
    named = (change_inside * change > change**2 / 2) & (p_value < _SIGNIFICANT_IN_ZONE)
    if not verdict.shared:
        named &= change * change_inside[-1] > 0
        named |= p_value < _SIGNIFICANT
    if verdict.moved and not named.any():
        named = np.abs(change) == np.abs(change).max()
    named[tree.parent[np.flatnonzero(named[: tree.leaf_count])]] = True
    return named


def _worth(tree: Tree, early: Floats, late: Floats, change: Floats, evenly: bool) -> Floats:
    """How much naming each node would tell."""
    # When one city gains, all other shares fall: the South's doing so, by its size, is no news.
    # Nor is one standard error of any change.
    size, areas = np.abs(change), change[tree.role == "area"]
    moved = max(size.max(), areas.clip(min=0).sum(), -areas.clip(max=0).sum())
    share = (early + late) / (early[-1] + late[-1])
    error = np.sqrt(share * (1 - share) * (1 / early[-1] + 1 / late[-1]))
    people = tree.population / max(tree.population[-1], 1)
    news = np.maximum(size - moved * people - error, size / 50)
    precision = np.select([tree.role == role for role in _PRECISION], list(_PRECISION.values()))
    precision[(tree.role == "wide") & (tree.parent == len(size) - 1)] = _WIDEST_PRECISION
    # An outage covers its area evenly, so the whole of it is named rather than its cities.
    worth = news * precision ** (0.15 if evenly else 1)
    return worth - _NAMING_COST * worth.max()


def _best_disjoint(tree: Tree, worth: Floats) -> list[int]:
    """The disjoint nodes of greatest total worth, by one pass up the tree."""
    below: dict[int, list[int]] = {}
    for node in np.flatnonzero(worth > 0).tolist():
        chosen = below.get(node, [])
        if worth[node] >= worth[chosen].sum():
            for ancestor in _ancestors(tree, node):
                below[ancestor] = [n for n in below.get(ancestor, []) if n not in chosen] + [node]
    return below.get(len(worth) - 1, [])


def _with_main_area(tree: Tree, nodes: list[int], gain: Floats, p_value: Floats) -> list[int]:
    """Adds the area that gained most, if it would otherwise hide in "elsewhere"."""
    unnamed = gain[: tree.leaf_count].copy()
    for node in nodes:
        unnamed[tree.leaves(node)] = 0
    by_area = np.bincount(tree.area_of, unnamed, len(gain))
    area, largest_named = int(by_area.argmax()), gain[nodes].max()
    moved = max(np.abs(gain[nodes]).max(), gain[tree.role == "area"].clip(min=0).sum())
    least = largest_named if largest_named > 0 else _MAIN_PART * moved
    if by_area[area] <= least or gain[area] <= 0 or tree.role[area] == "coarse":
        return nodes
    if largest_named <= 0 and p_value[area] >= _SIGNIFICANT_IN_ZONE:
        return nodes
    return [area, *(n for n in nodes if gain[n] < 0 or area not in _ancestors(tree, n))]


def _ancestors(tree: Tree, node: int) -> list[int]:
    parent = int(tree.parent[node])
    return [] if parent < 0 else [parent, *_ancestors(tree, parent)]
