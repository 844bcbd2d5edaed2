"""The ranking function that Becker, Naaman and Gravano leave as future work.

A logistic model says how likely a post is to be informative, from its centrality and from signs
that belong to no topic. `python -m scripts.fit_reranker` fits the weights.
"""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from tagdrift.content.documents import Documents, Floats, Mark, parse
from tagdrift.content.vectors import centroid_cosines

WEIGHTS_FILE = Path(__file__).with_name("reranker.json")

# In log odds, for what the model's labels do not judge: a post should be whole, and its author's.
_FRAGMENT_PENALTY = 1.5  # for a post cut short, and for a reply
_MISSING_TERM_PENALTY, _TERMS_OF_A_REPORT = 1.0, 4
_RETWEET_PENALTY = 0.25
_PLACE_BONUS = 1.5
_TYPICAL_BONUS = 1.3


@cache
def fitted_weights() -> Mapping[str, float]:
    return json.loads(WEIGHTS_FILE.read_bytes())


def centrality(
    documents: Documents, vectors: csr_array, members: NDArray[np.bool_] | None = None
) -> Floats:
    """The share of an event's distinct posts that are no nearer its centroid than each post.

    The event is `members`, or every post. Copies vote by the root of their number, so that a
    flood of one text is not the whole event.
    """
    event = np.arange(len(documents)) if members is None else np.flatnonzero(members)
    _, first, copies = np.unique(
        documents.fingerprints[event], return_index=True, return_counts=True
    )
    distinct = event[first]
    votes = np.zeros(len(documents))
    votes[distinct] = np.sqrt(copies)
    cosines = centroid_cosines(vectors, votes).round(12)
    return np.searchsorted(np.sort(cosines[distinct]), cosines, "right") / max(len(distinct), 1)


def features(documents: Documents, central: Floats) -> dict[str, Floats]:
    marks = documents.marks.T.astype(float)
    words = marks[Mark.WORD] + 1
    present = np.sign(marks)
    return {
        "centrality": central,
        "length": np.log1p(np.minimum(documents.lengths, 16)),  # no prize for an essay
        "term_share": documents.lengths / words,
        "hashtag_share": np.minimum(marks[Mark.HASHTAG] / words, 1),
        "personal_words": np.minimum(marks[Mark.PERSONAL_WORD], 2),
        "reacting_words": np.minimum(marks[Mark.REACTING_WORD], 2),
        "reporting_words": np.minimum(marks[Mark.REPORTING_WORD], 2),
        "link": present[Mark.LINK],
        "number": present[Mark.DIGIT],
        "colon": present[Mark.COLON],
        "question": present[Mark.QUESTION],
        "exclamation": present[Mark.EXCLAMATION],
        "emoji": present[Mark.EMOJI],
    }


def informativeness(
    documents: Documents, central: Floats, weights: Mapping[str, float] | None = None
) -> Floats:
    """The model's log odds for each post: over 0, it more likely informs than not."""
    weights = weights or fitted_weights()
    odds = sum(weights[name] * values for name, values in features(documents, central).items())
    fragment = documents.marks[:, [Mark.CUT_SHORT, Mark.REPLY]].any(axis=1)
    missing_terms = np.maximum(_TERMS_OF_A_REPORT - documents.lengths, 0)
    penalties = _FRAGMENT_PENALTY * fragment + _MISSING_TERM_PENALTY * missing_terms
    return weights["intercept"] + odds - penalties


def place_bonus(documents: Documents, places: Sequence[str]) -> Floats:
    """For each text that names one of the places, or one of the towns in a hyphenated name."""
    names = parse([name for place in places for name in re.split("[-/]", place.partition(",")[0])])
    naming = np.zeros(len(documents), bool)
    for row in np.flatnonzero(names.lengths):
        naming |= documents.holding(
            names.vocabulary[term] for term in names.terms[names.rows == row]
        )
    return _PLACE_BONUS * naming


def rerank(
    documents: Documents,
    central: Floats,
    retweet: NDArray[np.bool_],
    weights: Mapping[str, float] | None = None,
) -> Floats:
    """A score for each post; higher is better."""
    retweet = retweet | (documents.marks[:, Mark.RETWEET] > 0)
    _, text = np.unique(documents.fingerprints, return_inverse=True)
    retweeted_share = np.bincount(text, retweet)[text] / max(len(documents), 1)
    # The labels do not ask that a post speak for its event, by being central or much retweeted.
    # The more posts there are to choose from, the less it costs to insist on that.
    bonus = _TYPICAL_BONUS * np.cbrt(len(documents))
    # But the most central post of idle talk is idle, so it earns that as far as it informs.
    odds = informativeness(documents, central, weights)
    informs = (1 + np.tanh(odds / 2)) / 2
    return odds + bonus * (informs * central + 2 * retweeted_share) - _RETWEET_PENALTY * retweet
