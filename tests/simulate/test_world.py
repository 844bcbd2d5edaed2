from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from benchmarks.trust import DEFAULTS
from tagdrift.geo import tree
from tagdrift.movement import judge
from tagdrift.simulate import DEMO, Simulation, maps, people
from tagdrift.simulate.world import World


@pytest.fixture(scope="module")
def fortnight():
    world = World(DEMO)
    return [world.next_day() for _ in range(DEMO.days)], world.truth


def rows(day, hashtag):
    return day.hashtags[:, 0] == day.hashtag_names.index(hashtag)


def frame(day, hashtag):
    authors = np.unique(day.author[rows(day, hashtag)])
    return np.bincount(people.home(authors), minlength=tree().leaf_count)


def test_the_truth_tells_what_the_posts_do(fortnight):
    days, truth = fortnight
    assert {movement.kind for movement in truth.movements} == {"tour", "storm", "split", "spread"}
    assert {movement.phase for movement in truth.movements} == {"starts", "continues", "ends"}
    for movement in truth.movements:
        today = (movement.day - DEMO.first_day).days
        before, after = (frame(day, movement.hashtag) for day in days[today - 1 : today + 1])
        if movement.shift > 0.3:
            assert judge(before, after, **DEFAULTS).shift == pytest.approx(movement.shift, abs=0.17)
        if movement.to:
            gain = tree().totals(after / after.sum() - before / before.sum())
            assert gain[tree().index[movement.to.id]] > 0.03


def test_what_the_truth_leaves_out_does_not_move(fortnight):
    days, truth = fortnight
    listed = {(movement.hashtag, movement.day) for movement in truth.movements}
    verdicts = [
        judge(frame(yesterday, hashtag), frame(today, hashtag), **DEFAULTS).moved
        for yesterday, today in pairwise(days)
        for hashtag in today.hashtag_names[:60]
        if (hashtag, today.date) not in listed
    ]
    assert len(verdicts) > 700
    assert sum(verdicts) <= 1


def test_a_spammer_is_one_author_and_a_cascade_is_one_text(fortnight):
    days, truth = fortnight
    assert {decoy.kind for decoy in truth.decoys} == {"spammer", "cascade"}
    for decoy in truth.decoys:
        day = days[(decoy.day - DEMO.first_day).days]
        column = day.author if decoy.kind == "spammer" else day.text
        assert max(Counter(column[rows(day, decoy.hashtag)]).values()) >= decoy.posts > 30


def test_posts_follow_the_population_and_their_own_clocks(fortnight):
    days, _ = fortnight
    county = people.home(np.concatenate([day.author[day.hashtags[:, 0] < 0] for day in days]))
    hour = np.concatenate([day.ms[day.hashtags[:, 0] < 0] for day in days]) // 3_600_000
    shares = np.bincount(county, minlength=tree().leaf_count) / len(county)
    assert np.abs(tree().totals(shares - maps.nationwide())).max() < 0.015
    for offset in (-5, -8):
        quietest = np.bincount(hour[tree().utc_offset_hours[county] == offset]).argmin()
        assert quietest + offset in (3, 4)


def test_most_hashtags_are_used_once(fortnight):
    day = fortnight[0][0]
    uses = np.bincount(day.hashtags[day.hashtags >= 0])
    assert np.mean(uses == 1) > 0.8
    assert uses.max() > 300


@pytest.mark.parametrize("posts_per_day", [1, 7, 400])
def test_tiny_and_long_simulations_keep_their_size_and_order(posts_per_day):
    world = World(Simulation(posts_per_day=posts_per_day, seed=posts_per_day))
    for _ in range(60):
        day = world.next_day()
        assert len(day.ms) == posts_per_day
        assert np.all(np.diff(day.ms) >= 0)
        assert len(set(day.hashtag_names)) == len(day.hashtag_names)
