"""The three measures of Becker, Naaman and Gravano (2011, section 3.2), one score a post.

Time and memory are linear in the number of posts: none forms the matrix of all pairs.
"""

import numpy as np
from scipy.sparse import csr_array

from tagdrift.content.documents import Floats
from tagdrift.content.vectors import centroid_cosines

EDGE_THRESHOLD = 0.05
DAMPING = 0.85
EXACT_DEGREE_POSTS = 5_000
_SAMPLE_POSTS = 1_000
_PAIRS_AT_ONCE = 1_000_000
_TOLERANCE = 1e-10
_MAX_STEPS = 150  # each shrinks the error by DAMPING at least, so these reach the tolerance


def centroid(vectors: csr_array) -> Floats:
    """Each post's cosine with the mean of them all."""
    return centroid_cosines(vectors, np.ones(vectors.shape[0]))


def degree(vectors: csr_array) -> Floats:
    """The number of other posts whose cosine with each is over the threshold, over n.

    Counting takes every pair. So past `EXACT_DEGREE_POSTS` each degree is estimated against a
    fixed sample of posts, and those that come out highest are then counted exactly.
    """
    size = vectors.shape[0]
    degrees = np.zeros(size)
    counted = np.arange(size)
    if size > EXACT_DEGREE_POSTS:
        sample = np.random.default_rng(0).choice(size, _SAMPLE_POSTS, replace=False)
        degrees = _neighbours(vectors, vectors[sample]) * (size - 1) / _SAMPLE_POSTS
        counted = np.argsort(-degrees, kind="stable")[:_SAMPLE_POSTS]
    exact = np.maximum(_neighbours(vectors[counted], vectors) - 1, 0)  # not its own neighbour
    # An estimate that was too high must not outrank the counts.
    degrees = np.minimum(degrees, np.median(exact) if size else 0)
    degrees[counted] = exact
    return degrees / max(size, 1)


def _neighbours(posts: csr_array, among: csr_array) -> Floats:
    columns = among.T.tocsr()
    step = max(1, _PAIRS_AT_ONCE // max(1, among.shape[0]))
    counts = np.zeros(posts.shape[0])
    for start in range(0, len(counts), step):
        cosines = posts[start : start + step] @ columns
        edges = np.flatnonzero(cosines.data > EDGE_THRESHOLD)
        counts[start : start + step] = np.diff(np.searchsorted(edges, cosines.indptr))
    return counts


def lexrank(vectors: csr_array) -> Floats:
    """Where a walk between posts settles, by the power method (Erkan and Radev 2004).

    p = (1 - d) / n + d Wᵀ p, where W holds the cosines between different posts, each row scaled
    to sum to one. From a post like no other, the walk jumps anywhere.
    """
    size = vectors.shape[0]
    by_term, with_itself = vectors.T, vectors.power(2).sum(axis=1)

    def from_others(values: Floats) -> Floats:
        """X Xᵀ v without its diagonal; X Xᵀ is never formed."""
        return vectors @ (by_term @ values) - with_itself * values

    strength = from_others(np.ones(size))
    spread = np.divide(DAMPING, strength, out=np.zeros(size), where=strength > _TOLERANCE)
    uniform = rank = np.ones(size) / max(size, 1)
    for _ in range(_MAX_STEPS):
        walked = from_others(rank * spread)
        previous, rank = rank, walked + (1 - walked.sum()) * uniform
        if np.abs(rank - previous).sum() < _TOLERANCE:
            break
    return rank
