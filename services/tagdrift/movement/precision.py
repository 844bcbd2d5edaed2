"""Authors who say only "Texas" or "Nigeria": how the measures and the summary treat them."""

import functools

import numpy as np

from tagdrift.geo import Tree
from tagdrift.movement.counts import Counts, Floats, Nodes


def equally_precise(tree: Tree, before: Counts, after: Counts) -> Floats:
    """[2, leaves]: the frames, with the more precise day of each region made as vague as the other.

    So a change in how precisely people say where they are is no movement. Only the share that
    the region holds on both days is blurred: what it gained or lost keeps its precision.
    """
    frames = np.array([before, after], float)
    sizes = frames.sum(axis=1, keepdims=True)
    if not (sizes.all() and frames[:, tree.exact_count :].any()):
        return frames
    for coarse, leaves, owner in _tiers(tree):
        vague = frames[:, coarse]
        if not vague.any():
            continue
        precise = np.array([np.bincount(owner, frame[leaves]) for frame in frames], float)
        whole = precise + vague
        common = (whole / sizes).min(axis=0) * sizes
        blurred = np.maximum(vague, common * _ratio(vague, whole).max(axis=0))
        kept = _ratio(whole - blurred, precise)
        frames[:, leaves] *= np.where(kept > 1e-12, kept, 0).take(owner, axis=1)
        frames[:, coarse] = blurred
    return frames


def spread(tree: Tree, frames: Floats, weights: Floats | None = None) -> Floats:
    """Share each coarse leaf's authors among its region's exact leaves, by `weights` [leaves].

    Population is the default, and stands in where a region has no weight.
    """
    frames = frames.copy()
    for (coarse, leaves, owner), shares in zip(_tiers(tree), _people(tree), strict=True):
        if not frames[:, coarse].any():
            continue
        if weights is not None:
            by_weight = _shares(weights[leaves] * (leaves < tree.exact_count), owner)
            shares = np.where(np.bincount(owner, by_weight)[owner] > 0, by_weight, shares)
        for frame in frames:
            frame[leaves] += frame[coarse][owner] * shares
            frame[coarse] = 0
    return frames


@functools.lru_cache(8)
def _tiers(tree: Tree) -> list[tuple[Nodes, Nodes, Nodes]]:
    """Sets of coarse leaves whose regions are disjoint, widest first.

    Each comes with the other leaves of those regions, and which of its coarse leaves each is under.
    """
    coarse = np.arange(tree.exact_count, tree.leaf_count)
    vague_above = np.isin(tree.lineages[:, coarse], tree.parent[coarse]).sum(axis=0)
    tiers = []
    for tier in (coarse[vague_above == count] for count in np.unique(vague_above)):
        within = [np.setdiff1d(tree.leaves(tree.parent[leaf]), leaf) for leaf in tier]
        owner = np.repeat(np.arange(len(tier)), [len(leaves) for leaves in within])
        tiers.append((tier, np.concatenate(within), owner))
    return tiers


@functools.lru_cache(8)
def _people(tree: Tree) -> list[Floats]:
    """For each tier, each leaf's share of its region's people."""
    people = np.maximum(tree.population, tree.role == "leaf").astype(float)
    return [_shares(people[leaves], owner) for _, leaves, owner in _tiers(tree)]


def _shares(values: Floats, owner: Nodes) -> Floats:
    return _ratio(values, np.bincount(owner, values)[owner])


def _ratio(part: Floats, whole: Floats | Nodes) -> Floats:
    return np.divide(part, whole, out=np.zeros(part.shape), where=whole > 0)
