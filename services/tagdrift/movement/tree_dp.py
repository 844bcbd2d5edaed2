"""The exact choice of a summary's regions (Ruiz et al. 2013, section 4.2).

    cost[node, anc, j] = the least loss under `node` with at most j regions chosen there, when
                         `anc` is the closest chosen ancestor

The recurrence is the paper's; its order is made for numpy. All nodes of one depth are solved
together, with ancestors named by depth. A node's own leaves need no search, since the best j
of them are the j with most loss. Its other children are merged two at a time, in rounds.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tagdrift.movement.counts import Floats, Nodes


class _Level(NamedTuple):
    """The inner nodes of one depth.

    Each row of a level's table is the cost of a forest. In order: each node's own leaves, each
    node of the level below, then the merges, round by round.
    """

    nodes: Nodes
    lineage: Nodes  # [depth + 1, nodes]: the root first, the node itself last
    leaves: Nodes  # [nodes, most leaves], padded with the spare leaf
    merges: Nodes  # [merges, 2]: the rows merged
    rounds: list[int]  # where each round ends in `merges`
    whole: Nodes  # [nodes]: the row that holds all of a node's children


class Hierarchy:
    """A tree, laid out for `Choice`. Leaves come first, children before parents, the root last."""

    def __init__(self, parent: Nodes, leaf_count: int) -> None:
        self.leaf_count = leaf_count
        self.levels: list[_Level] = []
        children: list[list[int]] = [[] for _ in parent]
        for node, above in enumerate(parent[:-1].tolist()):
            # A region with one child is that child again, under a vaguer name.
            children[above].append(children[node][0] if len(children[node]) == 1 else node)
        lineages = [[len(parent) - 1]]
        while lineages:
            self.levels.append(self._level(lineages, children))
            lineages = [[*up, c] for up in lineages for c in children[up[-1]] if c >= leaf_count]

    def _level(self, lineages: list[list[int]], children: list[list[int]]) -> _Level:
        nodes = [lineage[-1] for lineage in lineages]
        leaves = np.full((len(nodes), max(len(children[n]) for n in nodes) + 1), self.leaf_count)
        forests, next_row = [], len(nodes)
        for row, node in enumerate(nodes):
            own = [child for child in children[node] if child < self.leaf_count]
            leaves[row, : len(own)] = own
            inner = range(next_row, next_row := next_row + len(children[node]) - len(own))
            forests.append([row, *inner] if own or not inner else [*inner])
        merges: list[list[int]] = []
        rounds = []
        while any(len(rows) > 1 for rows in forests):
            for rows in forests:
                for _ in range(len(rows) // 2):
                    rows.append(next_row + len(merges))
                    merges.append([rows.pop(0), rows.pop(0)])
            rounds.append(len(merges))
        lineage, pairs = np.array(lineages).T, np.array(merges, np.intp).reshape(-1, 2)
        return _Level(lineage[-1], lineage, leaves, pairs, rounds, np.array(forests)[:, 0])


class Choice:
    """The best regions for several F-trees over one hierarchy, at every budget up to `size`.

    totals [trees, nodes] and weights [nodes] are sums over each node's leaves.
    `loss[tree, j]` is the least loss with at most j regions besides the root.
    """

    def __init__(self, hierarchy: Hierarchy, totals: Floats, weights: Floats, size: int) -> None:
        self._levels = hierarchy.levels
        self._leaf_loss: list[Floats] = []  # by depth: [anc, tree, node, leaf]
        self._tables: list[Floats] = []  # by depth: [j, row, anc, tree]
        rates = np.divide(totals, weights, out=np.zeros(totals.shape), where=weights > 0)
        leaves = slice(hierarchy.leaf_count)
        leaf_totals = np.pad(totals[:, leaves], ((0, 0), (0, 1)))
        leaf_weights = np.append(weights[leaves], 0)
        below = np.empty((size + 1, 0, len(self._levels), len(totals)))
        for level in reversed(self._levels):
            estimate = rates[:, level.lineage, None].swapaxes(0, 1) * leaf_weights[level.leaves]
            leaf_loss = np.abs(leaf_totals[:, level.leaves] - estimate)
            table = _merged(level, _without_worst(leaf_loss, size), below)
            self._leaf_loss.insert(0, leaf_loss)
            self._tables.insert(0, table)
            children = table[:, level.whole]
            below = children[:, :, :-1].copy()
            np.minimum(below[1:], children[:-1, :, -1:], out=below[1:])
        self.loss: Floats = children[:, 0, 0].T

    def regions(self, tree: int, budget: int) -> list[int]:
        """The nodes that achieve `loss[tree, budget]`."""
        return list(self._walk(tree, 0, self._levels[0].whole[0], 0, budget))

    def _walk(self, tree: int, depth: int, row: int, anc: int, budget: int) -> Iterator[int]:
        if not budget:
            return
        level, table = self._levels[depth], self._tables[depth]
        first_merge = table.shape[1] - len(level.merges)
        if row >= first_merge:
            left, right = level.merges[row - first_merge].tolist()
            splits = table[: budget + 1, left, anc, tree] + table[budget::-1, right, anc, tree]
            split = int(splits.argmin())
            yield from self._walk(tree, depth, left, anc, split)
            yield from self._walk(tree, depth, right, anc, budget - split)
        elif row < len(level.nodes):
            loss = self._leaf_loss[depth][anc, tree, row]
            worst = np.argsort(-loss, kind="stable")[:budget]
            yield from level.leaves[row, worst[loss[worst] > 0]].tolist()
        else:
            child, lower = row - len(level.nodes), self._levels[depth + 1]
            cost = self._tables[depth + 1][:, lower.whole[child], :, tree]
            if cost[budget - 1, -1] < cost[budget, anc]:
                yield int(lower.nodes[child])
                anc, budget = depth + 1, budget - 1
            yield from self._walk(tree, depth + 1, lower.whole[child], anc, budget)


def _without_worst(leaf_loss: Floats, size: int) -> Floats:
    """[j, node, anc, tree]: the loss of a node's own leaves once the worst j are chosen."""
    kept = np.sort(leaf_loss).cumsum(axis=-1)[..., : -size - 2 : -1]
    return kept.transpose(3, 2, 0, 1)


def _merged(level: _Level, own: Floats, below: Floats) -> Floats:
    budgets, first_merge = len(below), own.shape[1] + below.shape[1]
    table = np.zeros((budgets, first_merge + len(level.merges), *own.shape[2:]))
    table[: len(own), : own.shape[1]] = own
    table[:, own.shape[1] : first_merge] = below
    for start, end in zip([0, *level.rounds], level.rounds, strict=False):
        left, right = (table.take(rows, axis=1) for rows in level.merges[start:end].T)
        best = left[0] + right
        for j in range(1, budgets):
            np.minimum(best[j:], left[j] + right[:-j], out=best[j:])
        table[:, first_merge + start : first_merge + end] = best
    return table
