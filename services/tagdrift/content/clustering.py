"""Single-pass, incremental clustering (Becker, Naaman and Gravano 2011, section 2).

Each post joins the cluster whose tf-idf centroid is nearest, if the cosine is over a threshold,
and otherwise starts one. Now and then a sweep retires the idle clusters, and joins those that
have grown alike: a single pass alone leaves one event in several pieces.

>>> list(cluster(["flood in Boulder", "Oscars tonight", "Boulder flood grows", "the Oscars"]))
[0, 1, 0, 1]
"""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from tagdrift.content.centroids import Centroids, Entries
from tagdrift.content.documents import Documents, parse
from tagdrift.content.topicality import term_weights
from tagdrift.content.vectors import tf_idf

THRESHOLD = 0.15  # chosen by `python -m scripts.tune_clustering`
JOIN_THRESHOLD = 0.2
BLOCK_POSTS = 20_000
IDLE_POSTS = 10_000
_LEAST_WEIGHT = 0.2  # of a post's heaviest; lighter terms are half the work, and decide little
_LEAST_POSTS_A_SWEEP = 500
_SWEPT_TERMS_A_POST = 4  # so that sweeping stays a small share of the work


def cluster(
    texts: Iterable[str],
    times_ms: Iterable[int] | None = None,
    *,
    threshold: float = THRESHOLD,
    idle_ms: float = math.inf,
) -> Iterator[int]:
    """Each text's cluster, named by the position of one of its texts. The stream may be endless.

    Texts come in order of time, and are read in blocks, within which terms are weighed.
    """
    clusters = OnlineClusters(threshold, idle_ms)
    texts, times_ms = iter(texts), itertools.repeat(0) if times_ms is None else iter(times_ms)
    block = list(itertools.islice(texts, BLOCK_POSTS))
    while block:
        ahead = list(itertools.islice(texts, BLOCK_POSTS))
        if len(ahead) < BLOCK_POSTS:  # the last few posts are too few to weigh terms by
            block, ahead = block + ahead, []
        yield from clusters.assign(parse(block), list(itertools.islice(times_ms, len(block))))
        block = ahead


class OnlineClusters:
    """A cluster retires when `IDLE_POSTS` posts or `idle_ms` have passed since it last grew."""

    def __init__(self, threshold: float = THRESHOLD, idle_ms: float = math.inf) -> None:
        self._threshold = threshold
        self._idle_ms = idle_ms
        self._centroids = Centroids()
        self._last_grew: dict[int, tuple[int, int]] = {}  # position and time
        self._seen = 0
        self._next_sweep = _LEAST_POSTS_A_SWEEP
        self._swept_ms = -math.inf

    def assign(self, block: Documents, times_ms: Sequence[int]) -> list[int]:
        """The cluster of each post of the next block. An answer never changes later."""
        first = self._seen
        labels: list[int] = []
        joined: dict[int, int] = {}
        for entries, time_ms in zip(_vectors(block), times_ms, strict=True):
            if self._seen >= self._next_sweep or time_ms - self._swept_ms > self._idle_ms / 2:
                joined |= self._sweep(time_ms, first)
            label = self._seen
            if entries:
                label = self._centroids.add(entries, 1.0, self._threshold, label)
                self._last_grew[label] = self._seen, time_ms
            labels.append(label)
            self._seen += 1
        if labels:
            joined |= self._sweep(times_ms[-1], first)
        for piece, whole in reversed(joined.items()):
            joined[piece] = joined.get(whole, whole)
        return [joined.get(label, label) for label in labels]

    def _sweep(self, now_ms: int, first_unreported: int) -> dict[int, int]:
        """Cluster the centroids that are not idle. Gives the cluster that each piece joined."""
        last_grew, self._last_grew = self._last_grew, {}

        def is_live(label: int) -> bool:
            position, time_ms = last_grew[label]
            return self._seen - position <= IDLE_POSTS and now_ms - time_ms <= self._idle_ms

        joined = {}
        live = self._centroids.drain(is_live)
        for label, entries in live.items():
            norm = math.hypot(*[weight for _, weight in entries])
            # A cluster whose name has been given out can take in others, but must keep the name.
            threshold = JOIN_THRESHOLD if label >= first_unreported else math.inf
            whole = self._centroids.add(entries, norm, threshold, label)
            self._last_grew[whole] = max(last_grew[label], self._last_grew.get(whole, (-1, 0)))
            if whole != label:
                joined[label] = whole
        interval = max(_LEAST_POSTS_A_SWEEP, sum(map(len, live.values())) // _SWEPT_TERMS_A_POST)
        self._next_sweep, self._swept_ms = self._seen + interval, now_ms
        return joined


def _vectors(block: Documents) -> Iterator[Entries]:
    """Each post's unit vector, less its light terms and those that no other post holds."""
    weights = tf_idf(block, term_weights(block)).data
    heaviest = np.zeros(len(block))
    np.maximum.at(heaviest, block.rows, weights)
    shared = block.frequencies[block.terms] > 1
    shared &= weights >= _LEAST_WEIGHT * heaviest[block.rows]
    terms = map(block.vocabulary.__getitem__, block.terms[shared].tolist())
    entries = zip(terms, weights[shared].tolist(), strict=True)
    for length in np.bincount(block.rows[shared], minlength=len(block)).tolist():
        yield list(itertools.islice(entries, length))
