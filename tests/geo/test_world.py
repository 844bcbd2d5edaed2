import numpy as np
import pytest
import shapely

from tagdrift.geo import load_geography
from tagdrift.geo.grid import WORLD, grid
from tagdrift.movement import measure
from tagdrift.movement.heat_map import WIDTH, heat_map
from tests.geo.geojson_files import wards, write

world = load_geography("world")
MILAN, LAGOS, MUMBAI, KARACHI = (9.19, 45.46), (3.39, 6.45), (72.83, 18.94), (67.01, 24.86)
SUVA, APIA, NUKUALOFA, AUCKLAND = (
    (178.44, -18.14),
    (-171.77, -13.83),
    (-175.2, -21.14),
    (174.76, -36.85),
)


def leaf_at(point, geography=world):
    return int(geography.leaves_at(*np.array([point], float).T)[0])


def frame(authors):
    return np.bincount(list(map(leaf_at, authors)), list(authors.values()), world.tree.leaf_count)


@pytest.mark.parametrize(
    ("point", "phrases"),
    [
        (MILAN, ["Lombardy", "Italy", "Southern Europe", "Europe", "the world"]),
        (LAGOS, ["Lagos", "Nigeria", "Western Africa", "Africa"]),
        ((-0.128, 51.507), ["Greater London", "England", "the United Kingdom"]),
        ((74.35, 31.55), ["Punjab, Pakistan", "Pakistan"]),
        ((-84.39, 33.75), ["Georgia, United States", "the United States"]),
        ((17.08, -22.56), ["Namibia", "Southern Africa"]),
        ((55.45, -20.88), ["Réunion", "Eastern Africa"]),
        ((-46.63, -23.55), ["São Paulo", "Brazil", "South America", "the world"]),
        ((-179.97, -16.85), ["Fiji", "Melanesia", "Oceania"]),
    ],
)
def test_a_point_lies_in_regions_that_read_well_in_a_sentence(point, phrases):
    nodes = world.tree.lineages[:, leaf_at(point)]
    found = [world.phrase(world.tree.regions[node]) for node in nodes[nodes >= 0]]
    assert " < ".join(phrases).replace("é", "e") in " < ".join(found).replace("é", "e")


def test_points_beside_borders_and_shores_agree_with_shapely():
    shapes = grid(WORLD).boundaries.shapes(np.arange(world.tree.exact_count))
    rng = np.random.default_rng(0)
    lonlat = rng.choice(shapely.get_coordinates(shapes), 30_000)
    lonlat += rng.normal(0, 1, lonlat.shape) * rng.choice([1e-4, 1e-2, 0.2], (len(lonlat), 1))
    found, points = world.leaves_at(*lonlat.T), shapely.points(lonlat)
    leaves, rows = shapely.STRtree(points).query(shapes, "intersects")
    assert set(rows[found[rows] == leaves]) == set(rows)
    afloat = np.setdiff1d(np.flatnonzero((found >= 0) & (abs(lonlat[:, 1]) < 60)), rows)
    afloat = afloat[abs(lonlat[afloat, 0]) < 179]
    assert shapely.dwithin(shapes[found[afloat]], points[afloat], 0.25).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("point", [(0, 0), (-40, 30), (np.nan, np.nan), (20, -91), (181, 66.5)])
def test_the_open_sea_and_impossible_points_are_nowhere(point):
    assert leaf_at(point) == -1


def test_nearly_all_towns_are_found_in_their_own_country(shared_rows):
    towns = list(shared_rows("geography/geonames_cities500.csv.xz"))[::5]
    found = world.leaves_at(*np.array([(t["longitude"], t["latitude"]) for t in towns], float).T)
    countries = [world.tree.regions[leaf].country if leaf >= 0 else None for leaf in found]
    assert np.mean([t["countrycode"] == c for t, c in zip(towns, countries, strict=True)]) > 0.99


def test_a_country_keeps_its_own_provinces_alone():
    india = load_geography("in")
    assert india.tree.regions[leaf_at(MUMBAI, india)] == world.tree.regions[leaf_at(MUMBAI)]
    assert leaf_at(KARACHI, india) == leaf_at((0, 0), india) == -1
    assert {region.country for region in india.tree.regions} == {"IN"}
    assert set(india.tree.utc_offset_hours) == {5.5}


def test_days_begin_at_night_and_windows_scale_with_the_country():
    nights = [load_geography(name).night_utc_hours for name in ("us", "world", "IN", "GB", "JP")]
    assert nights == [9, 0, -2, 3, -6]
    scales = [load_geography(name).scale_km for name in ("SG", "IT", "BR", "world")]
    assert scales == sorted(set(scales))
    italy = load_geography("IT")
    assert italy.tree.regions[italy.tree.area_of[leaf_at(MILAN, italy)]].name == "Lombardy"


def test_far_empty_islands_do_not_shrink_a_countrys_map():
    france = load_geography("FR")
    assert [france.tree.regions[n].name for n in np.flatnonzero(~france.in_view)] == [
        "Clipperton Island"
    ]


def test_a_window_reaches_across_the_180th_meridian():
    zones = world.zones
    shared = (zones.totals(frame({SUVA: 1, NUKUALOFA: 1, AUCKLAND: 4})) == 2)[zones.region_count :]
    assert shared.any()


def test_a_move_east_over_the_180th_meridian_is_short_and_eastward():
    scores = measure(world, frame({SUVA: 30}), frame({APIA: 30}))
    assert (scores.centroid_km, scores.emd_km) == pytest.approx((1150, 1150), abs=30)
    assert scores.bearing_deg == pytest.approx(67, abs=3)


def test_scores_are_the_same_across_the_180th_meridian_and_in_the_south(tmp_path):
    rng, scores = np.random.default_rng(0), []
    frames = np.array([rng.multinomial(80, rng.dirichlet(np.ones(16))) for _ in range(2)])
    mirrored = frames.reshape(2, 4, 4)[..., ::-1].reshape(2, 16)
    for west, south, pair in (10, 40, frames), (178, 40, frames), (178, -44, mirrored):
        path = write(tmp_path / f"{west}{south}.json", wards(4, west, south, degrees=1))
        found = measure(load_geography(path), *pair)
        scores.append((found.hotelling_t2, found.centroid_km, found.emd_km))
    assert scores[1] == pytest.approx(scores[0])
    assert scores[2] == pytest.approx(scores[0])


def test_the_heat_map_wraps_round_and_has_the_south_at_the_bottom():
    ink = 255 - heat_map(world, frame({SUVA: 1})).astype(int)
    row = ink.max(axis=1).argmax()
    assert min(ink[row, 1], ink[row, WIDTH - 2]) > 150
    assert row > heat_map(world, frame({MILAN: 1})).min(axis=1).argmin() + 20
