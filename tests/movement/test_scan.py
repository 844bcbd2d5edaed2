import numpy as np
import pytest
from scipy import sparse
from scipy.stats import hypergeom

from benchmarks import trust
from benchmarks.trust import US, maps
from tagdrift.geo import tree
from tagdrift.movement.scan import scan, scan_pair, split_log_p
from tests.movement.places import spread_over


def test_the_tail_is_a_close_upper_bound_on_the_exact_hypergeometric():
    random, in_the_tail = np.random.default_rng(1), 0
    for _ in range(60):
        size_before, size_after = np.rint(10 ** random.uniform(1, 5, 2)).astype(int)
        share = random.uniform(0.01, 0.6, 20)
        early = random.binomial(size_before, share)
        late = random.binomial(size_after, share * random.uniform(0.3, 1.6, 20))
        exact = hypergeom(size_before + size_after, size_after, early + late)
        two_sided = np.minimum(2 * np.minimum(exact.cdf(late), exact.sf(late - 1)), 1)
        ours = np.exp(split_log_p(early * 1.0, late * 1.0, size_before, size_after))
        assert np.all(ours + 1e-200 >= two_sided * 0.998)
        tail = (two_sided < 1e-4) & (two_sided > 1e-200)
        assert np.all(ours[tail] <= two_sided[tail] * 1.07)
        in_the_tail += tail.sum()
    assert in_the_tail > 100


def test_a_zones_total_is_the_sum_of_its_counties():
    frame = np.random.default_rng(1).integers(0, 50, tree().leaf_count)
    totals = US.zones.totals(frame)
    assert [frame[US.zones.leaves(zone)].sum() for zone in range(len(totals))] == totals.tolist()


def test_swapping_the_days_only_changes_the_sign():
    random = np.random.default_rng(1)
    before, after = (trust.draw(usual, 200, random) for usual, _ in trust.homes(2, random))
    forward, backward = scan_pair(US, before, after), scan_pair(US, after, before)
    assert forward.zone.tolist() == backward.zone.tolist()
    assert forward.p_value == pytest.approx(backward.p_value)
    assert forward.change == pytest.approx(-backward.change)


def test_p_values_are_no_smaller_than_chance_allows():
    random = np.random.default_rng(1)
    least = [
        scan_pair(US, *(trust.draw(usual, 500, random) for _ in "ab")).p_value.min(initial=1)
        for usual, _ in trust.homes(900, random)
    ]
    assert 0.01 < np.mean(np.less(least, 0.1)) <= 0.1


def test_windows_find_wide_destinations_that_regions_miss():
    with_windows, without = trust.wide_recall(150, 300)
    assert with_windows > 0.9
    assert with_windows > without + 0.04


def test_a_window_within_one_state_is_left_to_its_regions():
    kansas = tree().leaves(tree().index["KS"])
    west = kansas[tree().lonlat[kansas, 0] < -99]
    north = tree().lonlat[west, 1] > 38.5
    before, after = spread_over({}), spread_over({})
    before[west[north]] = after[west[~north]] = 2
    assert scan_pair(US, before, after).p_value.min(initial=1) > 0.05


def test_a_window_across_a_state_line_is_tested():
    four_states = maps.around(np.array([-94.6, 36.8]), 80)
    arrivals = trust.draw(four_states, 120, np.random.default_rng(1))
    usual = spread_over({"MO": 75, "AR": 75, "OK": 75, "KS": 75})
    found = scan_pair(US, usual, usual + arrivals)
    assert found.zone[found.own_log_p.argmin()] >= US.zones.region_count


@pytest.mark.parametrize("seed", range(2))
def test_a_batch_gives_what_its_pairs_give_one_at_a_time(seed):
    random = np.random.default_rng(seed)
    homes = [usual for usual, _ in trust.homes(30, random)]
    pairs = []
    for first, second in random.choice(homes, (200, 2)):
        second = maps.mix(first, second, random.choice([0, 0.2, 1]))
        sizes = random.choice([0, 1, 30, 300, 30_000], 2)
        pairs.append(
            [trust.draw(*frame, random) for frame in zip((first, second), sizes, strict=True)]
        )
    batch = scan(US, *map(sparse.csr_array, np.swapaxes(pairs, 0, 1)))
    for number, pair in enumerate(pairs):
        own, alone = batch.take(batch.pair == number), scan_pair(US, *pair)
        assert np.array_equal(own[1:], alone[1:])
    assert len(set(batch.pair[batch.p_value < 0.001].tolist())) > 20


def test_an_empty_batch_has_no_zones():
    nothing = sparse.csr_array((0, tree().leaf_count))
    assert len(scan(US, nothing, nothing).zone) == 0


def test_leaving_out_windows_that_no_region_hints_at_loses_few_wide_moves():
    random, pairs = np.random.default_rng(1), []
    for usual, city in trust.homes(300, random):
        patch = maps.around(tree().lonlat[trust.far_city(city, random)], random.uniform(50, 400))
        size = random.choice([100, 400, 5000])
        pairs.append([trust.draw(m, size, random) for m in (usual, maps.mix(usual, patch, 0.17))])
    frames = list(map(sparse.csr_array, np.swapaxes(pairs, 0, 1)))
    in_full, hinted = (
        set(found.pair[trust.DEFAULTS.passed(found)].tolist())
        for found in (scan(US, *frames, least) for least in (0, trust.DEFAULTS.min_shift))
    )
    assert len(in_full) > 150 and hinted <= in_full
    assert len(hinted) >= 0.98 * len(in_full)
