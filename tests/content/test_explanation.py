import csv
import gzip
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


def test_reports_come_before_reactions_however_common_those_are():
    moods = ["H8", "Stupid", "Love this", "Ugh", "Scary", "So tired of this", "Boring", "Damn"]
    reactions = [f"{mood} storm{end}" for mood in moods for end in ("", "!", " lol", " 😡")]
    reports = [
        "Storm knocked out power on the east side, crews expect repairs by 9pm",
        "Route 12 closed at the underpass after the storm left two feet of water",
    ]
    assert {pick.index for pick in originals(reactions + reports, top=2)} == {32, 33}


@pytest.mark.parametrize(("place", "index"), [("Dallas-Fort Worth, TX", 1), ("Waco, TX", 0)])
def test_a_post_that_names_the_place_is_preferred_but_a_check_in_does_not_name_it(place, index):
    texts = [
        "Hail broke windows across Waco",
        "Hail dented cars in Fort Worth",
        "Hail on my latte @ Corner Cafe Fort Worth Waco https://example.org/a",
    ]
    assert originals(texts, top=1, places=[place])[0].index == index


@pytest.mark.parametrize(
    ("name", "day", "lon", "lat", "place"),
    [
        ("texas-2015", "2015-10-31", -95.4, 29.8, "Houston, TX"),
        ("michigan-2014", "2014-08-12", -83.2, 42.4, "Detroit, MI"),
    ],
)
def test_a_real_flood_is_told_in_whole_sentences(shared_data, name, day, lon, lat, place):
    with gzip.open(shared_data / "posts" / "disasters" / f"{name}.csv.gz", "rt") as table:
        texts = [
            row["text"]
            for row in csv.DictReader(table)
            if row["created_at"].startswith(day)
            and abs(float(row["longitude"]) - lon) + abs(float(row["latitude"]) - lat) < 1
        ]
    chosen = [texts[pick.index].lower() for pick in originals(texts, places=[place])]
    assert min(len(text.split()) for text in chosen) >= 8
    assert sum("flood" in text or "tornado" in text for text in chosen) >= 3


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


def test_picks_do_not_depend_on_the_hash_seed(request):
    script = (
        "from tagdrift.content import explain;"
        "from tests.content.stories import posts_about;"
        "print(explain(posts_about({'flood': 300, 'concert': 300})[0], [False] * 600))"
    )
    expected = originals(posts_about({"flood": 300, "concert": 300})[0])
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed}
        printed = subprocess.check_output(
            [sys.executable, "-c", script], env=environment, cwd=request.config.rootpath, text=True
        )
        assert printed.strip() == str(expected)
