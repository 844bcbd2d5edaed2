import numpy as np
from msgspec.structs import replace

from tagdrift.geo import ELSEWHERE, load_geography
from tagdrift.movement import Flow
from tagdrift.replay.outputs import open_replay
from tagdrift.web.places import Places
from tagdrift.web.read_model import ReadModel

TREE = load_geography("us").tree


def frame(counts):
    dense = np.zeros(TREE.leaf_count, np.int64)
    for region, count in counts.items():
        dense[TREE.index[region]] = count
    return dense


def top_names(counts):
    return [TREE.regions[TREE.index[id_]].name for id_ in Places(TREE).top(frame(counts))]


def test_an_alert_touches_exactly_the_regions_that_share_a_county_with_a_flow(report):
    card, random = ReadModel(*open_replay(report.parent), {}).cards()[0], np.random.default_rng(0)
    large = np.arange(len(TREE.regions))[-80:]
    answers = set()
    for end, asked in zip(
        random.choice(large, 500), random.choice(len(TREE.regions), 500), strict=True
    ):
        for one, other in [(end, asked), (asked, end)]:
            moved = replace(
                card, flows=[Flow(ELSEWHERE, TREE.regions[one], 0.5, 100.0)], regions={}
            )
            shared = np.intersect1d(TREE.leaves(one), TREE.leaves(other)).size > 0
            assert moved.touches(TREE, TREE.regions[other].id) == shared
            answers.add(shared)
    assert answers == {True, False}


def test_an_alert_touches_a_region_that_changed_much_though_no_flow_names_it(report):
    card = ReadModel(*open_replay(report.parent), {}).cards()[0]
    before = frame({"48201": 6, "48113": 6, "12086": 20, "40143": 68})
    after = frame({"12086": 22, "40143": 78})
    card = replace(card, flows=[], regions=Places(TREE).changed(before, after, set()))
    assert card.touches(TREE, "TX") and card.regions["TX"] == [12, 0]
    assert not card.touches(TREE, "FL") and not card.touches(TREE, "48201")


def test_top_places_are_as_small_as_holds_most_of_their_authors():
    scattered = {TREE.regions[leaf].id: 1 for leaf in TREE.leaves(TREE.index["AL"])[:40]}
    names = top_names({**scattered, "48201": 30, "48113": 20, "56021": 1})
    assert names == ["Alabama", "Houston, TX", "Dallas-Fort Worth, TX"]


def test_authors_known_only_to_a_state_name_the_state():
    assert top_names({"TX:somewhere": 30, "48201": 5}) == ["Texas"]
    assert top_names({}) == []
