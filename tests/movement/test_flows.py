import msgspec
import numpy as np
import pytest

from benchmarks import trust
from tagdrift.geo import ELSEWHERE, tree
from tagdrift.movement import Thresholds, judge
from tests.movement.places import flows_of, spread_over


def routes(before, after):
    found = flows_of(spread_over(before), spread_over(after))
    return [(flow.from_.id, flow.to.id, round(flow.share, 2)) for flow in found]


def test_a_flow_has_its_share_and_its_distance():
    (flow,) = flows_of(
        spread_over({"boston-ma": 200}), spread_over({"boston-ma": 700, "los-angeles-ca": 300})
    )
    assert (flow.from_.id, flow.to.id) == ("boston-ma", "los-angeles-ca")
    assert flow.share == pytest.approx(0.3)
    assert flow.km == pytest.approx(4170, abs=50)
    assert list(msgspec.to_builtins(flow)) == ["from", "to", "share", "km"]


def test_each_region_is_named_at_the_level_that_changed():
    assert routes({"IA": 500}, {"denver-co": 500}) == [("IA", "denver-co", 1)]
    assert routes({"17031": 500}, {"17043": 500}) == [("17031", "17043", 1)]


def test_each_source_goes_to_its_nearer_destination_and_the_largest_is_first():
    assert routes({"OR": 400, "ME": 600}, {"NV": 400, "VT": 600}) == [
        ("ME", "VT", 0.6),
        ("OR", "NV", 0.4),
    ]


def test_shares_that_only_made_room_are_elsewhere():
    assert routes({"US": 100_000}, {"US": 70_000, "boise-id": 30_000}) == [
        ("elsewhere", "boise-id", 0.3)
    ]


@pytest.mark.parametrize("after", [{}, {"TX": 300}, {"TX": 1}])
def test_nothing_flows_when_nothing_changed(after):
    assert routes({"TX": 300}, after) == []


def test_a_significant_change_too_small_to_alert_still_has_flows():
    assert routes({"IA": 30_000}, {"IA": 28_500, "WI": 1500}) == [("IA", "WI", 0.05)]


def test_every_alert_has_flows_from_losers_to_gainers_in_disjoint_regions():
    random, alerts = np.random.default_rng(1), 0
    homes = [usual for usual, _ in trust.homes(30, random)]
    for _ in range(300):
        first, second = random.choice(homes, 2)
        second = first + (second - first) * random.choice([0, 0.15, 1])
        before, after = (
            trust.draw(m, random.choice([12, 60, 900]), random) for m in (first, second)
        )
        verdict = judge(trust.US, before, after, Thresholds(alpha=0.3, min_shift=0.02))
        found = flows_of(before, after, verdict)
        alerts += verdict.moved
        assert found or not verdict.moved
        assert [f.share for f in found] == sorted((f.share for f in found), reverse=True)
        assert sum(flow.share for flow in found) <= 1.0001
        change = tree().totals(after / after.sum() - before / before.sum())
        covered = np.zeros(tree().leaf_count)
        for regions, sign in (({f.from_ for f in found}, -1), ({f.to for f in found}, 1)):
            for node in (tree().index[region.id] for region in regions - {ELSEWHERE}):
                assert change[node] * sign > 0
                covered[tree().leaves(node)] += 1
        assert covered.max() <= 1
    assert alerts > 100


@pytest.mark.parametrize(("history", "wobble"), [(0, 0), (14, 0), (14, 0.2)])
def test_a_fifth_of_300_authors_moving_to_a_metro_area_leads_the_flows(history, wobble):
    assert trust.metro_recall(120, history=history, wobble=wobble) >= 0.95
