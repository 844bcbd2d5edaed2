"""The properties that all six measures share."""

import math
import subprocess
import sys

import msgspec
import numpy as np
import pytest

from tagdrift.movement import Scores, measure
from tests.movement.measured_frames import (
    ALEUTIANS_WEST,
    ANCHORAGE,
    BOSTON,
    HONOLULU,
    LOS_ANGELES,
    NEW_YORK,
    PEOPLE,
    US,
    frame,
    near,
    random_pair,
)

# Each measure, turned so that 0 is unmoved and more is more movement.
MOVEMENT = {
    "centroid": lambda s: s.centroid_km,
    "hotelling": lambda s: -s.hotelling_log10_p,
    "emd": lambda s: s.emd_km,
    "emd_log": lambda s: s.emd_log,
    "cosine": lambda s: 1 - s.cosine,
    "ck": lambda s: s.ck,
}
each_measure = pytest.mark.parametrize("movement", MOVEMENT.values(), ids=MOVEMENT)

DEGENERATE = [
    frame({}),
    frame({BOSTON: 1}),
    frame({BOSTON: 2}),
    frame({LOS_ANGELES: 10**10}),
    frame({BOSTON: 40, LOS_ANGELES: 40}),
    frame({BOSTON: 10**10 + 1, NEW_YORK: 1, HONOLULU: 3 * 10**9}),
    frame({ALEUTIANS_WEST: 30}),
]


@each_measure
def test_the_same_shares_are_no_movement(movement):
    for seed in range(10):
        counts, _ = random_pair(seed)
        assert movement(measure(US, counts, counts)) == 0
        assert movement(measure(US, counts, 7 * counts)) == pytest.approx(0, abs=1e-9)


@each_measure
def test_different_frames_move_as_much_backwards_as_forwards(movement):
    for seed in range(10):
        before, after = random_pair(seed)
        forwards = movement(measure(US, before, after))
        assert forwards > 0
        assert movement(measure(US, after, before)) == pytest.approx(forwards, rel=1e-9)


@each_measure
def test_more_authors_moving_is_more_movement(movement):
    home, away = near(BOSTON), near(LOS_ANGELES)
    frames = [
        np.rint(500 * (home + share * (away - home))).astype(int) for share in (0, 0.1, 0.4, 1)
    ]
    _, small, middling, whole = (movement(measure(US, frames[0], after)) for after in frames)
    assert 0 < small < middling < whole


@each_measure
def test_a_move_outscores_sampling_noise(movement):
    rng = np.random.default_rng(0)
    before, same = rng.multinomial(1000, PEOPLE, 2)
    moved = rng.multinomial(1000, (PEOPLE + near(LOS_ANGELES)) / 2)
    assert movement(measure(US, before, moved)) > movement(measure(US, before, same))


@each_measure
@pytest.mark.parametrize("destination", [ANCHORAGE, HONOLULU])
def test_alaska_and_hawaii_are_on_the_map(movement, destination):
    before = frame({ANCHORAGE: 50, HONOLULU: 50, BOSTON: 50})
    after = before + frame({destination: 100})
    assert movement(measure(US, before, after)) > 0.05


def test_only_hotelling_depends_on_volume():
    before, after = random_pair(1)
    small, large = measure(US, before, after), measure(US, 3 * before, 10 * after)
    for name, movement in MOVEMENT.items():
        same = movement(large) == pytest.approx(movement(small), rel=1e-9)
        assert same == (name != "hotelling"), name


@pytest.mark.parametrize("unnormalised", [False, True])
@pytest.mark.filterwarnings("error")
def test_degenerate_frames_give_plain_finite_numbers(unnormalised):
    for before in DEGENERATE:
        for after in DEGENERATE:
            scores = measure(US, before, after, unnormalised=unnormalised)
            values = msgspec.structs.astuple(scores)
            assert all(type(value) is float and math.isfinite(value) for value in values)
            assert min(movement(scores) for movement in MOVEMENT.values()) >= 0
            assert 0 <= scores.hotelling_p <= 1
            assert 0 <= scores.bearing_deg < 360
            assert msgspec.json.decode(msgspec.json.encode(scores), type=Scores) == scores


def test_scores_do_not_depend_on_what_was_measured_before():
    pairs = [random_pair(seed) for seed in range(40)]
    originals = np.copy(pairs)
    forwards = [measure(US, *pair) for pair in pairs]
    assert [measure(US, *pair) for pair in reversed(pairs)] == forwards[::-1]
    assert np.array_equal(pairs, originals)


def test_another_process_on_another_processor_gives_the_same_scores():
    program = (
        "from tests.movement.measured_frames import US, random_pair\n"
        "from tagdrift.movement import measure\n"
        "print([measure(US, *random_pair(seed, 30 * 4**seed)) for seed in range(4)])"
    )
    older_processor = {
        "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
        "OPENBLAS_CORETYPE": "Nehalem",
        "OPENBLAS_NUM_THREADS": "2",
    }
    run = subprocess.run(
        [sys.executable, "-c", program], env=older_processor, capture_output=True, text=True
    )
    here = [measure(US, *random_pair(seed, 30 * 4**seed)) for seed in range(4)]
    assert run.stdout.strip() == str(here), run.stderr
