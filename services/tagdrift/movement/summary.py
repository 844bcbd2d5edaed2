"""A movement in a few regions: where it was, and what changed (Ruiz et al. 2013, section 4)."""

import functools
from collections.abc import Iterable
from typing import Annotated, Any, Literal, get_args

import numpy as np
from msgspec import Meta, Struct, structs

from tagdrift.errors import TagdriftError
from tagdrift.geo import Region, tree
from tagdrift.movement.counts import Counts, Floats, Nodes
from tagdrift.movement.tree_dp import Choice, rates
from tagdrift.movement.tree_layout import Level, lay_out

Strategy = Literal["sum-k", "eq-split", "best-county", "best-state"]
STRATEGIES: tuple[Strategy, ...] = get_args(Strategy)

# Gains smaller than this share of the activity are rounding error, and earn no region.
_NEGLIGIBLE = 1e-12


class RegionCount(Region, frozen=True):
    """A region and its count on the first day."""

    count: int


class RegionChange(Region, frozen=True):
    """A region and its count on the second day minus that on the first."""

    change: int


class Summary(Struct):
    """The regions that best rebuild both frames. Each list has the country, then largest first."""

    base: list[RegionCount]
    delta: list[RegionChange]
    loss: Annotated[float, Meta(description="Total error of the counts rebuilt, over counties.")]
    coverage: Annotated[
        float, Meta(description="Share of both days' counts in a listed region but the country.")
    ]


def summarise(
    before: Counts, after: Counts, weights: Floats, size: int, strategy: Strategy = "sum-k"
) -> Summary:
    """Summarise with at most `size` regions besides the country.

    A county is rebuilt from its closest listed region, whose count is shared out in proportion
    to `weights` [counties]. The loss is the absolute error, summed over base and delta.
    """
    if strategy not in STRATEGIES:
        raise TagdriftError(f"strategy: {strategy!r} is not one of {', '.join(STRATEGIES)}")
    if size < 0:
        raise TagdriftError(f"size: a summary cannot have {size} regions")
    totals = tree().totals(np.stack([before, after - before])).astype(float)
    negligible = _NEGLIGIBLE * float(before.sum() + after.sum())
    if strategy.startswith("best-"):
        level = strategy.removeprefix("best-")
        chosen, loss = _best_of_level(level, totals, tree().totals(weights), size, negligible)
    else:
        choice = Choice(_levels(), totals, tree().totals(weights), size)
        budgets = _split(choice.loss, strategy, negligible)
        chosen = [choice.regions(part, budget) for part, budget in enumerate(budgets)]
        loss = choice.loss[[0, 1], budgets].sum()
    base, delta = map(_listed, chosen, totals)
    return Summary(
        [RegionCount(*entry) for entry in base],
        [RegionChange(*entry) for entry in delta],
        round(float(loss), 9),
        coverage(before, after, chosen[0] + chosen[1]),
    )


def coverage(before: Counts, after: Counts, nodes: Iterable[int]) -> float:
    """The share of both days' counts that lies inside any of the regions."""
    covered = np.zeros(len(before), bool)
    for node in nodes:
        covered[tree().counties(node)] = True
    activity = before + after
    return float(activity[covered].sum() / max(int(activity.sum()), 1))


@functools.cache
def _levels() -> list[Level]:
    return lay_out(tree().parent.astype(np.intp), tree().county_count)


def _split(loss: Floats, strategy: Strategy, negligible: float) -> list[int]:
    """The budgets of base and delta, given each one's loss at every budget."""
    size = loss.shape[1] - 1
    base = int((loss[0] + loss[1, ::-1]).argmin()) if strategy == "sum-k" else (size + 1) // 2
    return [
        int((curve <= curve[budget] + negligible).argmax())
        for curve, budget in zip(loss, (base, size - base), strict=True)
    ]


def _best_of_level(
    level: str, totals: Floats, weights: Floats, size: int, negligible: float
) -> tuple[list[list[int]], float]:
    """The paper's baselines. Regions of one level are disjoint, so their gains simply add."""
    owner = _owners(level)
    counties = slice(len(owner))
    rate = rates(totals, weights)
    by_root = np.abs(totals[:, counties] - rate[:, -1:] * weights[counties])
    by_owner = np.abs(totals[:, counties] - rate[:, owner] * weights[counties])
    by_owner[:, owner < len(owner)] = 0  # a listed county is exact, even at no weight
    gains = np.concatenate([np.bincount(owner, gain, len(weights)) for gain in by_root - by_owner])
    best = np.argsort(-gains, kind="stable")[:size]
    best = best[gains[best] > negligible]
    parts, nodes = np.divmod(best, len(weights))
    loss = max(0.0, by_root.sum() - gains[best].sum())
    return [nodes[parts == part].tolist() for part in (0, 1)], loss


@functools.cache
def _owners(level: str) -> Nodes:
    """Each county's region at a level that covers the map."""
    owner = np.empty(tree().county_count, np.intp)
    for node, region in enumerate(tree().regions):
        if region.level == level:
            owner[tree().counties(node)] = node
    return owner


def _listed(nodes: list[int], totals: Floats) -> list[tuple[Any, ...]]:
    ordered = [len(totals) - 1, *sorted(nodes, key=lambda node: (-abs(totals[node]), node))]
    return [(*structs.astuple(tree().regions[node]), int(totals[node])) for node in ordered]
