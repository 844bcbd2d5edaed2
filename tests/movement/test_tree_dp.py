from itertools import combinations

import numpy as np
import pytest

from tagdrift.movement import tree_dp
from tagdrift.movement.tree_layout import lay_out


def random_tree(rng):
    """Any shape: chains, lone children, and leaves beside inner nodes."""
    leaf_count = int(rng.integers(1, 8))
    parent, orphans = [-1] * leaf_count, list(range(leaf_count))
    while len(orphans) > 1 or len(parent) == leaf_count:
        rng.shuffle(orphans)
        family = len(orphans) if len(parent) >= 11 else rng.integers(1, 4)
        for child in orphans[:family]:
            parent[child] = len(parent)
        orphans = [*orphans[family:], len(parent)]
        parent.append(-1)
    return np.array(parent), leaf_count


def summed(parent, leaves):
    totals = np.zeros(len(parent))
    totals[: len(leaves)] = leaves
    for node, above in enumerate(parent[:-1]):
        totals[above] += totals[node]
    return totals


def loss_of(chosen, parent, leaf_count, totals, weights):
    loss = 0
    for leaf in range(leaf_count):
        closest = leaf
        while closest not in chosen and parent[closest] >= 0:
            closest = parent[closest]
        if closest != leaf:
            share = weights[leaf] / weights[closest] if weights[closest] else 0
            loss += abs(totals[leaf] - totals[closest] * share)
    return loss


@pytest.mark.parametrize("small_merge", [0, 10**9])
@pytest.mark.parametrize("seed", range(100))
def test_the_dp_equals_brute_force(seed, small_merge, monkeypatch):
    monkeypatch.setattr(tree_dp, "_SMALL_MERGE", small_merge)
    rng = np.random.default_rng(seed)
    parent, leaf_count = random_tree(rng)
    size = int(rng.integers(0, 6))
    before, after = rng.integers(0, 20, (2, leaf_count)) * (rng.random((2, leaf_count)) < 0.6)
    trees = np.array([summed(parent, before), summed(parent, after - before)])
    weights = summed(parent, rng.random(leaf_count) * (rng.random(leaf_count) < 0.9))

    choice = tree_dp.Choice(lay_out(parent, leaf_count), trees, weights, size)

    for tree, totals in enumerate(trees):
        least = np.inf
        for budget in range(size + 1):
            for chosen in combinations(range(len(parent) - 1), budget):
                least = min(least, loss_of(chosen, parent, leaf_count, totals, weights))
            assert choice.loss[tree, budget] == pytest.approx(least, abs=1e-9)
            regions = choice.regions(tree, budget)
            assert len(set(regions)) == len(regions) <= budget
            achieved = loss_of(regions, parent, leaf_count, totals, weights)
            assert achieved == pytest.approx(least, abs=1e-9)
