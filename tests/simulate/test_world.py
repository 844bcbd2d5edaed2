import re
from collections import Counter
from itertools import pairwise
from typing import get_args

import numpy as np
import pytest

from tagdrift.content.stop_words import STOP_WORDS
from tagdrift.geo import load_geography
from tagdrift.simulate import Simulation, people
from tagdrift.simulate.clocks import HOUR_MS
from tagdrift.simulate.truth import DecoyKind, Kind
from tagdrift.simulate.world import World

US = load_geography("us")
SETTINGS = Simulation(posts_per_day=24_000, wobble=0)


@pytest.fixture(scope="module")
def fortnight():
    world = World(SETTINGS)
    days = [world.next_day() for _ in range(SETTINGS.days)]
    return {day.date: day for day in days}, world.truth


def texts(posts):
    return posts.texts.take(posts.text).to_pylist()


def about(day, hashtag, word=None):
    if word:
        return day.posts.take(np.array([word in text for text in texts(day.posts)]))
    return day.posts.take(day.posts.hashtags[:, 0] == day.hashtag_names.index(hashtag))


def shares(posts):
    leaves = people.home(np.unique(posts.author))
    return US.zones.totals(np.bincount(leaves, minlength=US.tree.leaf_count) / len(leaves))


def planted(fortnight, kind):
    """The posts of the hashtag of the largest decoy of that kind."""
    days, truth = fortnight
    decoy = max((decoy for decoy in truth.decoys if decoy.kind == kind), key=lambda d: d.posts)
    return about(days[decoy.day], decoy.hashtag), decoy.posts


def test_the_truth_tells_what_the_posts_do(fortnight):
    days, truth = fortnight
    assert {move.kind for move in truth.movements} == set(get_args(Kind))
    assert {move.phase for move in truth.movements} == {"starts", "continues", "ends"}
    yesterday = {today: days[before] for before, today in pairwise(days)}
    for move in truth.movements:
        if move.shift > 0.2 and move.kind != "onset":
            pair = yesterday[move.day], days[move.day]
            before, after = (shares(about(day, move.hashtag, move.word)) for day in pair)
            assert np.abs(after - before).max() == pytest.approx(move.shift, abs=0.15)
            if move.to:
                assert (after - before)[US.tree.index[move.to.id]] > 0.03


def test_an_onset_comes_from_next_to_nothing_and_a_drift_by_small_steps(fortnight):
    days, truth = fortnight
    onset = next(move for move in truth.movements if move.kind == "onset")
    earlier = [len(about(days[day], None, onset.word).ms) for day in days if day < onset.day]
    assert max(earlier) < 20
    assert shares(about(days[onset.day], None, onset.word))[US.tree.index[onset.to.id]] > 0.8
    drift = [move for move in truth.movements if move.kind == "drift"]
    assert max(move.shift for move in drift) <= 0.04
    last = shares(about(days[drift[-1].day], drift[-1].hashtag))
    assert last[US.tree.index[drift[-1].to.id]] > 0.15


def test_a_sudden_move_begins_at_its_hour(fortnight):
    days, truth = fortnight
    move = next(move for move in truth.movements if move.hour)
    posts, city = about(days[move.day], move.hashtag), US.tree.index[move.to.id]
    early = posts.ms < move.hour * HOUR_MS
    assert shares(posts.take(early))[city] < 0.15 < 0.25 < shares(posts.take(~early))[city]


def test_what_the_truth_leaves_out_does_not_move(fortnight):
    days, truth = fortnight
    rings = {decoy.hashtag for decoy in truth.decoys if decoy.kind == "ring"}
    for yesterday, today in pairwise(days.values()):
        for hashtag in set(today.hashtag_names[:10]) - rings:
            before, after = (shares(about(day, hashtag)) for day in (yesterday, today))
            assert np.abs(after - before).max() < 0.2


