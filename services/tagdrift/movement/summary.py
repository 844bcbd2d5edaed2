"""A movement in a few regions: where it was, and what changed (Ruiz et al. 2013, section 4)."""

import functools
from collections.abc import Iterable
from typing import Annotated, Any, Literal, get_args

import numpy as np
from msgspec import Meta, Struct, structs

from tagdrift.errors import TagdriftError
from tagdrift.geo import Geography, Region, Tree
from tagdrift.movement.counts import Counts, Floats, Nodes
from tagdrift.movement.precision import equally_precise, spread
from tagdrift.movement.tree_dp import Choice, rates
from tagdrift.movement.tree_layout import Level, lay_out

Strategy = Literal["sum-k", "eq-split", "best-county", "best-state"]
STRATEGIES: tuple[Strategy, ...] = get_args(Strategy)

# Gains smaller than this share of the activity are rounding error, and earn no region.
_NEGLIGIBLE = 1e-12


class RegionCount(Region, frozen=True, kw_only=True):
    """A region and its count on the first day."""

    count: int


class RegionChange(Region, frozen=True, kw_only=True):
    """A region and its count on the second day minus that on the first."""

    change: int


class Summary(Struct):
    """The regions that best rebuild both frames. Each list has the root, then largest first."""

    base: list[RegionCount]
    delta: list[RegionChange]
    loss: Annotated[float, Meta(description="Total error of the counts rebuilt, over leaves.")]
    coverage: Annotated[
        float, Meta(description="Share of both days' counts in a listed region but the first.")
    ]


def summarise(
    geography: Geography,
    before: Counts,
    after: Counts,
    weights: Floats,
    size: int,
    strategy: Strategy = "sum-k",
) -> Summary:
    """Summarise with at most `size` regions besides the root.

    A leaf is rebuilt from its closest listed region, whose count is shared out in proportion
    to `weights` [leaves]. The loss is the absolute error, summed over base and delta. Coarse
    authors are taken to follow the weights, so they speak for their region and for no part of it.
    """
    if strategy not in STRATEGIES:
        raise TagdriftError(f"strategy: {strategy!r} is not one of {', '.join(STRATEGIES)}")
    if size < 0:
        raise TagdriftError(f"size: a summary cannot have {size} regions")
    tree = geography.tree
    weights = np.where(tree.role[: tree.leaf_count] == "leaf", weights, 0.0)
    first, second = spread(tree, equally_precise(tree, before, after), weights)
    totals = tree.totals(np.stack([first, second - first]))
    negligible = _NEGLIGIBLE * float(before.sum() + after.sum())
    if strategy.startswith("best-"):
        owner = tree.area_of if strategy == "best-state" else np.arange(tree.leaf_count)
        owner = owner[: tree.exact_count]
        chosen, loss = _best_of_level(owner, totals, tree.totals(weights), size, negligible)
    else:
        choice = Choice(_levels(tree), totals, tree.totals(weights), size)
        budgets = _split(choice.loss, strategy, negligible)
        chosen = [choice.regions(part, budget) for part, budget in enumerate(budgets)]
        loss = choice.loss[[0, 1], budgets].sum()
    early, late = tree.totals(np.stack([before, after]))
    chosen = [_as_known(tree, nodes, early + late) for nodes in chosen]
    return Summary(
        [RegionCount(*fields, count=n) for fields, n in _listed(tree, chosen[0], early)],
        [RegionChange(*fields, change=n) for fields, n in _listed(tree, chosen[1], late - early)],
        round(float(loss), 9),
        coverage(geography, before, after, chosen[0] + chosen[1]),
    )


def coverage(geography: Geography, before: Counts, after: Counts, nodes: Iterable[int]) -> float:
    """The share of both days' counts that lies inside any of the regions."""
    covered = np.zeros(len(before), bool)
    for node in nodes:
        covered[geography.tree.leaves(node)] = True
    activity = before + after
    return float(activity[covered].sum() / max(int(activity.sum()), 1))


@functools.lru_cache(8)
def _levels(tree: Tree) -> list[Level]:
    return lay_out(tree.parent.astype(np.intp), tree.exact_count)


def _as_known(tree: Tree, nodes: list[int], authors: Counts) -> list[int]:
    """A node that owes its place to coarse authors gives it up to the region that they named."""
    known = set()
    for node in nodes:
        region = node
        while region >= 0 and not _has_coarse_authors(tree, region, authors):
            region = int(tree.parent[region])
        same_people = tree.population[node] == tree.population[region]
        known.add(region if region >= 0 and (same_people or not authors[node]) else node)
    return sorted(known)


def _has_coarse_authors(tree: Tree, node: int, authors: Counts) -> bool:
    return bool(tree.leaf_for[node] >= tree.exact_count and authors[tree.leaf_for[node]])


def _split(loss: Floats, strategy: Strategy, negligible: float) -> list[int]:
    """The budgets of base and delta, given each one's loss at every budget."""
    size = loss.shape[1] - 1
    base = int((loss[0] + loss[1, ::-1]).argmin()) if strategy == "sum-k" else (size + 1) // 2
    return [
        int((curve <= curve[budget] + negligible).argmax())
        for curve, budget in zip(loss, (base, size - base), strict=True)
    ]


def _best_of_level(
    owner: Nodes, totals: Floats, weights: Floats, size: int, negligible: float
) -> tuple[list[list[int]], float]:
    """The paper's baselines. The leaves' owners are disjoint, so their gains simply add."""
    leaves = slice(len(owner))
    rate = rates(totals, weights)
    by_root = np.abs(totals[:, leaves] - rate[:, -1:] * weights[leaves])
    by_owner = np.abs(totals[:, leaves] - rate[:, owner] * weights[leaves])
    by_owner[:, owner < len(owner)] = 0  # a listed leaf is exact, even at no weight
    gains = np.concatenate([np.bincount(owner, gain, len(weights)) for gain in by_root - by_owner])
    best = np.argsort(-gains, kind="stable")[:size]
    best = best[gains[best] > negligible]
    parts, nodes = np.divmod(best, len(weights))
    loss = max(0.0, by_root.sum() - gains[best].sum())
    return [nodes[parts == part].tolist() for part in (0, 1)], loss


def _listed(tree: Tree, nodes: list[int], totals: Counts) -> list[tuple[tuple[Any, ...], int]]:
    ordered = [len(totals) - 1, *sorted(nodes, key=lambda node: (-abs(totals[node]), node))]
    return [(structs.astuple(tree.regions[node]), int(totals[node])) for node in ordered]
