"""Chooses the clustering threshold on half of the crises, and reports it on the other half.

python -m scripts.tune_clustering PATH/TO/crisislex
"""

import random
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.metrics import normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from scripts.crisislex import Crisis, print_table, read_crises
from tagdrift.content import cluster

THRESHOLDS = (0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4)
SHUFFLES = 5
TIED_F1 = 0.005


class Quality(NamedTuple):
    precision: float
    recall: float
    f1: float
    nmi: float


def quality(truth: Sequence[str], labels: Sequence[int]) -> Quality:
    """B-cubed, and normalised mutual information."""
    table = contingency_matrix(truth, labels)
    precision = (table**2 / table.sum(axis=0)).sum() / len(truth)
    recall = (table**2 / table.sum(axis=1, keepdims=True)).sum() / len(truth)
    f1 = 2 * precision * recall / (precision + recall)
    return Quality(precision, recall, f1, normalized_mutual_info_score(truth, labels))


def shuffled_quality(crises: list[Crisis], threshold: float, shuffles: int = SHUFFLES) -> Quality:
    """The mean quality of clustering the crises' posts in random orders, without their times."""
    posts = [(text, crisis.name) for crisis in crises for text in crisis.texts]
    runs = []
    for seed in range(shuffles):
        texts, truth = zip(*random.Random(seed).sample(posts, len(posts)), strict=True)
        runs.append(quality(truth, list(cluster(texts, threshold=threshold))))
    return Quality(*np.mean(runs, axis=0))


def main(folder: Path) -> None:
    crises = read_crises(folder)
    tuning, unseen = crises[::2], crises[1::2]
    tuned = {threshold: shuffled_quality(tuning, threshold) for threshold in THRESHOLDS}
    # Of those that tie, the highest lets in the fewest stray posts.
    least_f1 = max(found.f1 for found in tuned.values()) - TIED_F1
    best = max(threshold for threshold, found in tuned.items() if found.f1 >= least_f1)
    print("Tuned on", ", ".join(crisis.name for crisis in tuning))
    print_table(
        ["Crises", "Threshold", "B-cubed precision", "Recall", "F1", "NMI"],
        [
            *((f"{len(tuning)} tuning", str(threshold), *row) for threshold, row in tuned.items()),
            (f"{len(unseen)} unseen", str(best), *shuffled_quality(unseen, best)),
            (f"all {len(crises)}", str(best), *shuffled_quality(crises, best)),
        ],
    )


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
