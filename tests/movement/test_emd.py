import subprocess
import sys

import numpy as np
import pytest
from scipy import optimize, sparse

from benchmarks import direct_forms as direct
from tagdrift.geo import tree
from tagdrift.movement import simplex, transport
from tagdrift.movement.emd import emd, plan
from tests.movement.measured_frames import BOSTON, LOS_ANGELES, NEW_YORK, US, frame, km, random_pair


def linear_program(f, g, cost_of):
    """The paper's definition, word for word, on HiGHS: no POT, and nothing cancelled first."""
    sources, targets = np.flatnonzero(f), np.flatnonzero(g)
    sent = sparse.kron(sparse.eye(len(sources)), np.ones((1, len(targets))))
    received = sparse.kron(np.ones((1, len(sources))), sparse.eye(len(targets)))
    cost = cost_of(tree().distances_km(sources, targets)).ravel()
    limits = sparse.vstack([sent, received]), np.concatenate([f[sources], g[targets]])
    return optimize.linprog(cost, *limits, np.ones((1, len(cost))), [min(f.sum(), g.sum())]).fun


@pytest.fixture(params=["all arcs", "few arcs"])
def either_solver(request, monkeypatch):
    monkeypatch.setattr(transport, "DENSE_ARCS", np.inf if request.param == "all arcs" else 0)


@pytest.mark.parametrize("unnormalised", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_emd_equals_an_independent_linear_program(seed, unnormalised, either_solver):
    before, after = random_pair(seed, authors=3 + 5 * seed)
    after += before // 2
    f, g = (before, after) if unnormalised else (before / before.sum(), after / after.sum())
    expected = linear_program(f, g, np.abs), linear_program(f, g, np.log1p)
    assert emd(US.tree, before, after, unnormalised=unnormalised) == pytest.approx(
        expected, rel=1e-9
    )


@pytest.mark.parametrize(("seed", "authors"), [(0, 300), (1, 300), (2, 1000), (3, 1000), (4, 3000)])
def test_large_frames_equal_pot_on_the_occupied_counties(seed, authors):
    pair = random_pair(seed, authors)
    assert emd(US.tree, *pair) == pytest.approx(direct.emd(*pair), rel=1e-10)


def test_a_useless_guess_at_the_arcs_changes_nothing(monkeypatch):
    pair = random_pair(0, 400)
    expected = emd(US.tree, *pair)
    monkeypatch.setattr(transport, "_likely_arcs", lambda *problem: np.empty(0, np.intp))
    assert emd(US.tree, *pair) == expected


def test_counts_too_large_to_cancel_exactly_are_still_solved(either_solver):
    before, after = random_pair(0)
    huge = before * 1_000_000_007, after * 998_244_353
    assert emd(US.tree, *huge) == pytest.approx(emd(US.tree, before, after), rel=1e-9)


def test_the_papers_form_grows_with_volume_and_misses_a_spread():
    home, spread = frame({BOSTON: 30}), frame({BOSTON: 30, LOS_ANGELES: 30})
    assert emd(US.tree, home, spread)[0] == pytest.approx(km(BOSTON, LOS_ANGELES) / 2)
    assert emd(US.tree, home, spread, unnormalised=True) == (0, 0)
    moved = emd(US.tree, home, frame({NEW_YORK: 45}), unnormalised=True)
    assert moved[0] == pytest.approx(30 * km(BOSTON, NEW_YORK))


@pytest.mark.parametrize("seed", range(5))
def test_the_plan_turns_one_frame_into_the_other_at_the_cost_of_emd(seed, either_solver):
    before, after = random_pair(seed)
    sources, targets, shares = plan(US, before, after)
    net = np.bincount(targets, shares, len(before)) - np.bincount(sources, shares, len(before))
    assert shares.min() > 0
    np.testing.assert_allclose(net, after / after.sum() - before / before.sum(), atol=1e-15)
    cost = tree().distances_km(sources, targets).diagonal() @ shares
    assert cost == pytest.approx(emd(US.tree, before, after)[0], rel=1e-12)


@pytest.mark.parametrize("after", [frame({BOSTON: 60}), frame({})])
def test_the_plan_is_empty_when_nothing_moves(after):
    assert [len(column) for column in plan(US, frame({BOSTON: 30}), after)] == [0, 0, 0]


@pytest.mark.filterwarnings("ignore:numItermax")
def test_a_solver_that_gives_up_is_an_error_and_not_a_score(monkeypatch, either_solver):
    monkeypatch.setattr(simplex, "_MAX_PIVOTS", 2)
    with pytest.raises(ArithmeticError, match="numItermax reached"):
        emd(US.tree, *random_pair(0))


def test_a_problem_too_large_for_memory_is_pooled_and_stays_close(monkeypatch):
    pair = random_pair(3, 3000)
    exact = emd(US.tree, *pair)[0]
    monkeypatch.setattr("tagdrift.movement.emd.MAX_ARCS", 20_000)
    sources, targets, _ = plan(US, *pair)
    assert len(set(sources)) * len(set(targets)) <= 20_000
    assert emd(US.tree, *pair)[0] == pytest.approx(exact, rel=0.05)


def test_no_slow_library_is_imported_before_it_is_needed():
    program = """
import sys
from tagdrift.geo import load_geography
from tagdrift.movement.scores import measure
load_geography("us")
assert not {"av", "ot", "shapely", "scipy.spatial"} & set(sys.modules)
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
