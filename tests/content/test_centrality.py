import tracemalloc

import networkx as nx
import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from tagdrift.content import centrality
from tagdrift.content.documents import parse
from tagdrift.content.vectors import tf_idf
from tests.content.stories import posts_about

MEASURES = [centrality.centroid, centrality.degree, centrality.lexrank]


def scores(measure, texts):
    return measure(tf_idf(parse(texts)))


def zipf_texts(posts, seed):
    words = np.random.default_rng(seed).zipf(1.2, (posts, 9)) % 20_000
    return [" ".join(f"w{word}" for word in post) for post in words.tolist()]


@pytest.fixture(params=range(3))
def event(request):
    """Texts, with a copy, a loner and a blank among them, and scikit-learn's vectors of them."""
    texts = zipf_texts(120, request.param)
    texts += [texts[0], "entirely unrelated", ""]
    return texts, TfidfVectorizer(sublinear_tf=True).fit_transform(texts).toarray()


def graph(matrix, threshold=None):
    cosines = cosine_similarity(matrix)
    np.fill_diagonal(cosines, 0)
    return nx.from_numpy_array(cosines if threshold is None else 1.0 * (cosines > threshold))


def test_centroid_equals_scikit_learn(event):
    texts, matrix = event
    expected = cosine_similarity(matrix, matrix.mean(axis=0, keepdims=True)).ravel()
    assert scores(centrality.centroid, texts) == pytest.approx(expected, abs=1e-12)


def test_degree_equals_networkx(event, monkeypatch):
    monkeypatch.setattr(centrality, "_PAIRS_AT_ONCE", 1_000)
    texts, matrix = event
    expected = [edges / len(texts) for _, edges in graph(matrix, 0.05).degree]
    assert scores(centrality.degree, texts) == pytest.approx(expected, abs=1e-12)


def test_lexrank_equals_networkx(event):
    texts, matrix = event
    expected = list(nx.pagerank(graph(matrix), 0.85, tol=1e-13, max_iter=1_000).values())
    assert scores(centrality.lexrank, texts) == pytest.approx(expected, abs=1e-9)


def test_an_undamped_unweighted_walk_would_only_repeat_degree():
    texts, _ = posts_about({"flood": 60, "concert": 30})
    edges = graph(TfidfVectorizer(sublinear_tf=True).fit_transform(texts), 0.05)
    walk = list(nx.pagerank(edges, 1.0, tol=1e-13, max_iter=10_000).values())
    degrees = scores(centrality.degree, texts)
    assert degrees / degrees.sum() == pytest.approx(walk, abs=1e-8)


def test_sampled_degree_finds_and_counts_the_exact_leaders(monkeypatch):
    texts = zipf_texts(centrality.EXACT_DEGREE_POSTS + 3_000, seed=5)
    sampled = scores(centrality.degree, texts)
    monkeypatch.setattr(centrality, "EXACT_DEGREE_POSTS", len(texts))
    exact = scores(centrality.degree, texts)
    leaders = np.argsort(-exact, kind="stable")[:100]
    assert np.array_equal(np.argsort(-sampled, kind="stable")[:100], leaders)
    assert np.array_equal(sampled[leaders], exact[leaders])


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize(
    "texts", [[], [""], ["levee"], ["levee broke"] * 7, ["", "", "!"], ["levee", "rain"]]
)
def test_posts_that_nothing_tells_apart_get_one_finite_score(measure, texts):
    found = scores(measure, texts)
    assert len(found) == len(texts)
    assert np.isfinite(found).all()
    assert len(set(found)) <= 1


@pytest.fixture(scope="module")
def all_linked():
    """50,000 posts, every pair of which has a cosine over the edge threshold."""
    return tf_idf(parse([f"storm storm storm storm surge w{row % 999}" for row in range(50_000)]))


@pytest.mark.parametrize("measure", MEASURES)
def test_memory_stays_small_when_every_pair_is_an_edge(measure, all_linked):
    tracemalloc.start()
    found = measure(all_linked)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.min() > (0.999 if measure is centrality.degree else 0)
    assert peak_bytes < 100e6  # one bit for each pair would be 312 MB