def test_each_decoy_is_what_it_says(fortnight):
    assert {decoy.kind for decoy in fortnight[1].decoys} == set(get_args(DecoyKind)) - {"weekly"}
    posts, size = planted(fortnight, "spammer")
    assert max(Counter(posts.author).values()) >= size > 100
    for kind, retweeted in ("cascade", True), ("petition", False):
        posts, size = planted(fortnight, kind)
        copies = posts.take(posts.text == np.bincount(posts.text).argmax())
        assert len(set(copies.author)) > 0.7 * size and set(copies.retweet) == {retweeted}
    posts, size = planted(fortnight, "ring")
    assert sum(uses for _, uses in Counter(posts.author).most_common(50)) >= 0.9 * size

    def busiest_hours(kind):
        posts, _ = planted(fortnight, kind)
        offset = US.tree.utc_offset_hours[people.home(posts.author)]
        return [np.median(posts.ms[offset == zone]) / HOUR_MS for zone in (-8, -5)]

    assert np.subtract(*busiest_hours("spike")) == pytest.approx(3, abs=0.6)
    assert np.subtract(*busiest_hours("broadcast")) == pytest.approx(0, abs=0.3)


def test_a_weekly_rhythm_is_a_movement_three_times_and_then_a_decoy():
    world = World(Simulation(posts_per_day=200))
    for _ in range(35):
        world.next_day()
    starts = [m.day for m in world.truth.movements if (m.kind, m.phase) == ("weekly", "starts")]
    later = [decoy.day for decoy in world.truth.decoys if decoy.kind == "weekly"][::2]
    assert (len(starts), len(later)) == (3, 2)
    assert {(second - first).days for first, second in pairwise(starts + later)} == {7}


def test_a_still_stream_has_decoys_and_no_movement():
    world = World(Simulation(posts_per_day=500, still=True))
    for _ in range(10):
        world.next_day()
    assert world.truth.decoys and not world.truth.movements


def test_ordinary_texts_are_varied_and_follow_zipfs_law(fortnight):
    posts = list(fortnight[0].values())[1].posts
    written = texts(posts.take(~posts.retweet & (posts.hashtags[:, 0] < 0)))
    words = [frozenset(re.findall(r"[a-z]{3,}", text.lower())) - STOP_WORDS for text in written]
    long = [some for some in words if len(some) >= 6]
    assert len(set(long)) == len(long)
    assert 6 < np.mean(list(map(len, words))) < 7.5
    uses = sorted(Counter(word for some in words for word in some).values(), reverse=True)
    assert uses[20] / uses[140] == pytest.approx(4, rel=0.3)


def test_posts_follow_the_population_and_their_own_clocks(fortnight):
    days = [day.posts.take(day.posts.hashtags[:, 0] < 0) for day in fortnight[0].values()]
    leaf = people.home(np.concatenate([posts.author for posts in days]))
    hour = (np.concatenate([posts.ms for posts in days]) // HOUR_MS + US.night_utc_hours) % 24
    drawn = US.tree.totals(np.bincount(leaf, minlength=US.tree.leaf_count)) / len(leaf)
    assert np.corrcoef(drawn[:3000], US.tree.population[:3000])[0, 1] > 0.8
    for offset in (-5, -8):
        quietest = np.bincount(hour[US.tree.utc_offset_hours[leaf] == offset]).argmin()
        assert quietest + offset in (3, 4)


def test_most_hashtags_are_used_once(fortnight):
    hashtags = next(iter(fortnight[0].values())).posts.hashtags
    uses = np.bincount(hashtags[hashtags >= 0])
    assert np.mean(uses == 1) > 0.8
    assert uses.max() > 300


@pytest.mark.parametrize("posts_per_day", [1, 7, 400])
def test_tiny_and_long_simulations_keep_their_size_and_order(posts_per_day):
    world = World(Simulation(posts_per_day=posts_per_day, seed=posts_per_day))
    for _ in range(60):
        day = world.next_day()
        assert len(day.posts.ms) == posts_per_day
        assert np.all(np.diff(day.posts.ms) >= 0)
        assert len(set(day.hashtag_names)) == len(day.hashtag_names)
