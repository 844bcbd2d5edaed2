"""What every geography promises."""

import json
import pickle

import numpy as np
import pytest
import shapely

from tagdrift.errors import TagdriftError
from tagdrift.geo import load_geography
from tagdrift.movement import STRATEGIES, measure, summarise
from tests.geo.geojson_files import wards, write

FILES = {"flat": wards(), "boroughs": wards(boroughs=True), "one borough": wards(2, boroughs=True)}


@pytest.fixture(scope="module", params=["us", "world", "IN", "GB", "FJ", "VA", *FILES])
def geography(request, tmp_path_factory):
    if request.param not in FILES:
        return load_geography(request.param)
    return load_geography(write(tmp_path_factory.mktemp("geo") / "map.json", FILES[request.param]))


def test_leaves_come_first_and_children_before_parents(geography):
    tree = geography.tree
    assert set(tree.role[: tree.exact_count]) == {"leaf"}
    assert set(tree.role[tree.exact_count : tree.leaf_count]) <= {"coarse"}
    assert (tree.parent[:-1] > np.arange(len(tree.regions) - 1)).all()
    assert (tree.role[-1], tree.parent[-1], tree.leaf_for[-1]) == ("root", -1, -1)
    assert len(tree.index) == len(tree.regions)
    assert tree.leaf_for[tree.reported].tolist() == list(range(tree.leaf_count))
    assert tree.totals(tree.population[: tree.leaf_count]).tolist() == tree.population.tolist()


def test_a_zone_holds_the_same_leaves_however_it_is_asked(geography):
    zones, tree = geography.zones, geography.tree
    frame = np.random.default_rng(0).integers(0, 50, tree.leaf_count)
    totals = [frame[zones.leaves(zone)].sum() for zone in range(zones.count)]
    assert zones.totals(frame).tolist() == (frame @ zones.membership).tolist() == totals
    assert not zones.membership[tree.exact_count :, zones.region_count :].nnz


def test_every_leaf_is_drawn_with_its_rings_wound_for_d3(geography):
    tree, topology = geography.tree, json.loads(geography.topology())
    drawn = topology["objects"]["leaves"]["geometries"]
    assert [leaf["id"] for leaf in drawn] == [r.id for r in tree.regions[: tree.exact_count]]
    arcs = [np.cumsum(arc, 0) for arc in topology["arcs"]]
    for leaf in drawn:
        assert leaf["arcs"]
        for polygon in [leaf["arcs"]] if leaf["type"] == "Polygon" else leaf["arcs"]:
            for is_hole, ring in enumerate(polygon):
                x, y = np.concatenate([arcs[a] if a >= 0 else arcs[~a][::-1] for a in ring]).T
                assert (x[0], y[0]) == (x[-1], y[-1])
                assert np.sign(np.diff(x) @ (y[1:] + y[:-1])) == (-1 if is_hole else 1)


def test_a_regions_outline_is_valid_and_holds_its_leaves(geography):
    tree = geography.tree
    leaf = int(tree.population[: tree.exact_count].argmax())
    region = geography.outline(int(tree.parent[leaf]))
    assert shapely.is_valid(region)
    assert region.contains(geography.outline(leaf).representative_point())


def test_random_frames_are_measured_and_summarised(geography):
    tree, rng = geography.tree, np.random.default_rng(0)
    for _ in range(3):
        before, after = rng.multinomial(200, rng.dirichlet(np.full(tree.leaf_count, 0.2)), 2)
        there, back = measure(geography, before, after), measure(geography, after, before)
        assert there.emd_km == pytest.approx(back.emd_km)
        assert there.hotelling_t2 == pytest.approx(back.hotelling_t2)
        assert (there.emd_km > 0) == (tree.exact_count > 1)
        for strategy in STRATEGIES:
            weights = tree.population[: tree.leaf_count] / tree.population[-1]
            summary = summarise(geography, before, after, weights, 8, strategy)
            assert summary.base[0].count == 200
            assert "somewhere" not in {region.level for region in summary.base + summary.delta}


def test_a_geography_can_be_sent_to_another_process(geography):
    assert pickle.loads(pickle.dumps(geography)).fingerprint == geography.fingerprint


@pytest.mark.parametrize(
    ("name", "message"),
    [("UK", "use GB"), ("India", "use IN"), ("ZZ", "is not us, world"), (".", "directory")],
)
def test_an_unknown_geography_is_refused_with_advice(name, message):
    with pytest.raises(TagdriftError, match=message):
        load_geography(name)
