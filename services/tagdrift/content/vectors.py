"""Tf-idf vectors of unit length, and the few products that need no matrix of pairs."""

from dataclasses import dataclass

import numpy as np

from tagdrift.content.documents import Documents, Floats, Indices


@dataclass(frozen=True)
class Vectors:
    """A sparse matrix X of `shape` (posts, terms): X[rows[k], terms[k]] = weights[k]."""

    rows: Indices
    terms: Indices
    weights: Floats
    shape: tuple[int, int]

    def __len__(self) -> int:
        return self.shape[0]

    def by_post(self, entries: Floats) -> Floats:
        """Sum a value for each entry over each post."""
        return np.bincount(self.rows, entries, self.shape[0]).astype(float, copy=False)

    def by_term(self, entries: Floats) -> Floats:
        """Sum a value for each entry over each term."""
        return np.bincount(self.terms, entries, self.shape[1]).astype(float, copy=False)

    def centroid(self, votes: Floats) -> Floats:
        """The direction of the posts' mean, each post counted `votes` times."""
        total = self.by_term(self.weights * votes[self.rows])
        return total / (np.sqrt(np.square(total).sum()) or 1.0)

    def dot(self, vector: Floats) -> Floats:
        """X v: each post's cosine with a unit vector."""
        return self.by_post(self.weights * vector[self.terms])

    def from_others(self, values: Floats) -> Floats:
        """For each post i, the sum over j ≠ i of cosine(i, j) values[j], in linear time.

        This is X (Xᵀ v) less each post's own part; X Xᵀ is never formed.
        """
        own = self.weights * values[self.rows]
        return self.by_post(self.weights * (self.by_term(own)[self.terms] - own))


def tf_idf(documents: Documents, idf: Floats | None = None) -> Vectors:
    """Weights (1 + ln tf) idf, with idf taken from `documents` themselves unless it is given."""
    idf = documents.idf() if idf is None else idf
    weights = (1 + np.log(documents.counts)) * idf[documents.terms]
    weights /= np.sqrt(np.bincount(documents.rows, weights**2))[documents.rows]
    shape = len(documents), len(documents.vocabulary)
    return Vectors(documents.rows, documents.terms, weights, shape)
