"""A tree, arranged so that the summary's dynamic programme can solve a whole depth at once."""

from typing import NamedTuple

import numpy as np

from tagdrift.movement.counts import Nodes


class Bundle(NamedTuple):
    """Nodes with about as many leaves of their own as each other."""

    rows: slice
    leaves: Nodes  # [nodes, most leaves], padded with the node after the last leaf
    most_below: int  # no node has more leaves under it, so none has use for a larger budget


class Round(NamedTuple):
    """Merges that do not depend on each other."""

    rows: slice
    left: Nodes
    right: Nodes
    most_left: int  # the same bound, for the left forests


class Level(NamedTuple):
    """The inner nodes of one depth, and the rows of their table.

    Each row stands for a forest. In order: each node's own leaves; each node of the level
    below; then unions of two earlier rows, round by round.
    """

    lineage: Nodes  # [depth + 1, nodes]: the root first, the node itself last
    leaves: list[list[int]]
    bundles: list[Bundle]
    first_merge: int
    merges: list[tuple[int, int]]
    rounds: list[Round]
    whole: Nodes  # [nodes]: the row that holds all of a node's children


def lay_out(parent: Nodes, exact_count: int) -> list[Level]:
    """The levels from the root down. Leaves come first in `parent`, and children before parents."""
    leaves: list[list[int]] = [[] for _ in parent]
    inner: list[list[int]] = [[] for _ in parent]
    sizes = [1] * exact_count + [0] * (len(parent) - exact_count)
    for node, above in enumerate(parent[:-1].tolist()):
        if not sizes[node]:  # a coarse leaf, which no summary may list
            continue
        sizes[above] += sizes[node]
        below = leaves[node] + inner[node]
        # A region with one child is that child again, under a vaguer name.
        child = below[0] if len(below) == 1 else node
        (leaves if child < exact_count else inner)[above].append(child)

    levels, lineages = [], [[len(parent) - 1]]
    while lineages:
        nodes = [lineage[-1] for lineage in lineages]
        lower = [[*lineage, child] for lineage in lineages for child in inner[lineage[-1]]]
        lower.sort(key=lambda lineage: len(leaves[lineage[-1]]))
        row_of = {lineage[-1]: row for row, lineage in enumerate(lower, len(nodes))}
        own = [leaves[node] for node in nodes]
        forests = [
            [row] * bool(leaves[node]) + [row_of[child] for child in inner[node]]
            for row, node in enumerate(nodes)
        ]
        row_sizes = [*map(len, own), *(sizes[node] for node in row_of)]
        merging = _merge_in_rounds(forests, row_sizes)
        bundles = _bundles(own, [sizes[node] for node in nodes], exact_count)
        levels.append(Level(np.array(lineages).T, own, bundles, len(row_sizes), *merging))
        lineages = lower
    return levels


def _bundles(leaves: list[list[int]], sizes: list[int], spare: int) -> list[Bundle]:
    """Group lists that ascend in length, so that little of each group's array is padding."""
    bundles, start = [], 0
    while start < len(leaves):
        stop = sum(len(own) <= 4 * len(leaves[start]) + 1 for own in leaves)
        padded = [own + [spare] * (len(leaves[stop - 1]) - len(own)) for own in leaves[start:stop]]
        bundles.append(
            Bundle(slice(start, stop), np.array(padded, np.intp), max(sizes[start:stop]))
        )
        start = stop
    return bundles


def _merge_in_rounds(
    forests: list[list[int]], row_sizes: list[int]
) -> tuple[list[tuple[int, int]], list[Round], Nodes]:
    """Unite each node's rows, smallest with largest, since the smaller side sets the work."""
    sizes, merges, rounds = list(row_sizes), [], []
    while any(len(rows) > 1 for rows in forests):
        first_row, pairs = len(sizes), []
        for rows in forests:
            rows.sort(key=sizes.__getitem__)
            own = [(rows.pop(0), rows.pop()) for _ in range(len(rows) // 2)]
            rows += range(len(sizes), len(sizes) + len(own))
            sizes += [sizes[left] + sizes[right] for left, right in own]
            pairs += own
        left, right = np.array(pairs).T
        most_left = max(sizes[row] for row in left)
        rounds.append(Round(slice(first_row, len(sizes)), left, right, most_left))
        merges += pairs
    return merges, rounds, np.array(forests)[:, 0]
