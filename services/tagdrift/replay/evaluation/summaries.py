"""Loss and coverage of the four strategies: the paper's Figures 8 and 9."""

from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from itertools import product

import numpy as np
from msgspec import Struct

from tagdrift.geo import load_geography, tree
from tagdrift.movement import STRATEGIES, Counts, Strategy, Summary, summarise
from tagdrift.movement.summary import coverage
from tagdrift.pipeline import Archive

SIZES = (4, 8, 16, 32)
LEVELS = ("county", "metro", "state", "division", "region")


class Quality(Struct):
    """One strategy at one size, as means over the pairs."""

    size: int
    strategy: Strategy
    loss: float
    base_regions: float
    delta_regions: float
    coverage: dict[str, float]  # by the listed regions of each level or a finer one


def quality(archive: Archive, pairs: Sequence[tuple[str, date]]) -> list[Quality]:
    """Summarise each hashtag and day, with the weights that an alert on that day would use."""
    trials = list(product(SIZES, STRATEGIES))
    weights = lru_cache(1)(archive.weights)
    sums = np.zeros((len(trials), 3 + len(LEVELS)))
    for hashtag, day in pairs:
        frames = archive.pair(hashtag, day)
        sums += [
            _figures(summarise(load_geography(), *frames, weights(day), *trial), *frames)
            for trial in trials
        ]
    means = (sums / len(pairs)).tolist()
    return [
        Quality(size, strategy, loss, base, delta, dict(zip(LEVELS, covered, strict=True)))
        for (size, strategy), (loss, base, delta, *covered) in zip(trials, means, strict=True)
    ]


def _figures(summary: Summary, before: Counts, after: Counts) -> list[float]:
    base, delta = summary.base[1:], summary.delta[1:]
    listed = [(LEVELS.index(region.level), tree().index[region.id]) for region in (*base, *delta)]
    covered = [
        coverage(
            load_geography(), before, after, [node for level, node in listed if level <= coarsest]
        )
        for coarsest in range(len(LEVELS))
    ]
    return [summary.loss, len(base), len(delta), *covered]
