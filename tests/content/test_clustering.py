import doctest
import itertools
import tracemalloc

import pytest

from scripts.crisislex import read_crises
from scripts.tune_clustering import quality, shuffled_quality
from tagdrift.content import cluster, clustering, documents
from tagdrift.content.centroids import CLUSTERS_A_TERM, Centroids
from tagdrift.content.documents import parse
from tests.content.stories import posts_about

DAY_MS = 86_400_000


def test_the_example_runs():
    assert doctest.testmod(clustering) == (0, 1)


@pytest.mark.parametrize("size", [20, 200, 2_000])
def test_stories_are_found_without_being_told_how_many(size):
    texts, stories = posts_about({"flood": 2 * size, "concert": size, "election": size})
    found = quality(stories, list(cluster(texts)))
    assert found.precision > 0.95
    assert found.recall > 0.9


@pytest.mark.parametrize(
    ("texts", "labels"),
    [([], []), (["levee"], [0]), (["levee broke"] * 4, [0] * 4), (["", "", "!"], [0, 1, 2])],
)
def test_degenerate_streams(texts, labels):
    assert list(cluster(texts)) == labels


def test_a_vector_joins_the_nearest_centroid_only_over_the_threshold():
    def joined(threshold):
        centroids = Centroids()
        centroids.add([("rain", 1.0)], 1.0, threshold, new=0)
        centroids.add([("levee", 1.0)], 1.0, threshold, new=1)
        centroids.add([("levee", 0.8), ("dam", 0.6)], 1.0, 0.5, new=2)
        # Its cosine with the sum of the last two is 0.8 x 1.8 / sqrt(3.6) = 0.759.
        return centroids.add([("levee", 0.8), ("rain", 0.6)], 1.0, threshold, new=3)

    assert [joined(0.5), joined(0.758), joined(0.76)] == [1, 1, 3]


def test_a_term_of_every_post_leads_to_a_bounded_number_of_clusters():
    centroids = Centroids()
    for post in range(100):
        centroids.add([("shared", 0.1), (f"own{post}", 0.995)], 1.0, 0.5, new=post)
    held = [dict(entries) for entries in centroids.drain(lambda _: True).values()]
    assert len(held) == 100
    assert sum("shared" in entries for entries in held) == CLUSTERS_A_TERM


@pytest.mark.parametrize(("silent_days", "same"), [(2, True), (4, False)])
def test_a_cluster_retires_after_its_idle_time(silent_days, same):
    times_ms = [0, 1, silent_days * DAY_MS]
    labels = list(cluster(["levee broke"] * 3, times_ms, idle_ms=3 * DAY_MS))
    assert (labels[0] == labels[2]) == same


@pytest.mark.parametrize(("between", "same"), [(900, True), (1_600, False)])
def test_a_cluster_retires_after_its_idle_posts(between, same, monkeypatch):
    monkeypatch.setattr(clustering, "IDLE_POSTS", 1_000)
    labels = list(cluster(["levee broke", *["concert tonight"] * between, "levee broke"]))
    assert (labels[0] == labels[-1]) == same


def test_an_endless_stream_is_answered_as_it_comes_and_clusters_outlive_blocks(monkeypatch):
    monkeypatch.setattr(clustering, "BLOCK_POSTS", 300)
    texts, stories = posts_about({"flood": 500, "concert": 500, "election": 500})
    labels = list(itertools.islice(cluster(itertools.cycle(texts)), len(texts)))
    assert quality(stories, labels).f1 > 0.95


def test_memory_levels_off_though_new_words_never_stop(monkeypatch):
    monkeypatch.setattr(clustering, "IDLE_POSTS", 500)
    clusters = clustering.OnlineClusters()
    sizes = []
    tracemalloc.start()
    for block in range(1_000, 1_030):
        # Half the posts keep one cluster alive, and feed it new words; the rest come in pairs.
        texts = [f"b{block}p{n // 2} " + "storm surge " * (n < 250) for n in range(500)]
        clusters.assign(parse(texts), [0] * len(texts))
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[-1] < 1.1 * sizes[9]


def test_b_cubed_by_hand():
    found = quality(["a", "a", "a", "b"], [0, 0, 1, 1])
    assert found[:2] == pytest.approx([(1 + 1 + 0.5 + 0.5) / 4, (2 / 3 + 2 / 3 + 1 / 3 + 1) / 4])


def test_crises_that_were_not_tuned_on_are_told_apart(shared_data):
    unseen = read_crises(shared_data / "reference" / "crisislex")[1::2]
    found = shuffled_quality(unseen, clustering.THRESHOLD, shuffles=2)
    assert found.f1 > 0.85
    assert found.nmi > 0.85


def test_a_language_with_no_stop_list_does_not_become_one_event(shared_data, monkeypatch):
    monkeypatch.setattr(documents, "GRAMMAR", frozenset())
    names = ("Boston_bombings", "LA_airport_shootings", "Queensland_floods", "Singapore_haze")
    crises = read_crises(shared_data / "reference" / "crisislex")
    english = [crisis for crisis in crises if crisis.name.endswith(names)]
    assert shuffled_quality(english, clustering.THRESHOLD, shuffles=1).f1 > 0.75
