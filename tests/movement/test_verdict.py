import math

import numpy as np
import pytest

from benchmarks import trust
from benchmarks.trust import DEFAULTS, US
from tagdrift.movement import judge
from tests.movement.places import spread_over


def reason(before, after, checks=(), **settings):
    return judge(
        US, spread_over(before), spread_over(after), DEFAULTS._replace(**settings), None, checks
    ).reason


def test_a_move_needs_both_significance_and_size():
    assert reason({"TX": 300}, {"TX": 240, "OH": 60}) == "moved"
    assert reason({"TX": 30}, {"TX": 24, "OH": 6}) == "not_significant"
    assert reason({"TX": 30_000}, {"TX": 28_500, "OH": 1500}) == "small_shift"
    assert reason({"TX": 30_000}, {"TX": 28_500, "OH": 1500}, min_shift=0.04) == "moved"


def test_a_shift_of_exactly_the_minimum_alerts():
    assert reason({"DC": 7000, "DE": 3000}, {"DC": 6000, "DE": 4000}) == "moved"


def test_growth_alone_is_not_movement():
    assert reason({"TX": 200, "OH": 100}, {"TX": 20_000, "OH": 10_000}) == "not_significant"


@pytest.mark.parametrize("before", [{}, {"DC": 1}, {"DC": 500}])
@pytest.mark.parametrize("after", [{}, {"DC": 1}, {"DC": 40}])
def test_empty_tiny_and_one_county_frames_do_not_move(before, after):
    verdict = judge(US, spread_over(before), spread_over(after), DEFAULTS)
    assert (verdict.moved, verdict.p_value, verdict.shift) == (False, 1, 0)


def test_an_overwhelming_move_keeps_a_p_value_with_a_logarithm():
    verdict = judge(US, spread_over({"ME": 10**8}), spread_over({"HI": 10**8}), DEFAULTS)
    assert verdict.shift == 1
    assert -1000 < math.log(verdict.p_value) < -100


def test_checks_run_only_for_a_pair_that_would_alert():
    reads = []

    def history(frames, found):
        reads.append(1)
        return np.ones(len(found.zone), bool)

    assert reason({"TX": 300}, {"TX": 300}, [("usual_wobble", history)]) == "not_significant"
    assert not reads
    assert reason({"TX": 300}, {"OH": 300}, [("usual_wobble", history)]) == "moved"
    assert len(reads) == 1


@pytest.mark.parametrize("sizes", [(30, 30), (300, 300), (100_000, 100_000), (100, 1000)])
def test_unmoving_pairs_alert_at_most_once_in_a_thousand(sizes):
    assert trust.false_alerts(sizes, 2000) <= 0.001


def test_the_first_check_that_explains_every_zone_gives_the_reason():
    checks = [
        ("no_rise", lambda _, found: found.change > 0),
        ("clock", lambda _, found: found.change < 0),
    ]
    assert reason({"TX": 300}, {"OH": 300}, checks[:1]) == "moved"
    assert reason({"TX": 300}, {"OH": 300}, checks) == "clock"
