"""Chooses the posts and the terms that represent an event."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagdrift.content import centrality, reranker
from tagdrift.content.documents import Documents, Floats, parse
from tagdrift.content.stop_words import CHAT
from tagdrift.content.vectors import tf_idf

TOP_TERMS = 5
_PAPERS_METHODS = {
    "centroid": centrality.centroid,
    "degree": centrality.degree,
    "lexrank": centrality.lexrank,
}
METHODS = ("rerank", *_PAPERS_METHODS)

_QUOTED_TERMS = 4  # fewer can be in two posts by chance


class Selection(NamedTuple):
    """Indices of the chosen texts, best first, and the event's top terms."""

    posts: list[int]
    terms: list[str]


def select(
    texts: Sequence[str],
    retweet: Sequence[bool] | None = None,
    top: int = 5,
    method: str = "rerank",
    places: Sequence[str] = (),
) -> Selection:
    """Up to `top` of one event's texts. Ties go to the earlier text, and a blank is never chosen.

    Only "rerank" leaves out near-duplicates, and favours texts that name one of `places`; the other
    `METHODS` are as the paper has them.
    """
    if method not in METHODS:
        raise ValueError(f"method: {method!r} is not one of {', '.join(METHODS)}")
    documents = parse(texts)
    vectors = tf_idf(documents)
    if method == "rerank":
        retweets = np.zeros(len(texts), bool) if retweet is None else np.array(retweet, bool)
        scores = reranker.rerank(documents, reranker.centrality(documents, vectors), retweets)
        scores += reranker.place_bonus(documents, places)
        ranked = Shortlist(documents, texts).best_first(scores)
    else:
        order = np.argsort(-_PAPERS_METHODS[method](vectors).round(12), kind="stable")
        ranked = (int(post) for post in order if texts[post].strip())
    terms = top_terms(documents, vectors.sum(axis=0))
    return Selection(list(itertools.islice(ranked, top)), terms)


def top_terms(documents: Documents, weights: Floats) -> list[str]:
    """The heaviest terms, bare numbers and chat aside."""
    held = np.flatnonzero(weights)
    order = held[np.argsort(-(weights * documents.substance)[held].round(12), kind="stable")]
    terms = map(documents.vocabulary.__getitem__, order)
    telling = (term for term in terms if not term.isdigit() and term not in CHAT)
    return list(itertools.islice(telling, TOP_TERMS))


class Shortlist:
    """The posts that may still be chosen. Choosing one strikes out its near-duplicates.

    A near-duplicate takes most of its terms from the chosen post, or holds most of that post.
    """

    def __init__(self, documents: Documents, texts: Sequence[str]) -> None:
        self._documents = documents
        self._open = documents.lengths > 0
        if not self._open.any():  # a text of only emoji or links is better than nothing
            self._open = np.array([bool(text.strip()) for text in texts], bool)

    def best_first(self, scores: Floats, among: NDArray[np.bool_] | bool = True) -> Iterator[int]:
        """Choose one post each time that the iterator is advanced."""
        while len(candidates := np.flatnonzero(self._open & among)):
            best = int(candidates[scores[candidates].argmax()])
            self._open &= ~self._near_duplicates(best)
            yield best

    def _near_duplicates(self, post: int) -> NDArray[np.bool_]:
        documents, lengths = self._documents, self._documents.lengths
        held = np.zeros(len(documents.vocabulary), bool)
        held[documents.terms[documents.rows == post]] = True
        shared = np.bincount(documents.rows[held[documents.terms]], minlength=len(documents))
        quotes_it = (2 * shared > lengths[post]) & (shared >= _QUOTED_TERMS)
        return quotes_it | (2 * shared > lengths) | (lengths == 0)
