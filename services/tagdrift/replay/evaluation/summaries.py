"""Loss and coverage of the four strategies: the paper's Figures 8 and 9."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from itertools import product

import numpy as np
from msgspec import Struct

from tagdrift.geo import Geography, Tree
from tagdrift.movement import STRATEGIES, Counts, Strategy, Summary, summarise
from tagdrift.movement.summary import coverage
from tagdrift.pipeline import Archive
from tagdrift.pipeline.calendar import ONE_DAY
from tagdrift.pipeline.topic import Topic

SIZES = (4, 8, 16, 32)
_ROLES = ("leaf", "locality", "area", "wide")


class Quality(Struct):
    """One strategy at one size, as means over the pairs."""

    size: int
    strategy: Strategy
    loss: float
    base_regions: float
    delta_regions: float
    coverage: dict[str, float]  # by the listed regions of each level or a finer one


def quality(archive: Archive, pairs: Sequence[tuple[Topic, date]]) -> list[Quality]:
    """Summarise each hashtag and day, with the weights that an alert on that day would use."""
    geography, levels = archive.geography, _levels(archive.geography.tree)
    trials = list(product(SIZES, STRATEGIES))
    weights = lru_cache(1)(archive.weights)
    sums = np.zeros((len(trials), 3 + len(levels)))
    for topic, day in pairs:
        record = archive.record(day)
        assert record is not None
        before, after = (archive.frame(topic, d).counts(record.hours) for d in (day - ONE_DAY, day))
        for row, trial in enumerate(trials):
            summary = summarise(geography, before, after, weights(day), *trial)
            sums[row] += _figures(geography, levels, summary, before, after)
    means = (sums / len(pairs)).tolist()
    return [
        Quality(size, strategy, loss, base, delta, dict(zip(levels, covered, strict=True)))
        for (size, strategy), (loss, base, delta, *covered) in zip(trials, means, strict=True)
    ]


def _levels(tree: Tree) -> list[str]:
    """Those that a summary can list, finest first."""
    listable = np.flatnonzero(~np.isin(tree.role, ("coarse", "root")))
    counts: Counter[str] = Counter(tree.regions[node].level for node in listable)
    by_role: dict[str, int] = {tree.regions[n].level: _ROLES.index(tree.role[n]) for n in listable}
    return sorted(counts, key=lambda level: (by_role[level], -counts[level]))


def _figures(
    geography: Geography, levels: list[str], summary: Summary, before: Counts, after: Counts
) -> list[float]:
    base, delta = summary.base[1:], summary.delta[1:]
    nodes: list[int] = []
    covered = []
    for level in levels:
        nodes += [geography.tree.index[r.id] for r in (*base, *delta) if r.level == level]
        covered.append(coverage(geography, before, after, nodes))
    return [summary.loss, len(base), len(delta), *covered]
