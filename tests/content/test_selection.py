import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scripts import fit_reranker
from scripts.crisislex import read_crises
from tagdrift.content import METHODS, select
from tagdrift.content.reranker import fitted_weights
from tests.content.stories import posts_about

REPORT = "Levee breaks in Dayton: 300 homes evacuated as river crests https://t.co/a"


@pytest.mark.parametrize(
    "texts",
    [
        ["omg the levee!! I can't even 😱", "is my river ok?", REPORT, "#levee #river #dayton"],
        [
            "¡¡Qué miedo el sismo!! 😱",
            "¿sintieron el sismo?",
            "Sismo de 6,1 en Oaxaca: reportan daños en 40 viviendas https://t.co/a",
            "#sismo #oaxaca",
        ],
        [
            "地震こわい！😱",
            "地震？",
            "速報：千葉県で震度5の地震、津波の心配なし https://t.co/a",
            "#地震",
        ],
    ],
)
def test_a_report_comes_before_chatter_in_any_language(texts):
    assert select(texts).posts[0] == 2


def test_retweets_and_near_duplicates_collapse_into_the_whole_original():
    other = "Shelter opens at Central High for 200 people"
    texts = [
        f"RT @desk: {REPORT}",
        "RT @desk: Levee breaks in Dayton: 300 homes evacuated as ri…",
        REPORT,
        REPORT,
        f"wow!! {REPORT.upper()[:-15]} 😱 so scary, stay safe everyone",
        other,
    ]
    assert select(texts, [False, False, True, False, False, False]).posts == [3, 5]


def test_a_well_formed_advert_is_not_central_enough():
    texts, _ = posts_about({"flood": 200})
    advert = "Sale: 50 percent discount, designer sunglasses, free shipping https://t.co/a"
    assert len(texts) not in select([*texts, advert]).posts


def test_a_flood_of_one_text_takes_one_place_and_not_the_centre():
    texts, _ = posts_about({"flood": 300})
    echoes = [f"sunglasses word{n} word{n + 1} word{n + 2}" for n in range(0, 30, 3)]
    spam = ["cheap designer sunglasses"] * 1_000
    chosen = select(texts + echoes + spam).posts
    assert sum(post < len(texts) for post in chosen) >= 4


def test_a_post_whose_retweets_are_most_of_the_event_comes_first():
    viral = "So thankful for my family!"
    reports = [f"Family rescued: word{n} word{n + 1} https://t.co/a" for n in range(0, 100, 2)]
    texts = [*reports, viral, *[viral] * 500]
    assert select(texts, [False] * 51 + [True] * 500).posts[0] == 50
    assert select(texts).posts[0] != 50  # mere repetition earns nothing


@pytest.mark.parametrize("method", METHODS)
def test_degenerate_events(method):
    assert select([], method=method) == ([], [])
    assert select(["", " "], method=method) == ([], [])
    assert select(["", "😱"], method=method) == ([1], [])
    assert select(["Levee 12 broke"], method=method) == ([0], ["levee", "broke"])
    identical = select(["levee broke"] * 9, top=3, method=method).posts
    assert identical == ([0] if method == "rerank" else [0, 1, 2])


@given(st.lists(st.text("ab #😱:\n", max_size=12)), st.integers(0, 6), st.sampled_from(METHODS))
def test_any_texts_give_distinct_posts_that_a_longer_list_begins_with(texts, top, method):
    chosen = select(texts, top=top, method=method).posts
    assert len(set(chosen)) == len(chosen) <= top
    assert all(texts[post].strip() for post in chosen)
    assert select(texts, top=top + 1, method=method).posts[:top] == chosen


def test_an_unknown_method_is_refused_by_name():
    with pytest.raises(ValueError, match="pagerank"):
        select(["levee"], method="pagerank")


@pytest.fixture(scope="module")
def crises(shared_data):
    return read_crises(shared_data / "reference" / "crisislex")


def test_the_shipped_weights_are_what_the_command_fits(crises):
    assert fit_reranker.fit(crises) == pytest.approx(fitted_weights(), abs=0.002)


def test_picks_for_unseen_crises_are_informative_distinct_and_central(crises):
    judged = fit_reranker.leave_one_event_out(crises)["rerank"]
    informative, near_duplicate, centrality = np.mean(judged, axis=0)
    assert informative >= 0.9
    assert near_duplicate == 0
    assert centrality > 0.75


def test_nemenyi_matches_the_published_example():
    # Demšar (2006) compares four classifiers on 14 data sets.
    assert fit_reranker.critical_difference(4, 14) == pytest.approx(1.25, abs=0.005)
