"""The live clusters' centroids, kept as an inverted index from term to cluster."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from operator import itemgetter

Entries = Sequence[tuple[str, float]]

# These two bound the work for a post and the size of a centroid, whatever the stream holds.
CLUSTERS_A_TERM = 16
TERMS_A_CENTROID = 200


class Centroids:
    """Each centroid is the sum of its posts' vectors, which has the direction of their mean."""

    def __init__(self) -> None:
        self._weights: dict[str, dict[int, float]] = defaultdict(dict)
        self._norms: dict[int, float] = {}

    def add(self, entries: Entries, norm: float, threshold: float, new: int) -> int:
        """Add a vector to the nearest cluster whose cosine is over `threshold`, or to `new`."""
        weights, norms = self._weights, self._norms
        dots: dict[int, float] = {}
        for term, weight in entries:
            for cluster, held in weights[term].items():
                dots[cluster] = dots.get(cluster, 0.0) + weight * held

        nearest, best = new, threshold * norm
        for cluster, dot in dots.items():
            if dot > best * norms[cluster]:
                nearest, best = cluster, dot / norms[cluster]

        before = norms.get(nearest, 0.0)
        norms[nearest] = math.sqrt(before * before + 2 * dots.get(nearest, 0.0) + norm * norm)
        for term, weight in entries:
            holders = weights[term]
            if nearest in holders:
                holders[nearest] += weight
                continue
            if len(holders) == CLUSTERS_A_TERM:
                del holders[min(holders, key=holders.__getitem__)]
            holders[nearest] = weight
        return nearest

    def drain(self, keep: Callable[[int], bool]) -> dict[int, Entries]:
        """Empty the index. Gives the heaviest terms of each cluster to keep, largest first."""
        order = sorted(filter(keep, self._norms), key=self._norms.__getitem__, reverse=True)
        centroids: dict[int, list[tuple[str, float]]] = {cluster: [] for cluster in order}
        for term, holders in self._weights.items():
            for cluster, weight in holders.items():
                if cluster in centroids:
                    centroids[cluster].append((term, weight))
        self._weights.clear()
        self._norms.clear()
        return {
            cluster: sorted(entries, key=itemgetter(1), reverse=True)[:TERMS_A_CENTROID]
            for cluster, entries in centroids.items()
        }
