import copy
import json
import random
import re

import numpy as np
import pytest
import shapely

from tagdrift.errors import TagdriftError
from tagdrift.geo import Geography, load_geography
from tagdrift.geo.custom import Custom
from tagdrift.movement import measure, summarise
from tagdrift.movement.heat_map import heat_map
from tests.geo.geojson_files import feature, square, wards, write


@pytest.fixture
def load(tmp_path):
    return lambda *features: load_geography(write(tmp_path / "map.geojson", list(features)))


def ids_at(geography, *points):
    leaves = geography.leaves_at(*np.array(points, float).T)
    return [geography.tree.regions[leaf].id if leaf >= 0 else None for leaf in leaves]


def lineage(geography, id):
    nodes = geography.tree.lineages[:, geography.tree.index[id]]
    return [(geography.tree.regions[n].name, geography.tree.role[n]) for n in nodes[nodes >= 0]]


def test_a_point_is_in_its_feature_and_one_on_a_border_in_the_first(load):
    city = load(feature("a", square(0, 0)), feature("b", square(1, 0)))
    points = (0.5, 0.5), (1.5, 0.5), (1, 0.5), (2.001, 0.5), (np.nan, 0.5), (np.inf, 0)
    assert ids_at(city, *points) == ["a", "b", "a", None, None, None]
    assert city.repairs == ()


def test_a_parent_is_an_id_a_name_or_a_new_region(load):
    city = load(
        feature(1, square(0, 0), name="Camden", parent="Camden"),
        feature(2, square(1, 0), name="Soho", parent=7.0),
        feature(3, square(2, 0), name="Mayfair", parent="Westminster"),
        feature(7, name="Westminster", parent="London"),
    )
    above = [("Westminster", "area"), ("London", "wide"), ("the whole map", "root")]
    assert lineage(city, "2")[1:] == lineage(city, "3")[1:] == above
    assert lineage(city, "1")[:2] == [("Camden", "leaf"), ("Camden", "area")]
    assert city.tree.role[city.tree.leaf_for[city.tree.index["7"]]] == "coarse"


def test_what_a_parent_holds_outside_its_children_is_not_lost(load):
    city = load(feature("town", square(0, 0, 2)), feature("centre", square(0, 0), parent="town"))
    assert ids_at(city, (0.5, 0.5), (1.5, 1.5)) == ["centre", "town:rest"]


def test_a_large_flat_file_gets_groups_of_neighbours(load):
    city = load(*wards(40))
    tree = city.tree
    areas = np.unique(tree.area_of)
    assert len(areas) == 64
    assert np.bincount(tree.parent[:-1]).max() <= 16
    assert all(tree.distances_km([area], tree.leaves(area)).max() < 8 for area in areas)
    assert tree.regions[areas[0]].name.startswith("the 25 regions around Ward ")
    assert re.fullmatch(r"the Ward \d+-\d+ area", city.phrase(tree.regions[areas[0]]))


def test_a_move_of_five_km_is_measured_summarised_and_drawn(load):
    city = load(*wards(30, degrees=0.009))
    before, after = np.zeros((2, city.tree.leaf_count), np.int64)
    before[city.tree.index["W9-9"]] = after[city.tree.index["W9-14"]] = 40
    scores = measure(city, before, after)
    assert (scores.emd_km, scores.centroid_km) == pytest.approx((5, 5), abs=0.01)
    assert scores.hotelling_p < 1e-20
    rows = [heat_map(city, frame).min(axis=1).argmin() for frame in (before, after)]
    assert rows[0] - rows[1] == pytest.approx(57 * 5 / 29, abs=1)  # 57 pixels span 29 km
    assert city.scale_km < 1
    delta = summarise(city, before, after, np.ones(len(before)), 4).delta
    assert {(region.id, region.change) for region in delta[1:]} == {("W9-9", -40), ("W9-14", 40)}
    drawn = city.outline(city.tree.index["W9-9"])
    assert drawn.bounds == pytest.approx((-0.169, 51.481, -0.16, 51.49))


def test_an_overlap_goes_to_the_smaller_feature_and_is_named(load):
    city = load(feature("county", square(0, 0, 3)), feature("town", square(1, 1)))
    assert ids_at(city, (1.5, 1.5), (0.5, 0.5)) == ["town", "county"]
    assert city.repairs == ('Gave each overlap to the smaller feature: "town" over "county".',)
    assert Geography.from_bytes(city.to_bytes()).repairs == city.repairs
    assert city.outline(0).area == pytest.approx(8)


