"""Tf-idf vectors of unit length: a sparse matrix of [posts, terms]."""

import numpy as np
from scipy.sparse import csr_array

from tagdrift.content.documents import Documents, Floats


def tf_idf(documents: Documents, idf: Floats | None = None) -> csr_array:
    """Weights (1 + ln tf) idf, with idf taken from `documents` themselves unless it is given."""
    idf = documents.idf() if idf is None else idf
    weights = (1 + np.log(documents.counts)) * idf[documents.terms]
    weights /= np.sqrt(np.bincount(documents.rows, weights**2))[documents.rows]
    starts = np.append(0, documents.lengths.cumsum())
    shape = len(documents), len(documents.vocabulary)
    return csr_array((weights, documents.terms, starts), shape)


def centroid_cosines(vectors: csr_array, votes: Floats) -> Floats:
    """Each post's cosine with the posts' mean, in which each is counted `votes` times."""
    total = votes @ vectors
    return vectors @ total / (np.linalg.norm(total) or 1.0)
