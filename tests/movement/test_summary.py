import msgspec
import numpy as np
import pytest

from benchmarks import direct_forms as direct
from tagdrift.errors import TagdriftError
from tagdrift.geo import tree
from tagdrift.movement import STRATEGIES, Summary, summarise
from tests.movement.measured_frames import BOSTON, HOUSTON, PEOPLE, US, frame, random_pair

each_strategy = pytest.mark.parametrize("strategy", STRATEGIES)


def rebuilt(entries):
    """What a reader of one list would estimate for each county."""
    estimate = np.zeros(len(PEOPLE))
    for node, value in sorted(((tree().index[id], value) for id, value in entries), reverse=True):
        counties = tree().leaves(node)
        estimate[counties] = value * PEOPLE[counties] / PEOPLE[counties].sum()
    return estimate


@each_strategy
@pytest.mark.parametrize(("seed", "size"), [(0, 1), (1, 5), (2, 8), (3, 32), (4, 64)])
def test_loss_and_coverage_are_those_of_the_regions_listed(strategy, seed, size):
    before, after = random_pair(seed, 300)
    summary = summarise(US, before, after, PEOPLE, size, strategy)
    base = rebuilt((region.id, region.count) for region in summary.base)
    delta = rebuilt((region.id, region.change) for region in summary.delta)
    assert summary.loss == pytest.approx(
        abs(before - base).sum() + abs(after - before - delta).sum()
    )
    listed = summary.base[1:] + summary.delta[1:]
    assert 0 < len(listed) <= size
    inside = list({county for r in listed for county in tree().leaves(tree().index[r.id])})
    assert summary.coverage == pytest.approx(
        (before + after)[inside].sum() / (before + after).sum()
    )


@pytest.mark.parametrize(("seed", "size"), [(0, 3), (1, 8), (2, 32), (3, 64)])
def test_sum_k_equals_the_papers_recurrence_on_the_full_tree(seed, size):
    pair = random_pair(seed, 10 ** (seed + 1))
    expected = direct.summary_loss(*pair, PEOPLE, size)
    assert summarise(US, *pair, PEOPLE, size).loss == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_no_strategy_beats_sum_k_and_more_regions_never_hurt(seed):
    pair = random_pair(seed, 300)
    losses = np.array(
        [[summarise(US, *pair, PEOPLE, k, s).loss for k in (4, 8, 16)] for s in STRATEGIES]
    )
    assert (losses[0] <= losses + 1e-6).all()
    assert (np.diff(losses) <= 0).all()


@pytest.mark.parametrize("level", ["county", "state"])
def test_a_baseline_takes_the_best_regions_of_its_level(level):
    before, after = random_pair(0, 300)
    summary = summarise(US, before, after, PEOPLE, 1, f"best-{level}")
    assert [region.level for region in summary.base[1:] + summary.delta[1:]] == [level]
    by_country, gains = 0, []
    for counts in before, after - before:
        error = abs(counts - counts.sum() * PEOPLE)
        by_country += error.sum()
        for node, region in enumerate(tree().regions):
            if region.level == level:
                own, people = counts[inside := tree().leaves(node)], PEOPLE[inside]
                gains.append(
                    error[inside].sum() - abs(own - own.sum() * people / people.sum()).sum()
                )
    assert summary.loss == pytest.approx(by_country - max(gains))


def test_eq_split_gives_each_list_half():
    summary = summarise(US, *random_pair(0, 300), PEOPLE, 8, "eq-split")
    assert len(summary.base) == len(summary.delta) == 1 + 4


def test_delta_is_after_minus_before_and_the_country_is_free():
    before, after = frame({BOSTON: 50}), frame({BOSTON: 10, HOUSTON: 45})
    summary = summarise(US, before, after, PEOPLE, 3)
    assert [(r.id, r.count) for r in summary.base] == [("US", 50), (BOSTON, 50)]
    changes = [("US", 5), (HOUSTON, 45), (BOSTON, -40)]
    assert [(r.id, r.change) for r in summary.delta] == changes
    assert summary.coverage == 1


def test_a_state_stands_for_its_counties_when_they_follow_the_weights():
    texas = tree().leaves(tree().index["TX"])
    after = np.zeros(len(PEOPLE), np.int64)
    after[texas] = tree().population[texas]
    summary = summarise(US, frame({}), after, PEOPLE, 1)
    assert [region.id for region in summary.delta] == ["US", "TX"]


@each_strategy
def test_no_region_is_listed_that_explains_nothing(strategy):
    everyone = tree().population[: len(PEOPLE)]
    for before, after in (everyone, 2 * everyone), (frame({}), frame({})):
        summary = summarise(US, before, after, PEOPLE, 8, strategy)
        assert (len(summary.base), len(summary.delta), summary.coverage) == (1, 1, 0)


@each_strategy
@pytest.mark.filterwarnings("error")
def test_counties_of_no_weight_give_a_finite_summary(strategy):
    summary = summarise(US, *random_pair(0), frame({BOSTON: 1}).astype(float), 8, strategy)
    assert msgspec.json.decode(msgspec.json.encode(summary), type=Summary) == summary


@pytest.mark.parametrize(
    ("size", "strategy", "name"), [(8, "best", "strategy"), (-1, "sum-k", "size")]
)
def test_a_bad_argument_is_refused_by_name(size, strategy, name):
    with pytest.raises(TagdriftError, match=name):
        summarise(US, *random_pair(0), PEOPLE, size, strategy)
