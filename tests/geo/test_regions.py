from collections import Counter

import numpy as np
import pytest

from tagdrift.geo import tree
from tagdrift.geo.regions import great_circle_km


def lineage(region_id):
    node, names = tree().index[region_id], []
    while node >= 0:
        names.append(tree().regions[node].name)
        node = tree().parent[node]
    return names


def test_counties_come_first_in_fips_order_and_children_before_parents():
    regions, parent = tree().regions, tree().parent
    counties = [region.id for region in regions if region.level == "county"]
    assert [region.id for region in regions[:3142]] == sorted(counties)
    assert (parent[:-1] > np.arange(len(regions) - 1)).all()
    assert parent[-1] == -1
    levels = Counter(region.level for region in regions)
    assert [levels[level] for level in ("state", "division", "region", "country")] == [51, 9, 4, 1]


def test_ids_are_unique_and_so_are_names_within_a_level():
    regions = tree().regions
    assert len(tree().index) == len({(r.level, r.name) for r in regions}) == len(regions)


def test_a_county_hangs_from_its_metro_area_or_else_its_state():
    above_texas = ["Texas", "West South Central", "South", "United States"]
    assert lineage("48201") == ["Harris County, TX", "Houston, TX", *above_texas]
    assert lineage("48301") == ["Loving County, TX", *above_texas]


@pytest.mark.parametrize(
    ("county", "metro", "state"),
    [
        ("48439", "Dallas-Fort Worth, TX", "Texas"),
        ("36061", "New York, NY", "New York"),
        ("34013", "Newark-Jersey City, NJ", "New Jersey"),
        ("24031", "Washington (MD side)", "Maryland"),
        ("33015", "Boston (NH side)", "New Hampshire"),
        ("37067", "Winston-Salem, NC", "North Carolina"),
    ],
)
def test_metro_areas_are_split_at_state_lines_and_named_for_their_cities(county, metro, state):
    assert lineage(county)[1:3] == [metro, state]


@pytest.mark.parametrize("shape", [(3193,), (2, 3, 3193), (0, 3193)])
def test_totals_equal_adding_each_child_to_its_parent(shape):
    counts = np.random.default_rng(0).integers(-9, 9, shape)
    expected = np.zeros((*shape[:-1], len(tree().regions)), np.int64)
    expected[..., :3193] = counts
    for node, parent in enumerate(tree().parent[:-1]):
        expected[..., parent] += expected[..., node]
    np.testing.assert_array_equal(tree().totals(counts), expected, strict=True)


def test_a_region_holds_the_people_of_its_counties():
    population = tree().population
    for node in range(len(population)):
        assert population[tree().leaves(node)].sum() == population[node]
    assert population[-1] == 328_239_523


def test_distances_are_great_circles_even_across_the_antimeridian():
    quarter = great_circle_km(np.array([[0.0, 0]]), np.array([[0.0, 90], [90, 0]]))
    np.testing.assert_allclose(quarter, 10_007.6, rtol=1e-5)
    across = great_circle_km(np.array([[179.5, 0]]), np.array([[-179.5, 0]]))
    np.testing.assert_allclose(across, 111.195, rtol=1e-5)
    km = tree().distances_km(range(0, 3142, 7), range(0, 3142, 7))
    assert (km == km.T).all()
    assert not km.diagonal().any()


def test_offsets_are_standard_time():
    counties = [tree().index[code] for code in ("36061", "48201", "48141", "04013", "15003")]
    assert tree().utc_offset_hours[counties].tolist() == [-5, -6, -7, -7, -10]


def test_centres_are_near_the_census_centres_of_population(shared_rows):
    km = []
    for row in shared_rows("reference/CenPop2020_Mean_CO.csv.xz"):
        node = tree().index.get(row["STATEFP"] + row["COUNTYFP"])
        if node is not None:
            census = np.array([[float(row["LONGITUDE"]), float(row["LATITUDE"])]])
            km.append(great_circle_km(tree().lonlat[[node]], census)[0, 0])
    assert len(km) == 3141
    assert (np.percentile(km, [50, 99, 100]) < [2.5, 15, 110]).all()
