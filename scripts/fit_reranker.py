"""Reports every selector leave-one-event-out, then fits the re-ranker and writes its weights.

python -m scripts.fit_reranker PATH/TO/crisislex
"""

import itertools
import json
import re
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import stats
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from scripts.crisislex import Crisis, print_table, read_crises
from tagdrift.content import centrality, reranker, select
from tagdrift.content.documents import Floats, parse
from tagdrift.content.selection import Shortlist
from tagdrift.content.vectors import tf_idf

TOP = 5
NEAR_DUPLICATE_JACCARD = 0.5


class Judgement(NamedTuple):
    """Means over one method's picks. The last two share no code with the selectors."""

    informative: float
    near_duplicate: float  # of a pick before it, by the Jaccard index of their words
    centrality: float  # share of the event that is further from scikit-learn's tf-idf centroid


def fit(crises: list[Crisis]) -> dict[str, float]:
    """The model's weights."""
    tables = []
    for crisis in crises:
        documents = parse(crisis.texts)
        central = reranker.centrality(documents, tf_idf(documents))
        tables.append(reranker.features(documents, central))
    inputs = np.vstack([np.column_stack(list(table.values())) for table in tables])
    labels = np.concatenate([crisis.informative for crisis in crises])
    model = LogisticRegression(solver="newton-cholesky", tol=1e-8).fit(inputs, labels)
    weights = np.append(model.intercept_, model.coef_).round(3).tolist()
    return dict(zip(["intercept", *tables[0]], weights, strict=True))


def picks(crisis: Crisis, weights: dict[str, float]) -> dict[str, list[int]]:
    documents = parse(crisis.texts)
    vectors = tf_idf(documents)
    central = reranker.centrality(documents, vectors)
    reranked = reranker.rerank(documents, central, np.zeros(len(documents), bool), weights)

    def distinct(scores: Floats) -> list[int]:
        return list(itertools.islice(Shortlist(documents, crisis.texts).best_first(scores), TOP))

    return {
        "rerank": distinct(reranked),
        "centroid, no near-duplicates": distinct(centrality.centroid(vectors)),
        **{
            method: select(crisis.texts, top=TOP, method=method).posts
            for method in ("centroid", "degree", "lexrank")
        },
    }


def judge(crisis: Crisis, chosen: dict[str, list[int]]) -> dict[str, Judgement]:
    plain = [re.sub(r"https?:\S+|RT @\w+|@\w+", " ", text).lower() for text in crisis.texts]
    matrix = TfidfVectorizer().fit_transform(plain)
    percentile = stats.rankdata(matrix @ np.asarray(matrix.mean(axis=0)).ravel()) / len(plain)

    def repeats(posts: list[int]) -> float:
        words = [set(re.findall(r"\w+", plain[post])) for post in posts]
        return sum(
            any(
                len(own & other) >= NEAR_DUPLICATE_JACCARD * len(own | other) for other in words[:i]
            )
            for i, own in enumerate(words)
        ) / len(posts)

    informative = np.array(crisis.informative)
    return {
        method: Judgement(informative[posts].mean(), repeats(posts), percentile[posts].mean())
        for method, posts in chosen.items()
    }


def leave_one_event_out(crises: list[Crisis]) -> dict[str, list[Judgement]]:
    """For each method, its judgement on each crisis, with weights fitted on the others."""
    judged = [
        judge(crisis, picks(crisis, fit([other for other in crises if other is not crisis])))
        for crisis in crises
    ]
    return {method: [event[method] for event in judged] for method in judged[0]}


def critical_difference(methods: int, events: int, alpha: float = 0.05) -> float:
    """Nemenyi's test: mean ranks further apart than this differ (Demšar 2006)."""
    q = stats.studentized_range.ppf(1 - alpha, methods, np.inf) / np.sqrt(2)
    return q * np.sqrt(methods * (methods + 1) / (6 * events))


def main(folder: Path) -> None:
    crises = read_crises(folder)
    judged = leave_one_event_out(crises)
    shares = np.array([[event.informative for event in events] for events in judged.values()])
    print_table(["Crisis", *judged], ([c.name, *shares[:, i]] for i, c in enumerate(crises)))

    ranks = stats.rankdata(-shares, axis=0).mean(axis=1)
    chance = float(np.mean([np.mean(crisis.informative) for crisis in crises]))
    rows = zip(judged.items(), ranks, strict=True)
    print_table(
        ["Method", "Informative", "Near-duplicates", "Centrality", "Mean rank"],
        [
            *([method, *np.mean(events, axis=0), rank] for (method, events), rank in rows),
            ["a random post", chance, "", 0.5, ""],
        ],
    )
    friedman = stats.friedmanchisquare(*shares)
    print(f"\nFriedman: chi-squared {friedman.statistic:.1f}, p = {friedman.pvalue:.1g}")
    print(f"Nemenyi: ranks {critical_difference(*shares.shape):.2f} apart differ at p < 0.05")

    reranker.WEIGHTS_FILE.write_text(json.dumps(fit(crises), indent=2) + "\n")
    print(f"Wrote {reranker.WEIGHTS_FILE}")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
