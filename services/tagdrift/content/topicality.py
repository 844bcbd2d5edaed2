"""How much each term says about which event a post belongs to.

Plain idf makes the rarest words the heaviest, and in a text of a dozen words those are accidents
that no other post shares. Here idf is scaled up for terms that recur, are not short, and keep
company with particular other terms: "marathon" does, and "today" does not.
"""

import numpy as np

from tagdrift.content.documents import Documents, Floats

_COMPANIONS = 15  # terms that each term of a post is paired with, so a long post costs no square


def term_weights(documents: Documents) -> Floats:
    """What clustering uses in the place of idf."""
    company = _company(documents)
    topicality = documents.substance * (company + 0.05) / (company + 0.5)
    return documents.idf() * np.log1p(documents.frequencies) * topicality


def _company(documents: Documents) -> Floats:
    """For each term, the other terms that a post of it holds beyond chance, on average."""
    rows, terms, frequencies = documents.rows, documents.terms, documents.frequencies
    recurs = frequencies[terms] > 1
    rows, terms = rows[recurs], terms[recurs]
    pairs = [
        (terms[:-step] << 32 | terms[step:])[rows[:-step] == rows[step:]]
        for step in range(1, _COMPANIONS + 1)
    ]
    cells, together = np.unique(np.concatenate(pairs), return_counts=True)
    cells, together = cells[together > 1], together[together > 1]

    company = np.zeros(len(frequencies))
    first, second = cells >> 32, cells & 0xFFFFFFFF
    for term, other in (first, second), (second, first):
        chance = frequencies[other] / len(documents)
        noise = np.sqrt(chance / frequencies[term])
        excess = (together - 1) / frequencies[term] - chance - noise
        company += np.bincount(term, np.maximum(excess, 0), len(company))
    return company
