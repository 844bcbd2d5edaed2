"""The posts that say why a topic moved."""

import itertools
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tagdrift.content import reranker
from tagdrift.content.clustering import OnlineClusters
from tagdrift.content.documents import Documents, Floats, Indices, parse
from tagdrift.content.selection import Shortlist, top_terms
from tagdrift.content.vectors import tf_idf

MAX_TEXTS = 300  # enough to find every cluster that holds a twentieth of the posts
_MAIN_SHARE = 0.05
# In the re-ranker's log odds.
_SURE = 2.0
_INFORMING_MARGIN = 2.0  # a post further behind the few best is passed over


@dataclass(frozen=True)
class Pick:
    """A chosen text, by its index, and the top terms of its cluster."""

    index: int
    terms: list[str]


def explain(
    texts: Sequence[str], retweet: Sequence[bool], top: int = 5, places: Sequence[str] = ()
) -> list[Pick]:
    """Up to `top` of a topic's texts, given in order of time, with no near-duplicates.

    The main clusters take turns, largest first, to give their best remaining post that informs.
    Naming one of `places`, such as "Dallas-Fort Worth, TX", counts in a post's favour.
    """
    copies = Counter(texts)
    rows = _distinct_rows(texts, retweet, copies)
    distinct = [texts[row] for row in rows]
    documents = parse(distinct)
    # The topic tells no cluster from another. It is the commonest term, though a few texts may
    # have been cut off before it.
    everywhere = max(int(documents.frequencies.max(initial=0)), 0.8 * len(documents))
    telling = documents.keeping(documents.frequencies[documents.terms] < everywhere)
    labels = np.array(OnlineClusters().assign(telling, [0] * len(rows)), np.intp)
    votes = np.sqrt([copies[text] for text in distinct])

    vectors = tf_idf(documents)
    main = _main_clusters(labels, votes, top)
    central = reranker.centrality(documents, vectors)
    for label in main:
        members = labels == label
        central[members] = reranker.centrality(documents, vectors, members)[members]
    local = reranker.place_bonus(documents, places)
    retweets = np.array([retweet[row] for row in rows], bool)
    scores = reranker.rerank(documents, central, retweets) + local
    odds = reranker.informativeness(documents, central) + local
    informs = odds >= min(np.sort(odds)[-top:].min(initial=np.inf) - _INFORMING_MARGIN, _SURE)

    shortlist = Shortlist(documents, distinct)
    turns = _in_turns([shortlist.best_first(scores, informs & (labels == label)) for label in main])
    others = shortlist.best_first(scores, informs), shortlist.best_first(odds)
    chosen = itertools.islice(itertools.chain(turns, *others), top)
    picks = []
    for post in chosen:
        cluster_votes = votes * (labels == labels[post])
        terms = _terms(telling, cluster_votes) or _terms(documents, cluster_votes)
        picks.append(Pick(rows[post], terms))
    return picks


def _distinct_rows(
    texts: Sequence[str], retweet: Sequence[bool], copies: Counter[str]
) -> list[int]:
    """One row for each text, an original if there is one; of too many, a fixed sample."""
    first: dict[str, int] = {}
    for row in sorted(range(len(texts)), key=retweet.__getitem__):
        first.setdefault(texts[row], row)

    def draw(text: str) -> float:
        return zlib.crc32(text.encode(errors="replace")) / copies[text]

    return sorted(first[text] for text in sorted(first, key=draw)[:MAX_TEXTS])


def _main_clusters(labels: Indices, votes: Floats, top: int) -> list[int]:
    sizes = np.bincount(labels, votes)
    largest = np.argsort(-sizes, kind="stable")[:top]
    return largest[(sizes[largest] > 1) & (sizes[largest] >= _MAIN_SHARE * votes.sum())].tolist()


def _in_turns(queues: list[Iterator[int]]) -> Iterator[int]:
    while queues:
        queue = queues.pop(0)
        if (post := next(queue, None)) is not None:
            queues.append(queue)
            yield post


def _terms(documents: Documents, votes: Floats) -> list[str]:
    counts = np.bincount(documents.terms, votes[documents.rows], len(documents.vocabulary))
    return top_terms(documents, counts * documents.idf())
