"""Authors who name only a state or a country."""

import numpy as np
import pytest

from tagdrift.geo import load_geography
from tagdrift.movement import STRATEGIES, measure, summarise
from tagdrift.movement.precision import equally_precise, spread
from tests.movement.measured_frames import BOSTON, HOUSTON, PEOPLE, US, frame, km

TEXAS, OHIO, DALLAS, LOVING = "TX:somewhere", "OH:somewhere", "48113", "48301"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({HOUSTON: 90, BOSTON: 30}, {TEXAS: 90, BOSTON: 30}),
        ({HOUSTON: 60, DALLAS: 30, TEXAS: 9}, {HOUSTON: 40, DALLAS: 20, TEXAS: 140}),
    ],
)
def test_a_change_of_precision_is_no_movement(before, after):
    before, after = frame(before), frame(after)
    assert measure(US, before, after) == measure(US, before, before)


def test_nor_is_it_when_one_coarse_region_lies_in_another():
    world = load_geography("world")
    tree = world.tree
    milan = world.leaves_at(np.array([9.19]), np.array([45.46]))[0]
    leaves = [milan, *tree.leaf_for[tree.lineages[1:3, milan]]]
    before, after = np.zeros((2, tree.leaf_count), np.int64)
    before[leaves], after[leaves] = (70, 10, 20), (15, 80, 5)
    assert measure(world, before, after) == measure(world, before, before)
    assert len(summarise(world, before, after, np.ones(len(before)), 8).delta) == 1


def test_coarse_authors_who_change_state_have_moved():
    scores = measure(US, frame({TEXAS: 50}), frame({OHIO: 50}))
    assert (scores.centroid_km, scores.emd_km) == pytest.approx([km("TX", "OH")] * 2, rel=1e-4)
    assert scores.cosine == 0


def test_one_exact_author_does_not_draw_the_coarse_ones_to_a_county():
    scores = measure(US, frame({TEXAS: 99, LOVING: 1}), frame({TEXAS: 99, HOUSTON: 1}))
    assert scores.emd_km == pytest.approx(km(LOVING, HOUSTON) / 100)


def test_one_coarse_author_does_not_blur_a_surge():
    _, after = equally_precise(US.tree, frame({TEXAS: 1, BOSTON: 99}), frame({HOUSTON: 100}))
    assert after[US.tree.index[HOUSTON]] == pytest.approx(99)


@pytest.mark.parametrize("name", ["us", "world", "GB"])
def test_no_author_is_lost_or_leaves_a_widest_coarse_region(name):
    tree, rng = load_geography(name).tree, np.random.default_rng(0)
    widest = np.unique(tree.area_of) if name != "GB" else np.flatnonzero(tree.role == "wide")
    for _ in range(10):
        frames = rng.multinomial(500, rng.dirichlet(np.full(tree.leaf_count, 0.1)), 2)
        exact = spread(tree, equally_precise(tree, *frames))
        assert exact.min() == exact[:, tree.exact_count :].max() == 0
        np.testing.assert_allclose(tree.totals(exact)[:, widest], tree.totals(frames)[:, widest])


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("weights", [PEOPLE, PEOPLE + frame({HOUSTON: 1000, BOSTON: 1000})])
@pytest.mark.parametrize("state", ["TX", "DC"])
def test_a_summary_names_the_state_and_no_county_of_it(strategy, weights, state):
    before = frame({BOSTON: 40})
    summary = summarise(
        US, before, before + frame({f"{state}:somewhere": 60}), weights, 8, strategy
    )
    listed = [(region.id, region.change) for region in summary.delta if region.state == state]
    assert listed == [(state, 60)]