def test_open_crossed_and_raised_rings_are_mended(load):
    bow_tie = [[0, 0], [2, 2], [2, 0], [0, 2], [0, 0]]
    raised = [[*at, 12.5] for at in square(5, 0)]
    city = load(feature("bow", bow_tie), feature("open", square(3, 0)[:-1]), feature("3d", raised))
    points = (0.2, 1), (1.8, 1), (3.5, 0.5), (5.5, 0.5)
    assert ids_at(city, *points) == ["bow", "bow", "open", "3d"]
    assert city.repairs == ('Mended rings that cross in "bow".',)


@pytest.mark.parametrize("east", [-179, 181])
def test_a_feature_may_cross_the_180th_meridian(load, east):
    ring = [[179, -17], [east, -17], [east, -16], [179, -16], [179, -17]]
    island = load(feature("a", ring, square(-179.6, -16.9, 0.2)), feature("b", square(178, -17)))
    points = (179.5, -16.5), (-179.5, -16.5), (0, -16.5), (-179.5, -16.8)
    assert ids_at(island, *points) == ["a", "a", None, None]
    assert island.tree.distances_km([0], [1]).item() == pytest.approx(160, abs=3)


A = feature("a", square(0, 0))
POINT = {"properties": {"id": "p"}, "geometry": {"type": "Point", "coordinates": [0, 0]}}


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ([], "it has no features"),
        ([A, feature("b", square(1, 0)), A], 'features 1 and 3 both have the id "a"'),
        ([feature("m", square(530_000, 180_000, 500))], r'"m": \(530000, 180000\) .* EPSG:4326'),
        ([A, feature("b", square(0, 0))], 'feature "b" lies wholly under "a"'),
        ([A, POINT], 'feature "p" is a "Point"'),
        ([A, feature("b")], 'feature "b" has no polygon'),
        ([feature("thin", [[0, 0], [1, 1], [2, 2], [0, 0]])], 'feature "thin" has no area'),
        ([feature(None, square(0, 0), WD21CD="E05")], 'feature 1 needs .* "WD21CD"'),
        ([feature("a", parent="b"), feature("b", parent="a")], '"a" go in a circle'),
        ([feature("a", square(0, 0), population=-1)], '"a": its population'),
        ([feature("a" * 201, square(0, 0))], "feature 1: its id is longer than 200"),
        ([feature("a", [[0, 0], [1, "x"], [1, 1]])], '"a": its geometry is malformed'),
        ([feature(n, square(n / 1e3, 0)) for n in range(300)], "overlap over 200 others"),
    ],
)
def test_a_file_that_is_no_map_is_refused_with_the_reason(load, features, message):
    with pytest.raises(TagdriftError, match=f"geography: .*map.geojson: .*{message}"):
        load(*features)


@pytest.mark.parametrize("content", [b"", b"[]", b"PK\x03\x04\xff", b'{"a":' + b"[" * 99_999])
def test_what_is_not_geojson_is_refused(content):
    with pytest.raises(TagdriftError, match="not a GeoJSON FeatureCollection"):
        Custom.from_geojson("map", content)


def test_a_damaged_file_gives_a_working_geography_or_a_message():
    rng, loaded = random.Random(0), 0
    odd = [None, [], {}, "", "W0-1", "Borough 0-0", 0, 179.9, -180, 90, 1e300, True, [[]], [0, 0]]
    for _ in range(300):
        features = wards(2, boroughs=True)
        for _ in range(rng.randint(1, 3)):
            holder, key = features, rng.randrange(4)
            while isinstance(inner := holder[key], list | dict) and inner and rng.random() < 0.9:
                keys = list(inner) if isinstance(inner, dict) else range(len(inner))
                holder, key = inner, rng.choice(keys)
            holder[key] = copy.deepcopy(rng.choice(odd))
        try:
            city = Custom.from_geojson("map", json.dumps({"features": features}).encode())
        except TagdriftError:
            continue
        loaded += 1
        assert city.zones.count >= len(city.tree.regions) == len(city.tree.index)
        assert shapely.is_valid(city.outline(len(city.tree.regions) - 1))
    assert 50 < loaded < 250


def test_stored_bytes_give_the_same_geography_without_the_file(load, tmp_path):
    city = load(*wards(boroughs=True))
    (tmp_path / "map.geojson").unlink()
    again = Geography.from_bytes(city.to_bytes())
    assert (again.fingerprint, again.topology()) == (city.fingerprint, city.topology())
    assert ids_at(again, (-0.24, 51.41)) == ["W0-0"]
    assert again.night_utc_hours == 3


def test_a_moved_border_changes_the_fingerprint_and_a_new_file_name_does_not(tmp_path):
    first, copied, moved = (
        load_geography(write(tmp_path / f"{number}.json", wards(2, west))).fingerprint
        for number, west in enumerate([0, 0, 0.001])
    )
    assert first == copied != moved
