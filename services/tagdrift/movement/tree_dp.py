"""The exact choice of a summary's regions (Ruiz et al. 2013, section 4.2).

    cost[j, node, anc] = the least loss under `node` with at most j regions chosen there, when
                         `anc` is the closest chosen ancestor

The recurrence is the paper's; its order is made for numpy. All nodes of one depth are solved
together, with ancestors named by depth. A node's own leaves need no search, since the best j
of them are the j with most loss. Its other children are merged two at a time.
"""

import math
from itertools import accumulate

import numpy as np

from tagdrift.movement.counts import Floats
from tagdrift.movement.tree_layout import Level

_SMALL_MERGE = 150_000  # sums; below this, numpy's cost per call outweighs making them all


class Choice:
    """The best regions for several F-trees over one hierarchy, at every budget up to `size`.

    totals [trees, nodes] and weights [nodes] are sums over each node's leaves.
    `loss[tree, j]` is the least loss with at most j regions besides the root.
    """

    def __init__(self, levels: list[Level], totals: Floats, weights: Floats, size: int) -> None:
        self._levels = levels
        self._rates = rates(totals, weights)
        self._totals, self._weights = totals.copy(), weights.copy()
        spare = levels[0].bundles[0].most_below
        # Bundles are padded with the first inner node; as a leaf, it must carry no loss.
        self._totals[:, spare] = self._weights[spare] = 0
        # A table [j, row, anc, tree] for each depth. The allocator keeps one large block between
        # calls, where it would hand several back: faulting them in again doubles the time.
        shapes = [
            (size + 1, level.first_merge + len(level.merges), depth + 1, len(totals))
            for depth, level in enumerate(levels)
        ]
        ends = [0, *accumulate(map(math.prod, shapes))]
        block = np.zeros(ends[-1])
        self._tables = [block[ends[d] : ends[d + 1]].reshape(shapes[d]) for d in range(len(shapes))]
        for depth in reversed(range(len(levels))):
            self._fill_leaves(depth)
            table = self._tables[depth]
            for rows, left, right, most_left in levels[depth].rounds:
                smaller = table[: most_left + 1].take(left, axis=1)
                table[:, rows] = _merged(smaller, table.take(right, axis=1))
            if depth:
                self._include_or_ignore(depth)
        self.loss: Floats = self._tables[0][:, levels[0].whole[0], 0].T

    def regions(self, tree: int, budget: int) -> list[int]:
        """The nodes that achieve `loss[tree, budget]`."""
        tables = [table[..., tree] for table in self._tables]
        chosen, pending = [], [(0, int(self._levels[0].whole[0]), 0, budget)]
        while pending:
            depth, row, anc, budget = pending.pop()
            if not budget:
                continue
            level, table = self._levels[depth], tables[depth]
            if row >= level.first_merge:
                left, right = level.merges[row - level.first_merge]
                split = int(
                    (table[: budget + 1, left, anc] + table[budget::-1, right, anc]).argmin()
                )
                pending += (depth, left, anc, split), (depth, right, anc, budget - split)
            elif row < len(level.leaves):
                leaves, rate = (
                    np.array(level.leaves[row]),
                    self._rates[tree, level.lineage[anc, row]],
                )
                loss = np.abs(rate * self._weights[leaves] - self._totals[tree].take(leaves))
                chosen += leaves[(-loss).argsort(kind="stable")[:budget]].tolist()
            else:
                child, lower = row - len(level.leaves), self._levels[depth + 1]
                row = lower.whole.item(child)
                if tables[depth + 1][budget - 1, row, -1] < tables[depth + 1][budget, row, anc]:
                    chosen.append(lower.lineage.item(-1, child))
                    anc, budget = depth + 1, budget - 1
                pending.append((depth + 1, row, anc, budget))
        return chosen

    def _fill_leaves(self, depth: int) -> None:
        level = self._levels[depth]
        for rows, leaves, _ in level.bundles:
            if leaves.size:
                rate = self._rates.take(level.lineage[:, rows], axis=1)
                loss = rate[..., None] * self._weights[leaves]  # [tree, anc, node, leaf]
                loss -= self._totals.take(leaves, axis=1)[:, None]
                np.abs(loss, out=loss).sort()
                cost = self._tables[depth][: leaves.shape[1], rows]
                cost[:] = loss.cumsum(axis=-1, out=loss).T[::-1][: len(cost)]

    def _include_or_ignore(self, depth: int) -> None:
        level, above = self._levels[depth], self._levels[depth - 1]
        costs = self._tables[depth - 1][:, len(above.leaves) : above.first_merge]
        for rows, _, most_below in level.bundles:
            below = self._tables[depth][:most_below].take(level.whole[rows], axis=1)
            cost = costs[: len(below), rows]
            cost[0] = below[0, :, :-1]
            np.minimum(below[1:, :, :-1], below[:-1, :, -1:].repeat(depth, axis=2), out=cost[1:])


def rates(totals: Floats, weights: Floats) -> Floats:
    """What each node, if chosen, estimates for a leaf under it, per unit of the leaf's weight."""
    return np.divide(totals, weights, out=np.zeros(totals.shape), where=weights > 0)


def _merged(left: Floats, right: Floats) -> Floats:
    """best[j] = the least left[i] + right[j - i]."""
    if len(left) * right.size > _SMALL_MERGE:
        best = left[0] + right
        for i in range(1, len(left)):
            tail = best[i:]
            np.minimum(tail, left[i] + right[:-i], out=tail)
        return best
    padded = np.empty((len(left) - 1 + len(right), *right.shape[1:]))
    padded[: -len(right)], padded[-len(right) :] = np.inf, right
    # sums[i, j] pairs left[-1 - i] with a window of `right` that slides as i grows.
    sums = left[::-1, None].repeat(len(right), axis=1)
    sums += np.ndarray(sums.shape, float, padded, 0, (padded.strides[0], *padded.strides))
    return np.minimum.reduce(sums)
