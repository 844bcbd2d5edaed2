from itertools import pairwise

import numpy as np
import pytest

from benchmarks import trust
from benchmarks.trust import US, maps
from tagdrift.geo import tree
from tagdrift.movement.wobble import common_wobble, usual_wobble
from tests.movement.places import area, spread_over


def wobbling(usual, wobble, days, authors=5000):
    random = np.random.default_rng(1)
    return [trust.draw(maps.wobbled(usual, wobble, random), authors, random) for _ in range(days)]


@pytest.mark.parametrize("wobble", [0, 0.1, 0.2, 0.3])
def test_the_size_of_the_wobble_is_learned(wobble):
    learned = usual_wobble(US, list(pairwise(wobbling(area("south"), wobble, 28))))
    by_state, *within_states = np.sqrt(np.divide(learned.variances, 2))
    assert by_state == pytest.approx(wobble, abs=0.04)
    assert max(within_states) < 0.04


def test_two_weeks_of_history_bring_false_alerts_under_one_in_a_hundred():
    with_history, bare = trust.wobble_alerts(3000, 1000)
    assert bare > 0.05
    assert with_history <= 0.01


def test_wobble_between_the_cities_of_one_state_is_learned_too():
    cities = np.array([area(city) for city in ("dallas-tx", "houston-tx", "austin-tx")])
    random = np.random.default_rng(1)
    weights = random.lognormal(0, 0.2, (75, 3))
    frames = [trust.draw(row @ cities / row.sum(), 5000, random) for row in weights]
    reasons = [trust.judge_last(frames[day : day + 15]).reason for day in range(60)]
    assert reasons.count("usual_wobble") > 10
    assert reasons.count("moved") <= 1


def test_a_few_days_are_too_little_to_learn_from():
    assert common_wobble(US, list(pairwise(wobbling(area("south"), 0.2, 5)))) is None


@pytest.mark.parametrize("wobble", [0, 0.2])
def test_one_day_of_many_topics_lends_their_wobble_but_not_their_moves(wobble):
    frames = wobbling(area("south"), wobble, 60)
    tours = [(spread_over({"TX": 5000}), spread_over({"OH": 5000}))] * 10
    learned = common_wobble(US, [*zip(frames[::2], frames[1::2], strict=True), *tours])
    assert np.sqrt(learned.variances[0] / 2) == pytest.approx(wobble, abs=0.04)


def test_one_real_move_in_the_history_is_not_taken_for_wobble():
    frames = wobbling(area("south"), 0, 15)
    frames[7] = spread_over({"south": 2500, "TN": 2500})
    assert usual_wobble(US, list(pairwise(frames))).variances[0] < 0.01


@pytest.mark.parametrize("route", [trust.tour, trust.storm])
def test_what_moves_every_day_still_alerts(route):
    with_history, without = trust.daily_mover_recall(route, 100)
    assert with_history >= max(0.93, without - 0.01)


def test_a_slow_steady_drift_is_not_taken_for_wobble():
    random = np.random.default_rng(1)
    eyes = tree().lonlat[tree().index["KS"]] + np.outer(np.arange(15), [1.4, 0])
    frames = [trust.draw(maps.around(eye, 300), 5000, random) for eye in eyes]
    assert trust.judge_last(frames).moved
