import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagdrift.content import Pick, explain
from tests.content.stories import STORIES, posts_about


def originals(texts, **options):
    return explain(texts, [False] * len(texts), **options)


@pytest.mark.parametrize("scale", [1, 4, 20])
def test_the_main_clusters_take_turns_largest_first(scale):
    sizes = {"flood": 60 * scale, "concert": 28 * scale, "election": 12 * scale}
    texts, stories = posts_about(sizes, suffix=" #Dayton")
    picks = originals(texts)
    assert [stories[pick.index] for pick in picks] == [*sizes, "flood", "concert"]
    for pick in picks:
        assert len(pick.terms) == 5
        assert len(set(pick.terms) & set(STORIES[stories[pick.index]].split())) >= 4
        assert "dayton" not in pick.terms


def test_the_hashtag_is_no_top_term_though_some_texts_were_cut_off_before_it():
    texts, _ = posts_about({"flood": 100}, suffix=" #Dayton")
    picks = originals([*texts, "RT @desk: the river at the levee has ri…"])
    assert not any("dayton" in pick.terms for pick in picks)


def test_a_stray_post_gets_no_turn():
    texts, _ = posts_about({"flood": 100}, suffix=" #Dayton")
    picks = originals(["Sunglasses for sale #Dayton", *texts])
    assert len(picks) == 5
    assert all(pick.index for pick in picks)


def test_a_much_retweeted_post_is_shown_once_as_its_original():
    texts, _ = posts_about({"flood": 1_000}, suffix=" #Dayton")
    viral = "Zoo confirms: 2 hippos loose on Main Street #Dayton"
    picks = explain([*texts, *[viral] * 900], [False] * 1_000 + [True] * 899 + [False])
    assert [pick.index for pick in picks if pick.index >= 1_000] == [1_899]


@pytest.mark.parametrize(
    ("texts", "picks"),
    [
        ([], []),
        (["", " "], []),
        (["#Dayton"] * 50, [Pick(0, ["dayton"])]),
        (["", "Levee broke #Dayton"] * 9, [Pick(1, ["dayton", "levee", "broke"])]),
        (["#Dayton #rain", "#Dayton #jobs"], [Pick(0, ["rain"]), Pick(1, ["jobs"])]),
    ],
)
def test_degenerate_hashtags(texts, picks):
    assert originals(texts) == picks


@given(st.lists(st.text("ab #😱:\n", max_size=12)), st.integers(0, 6))
def test_any_texts_give_different_texts(texts, top):
    chosen = [texts[pick.index] for pick in originals(texts, top=top)]
    assert len(set(chosen)) == len(chosen) <= top
    assert bool(chosen) == bool(top and "".join(texts).strip())


def test_picks_do_not_depend_on_the_hash_seed_and_need_no_scipy(request):
    script = (
        "import sys; from tagdrift.content import explain;"
        "from tests.content.stories import posts_about;"
        "print(explain(posts_about({'flood': 300, 'concert': 300})[0], [False] * 600));"
        "assert 'scipy' not in sys.modules"
    )
    expected = originals(posts_about({"flood": 300, "concert": 300})[0])
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed}
        printed = subprocess.check_output(
            [sys.executable, "-c", script], env=environment, cwd=request.config.rootpath, text=True
        )
        assert printed.strip() == str(expected)
