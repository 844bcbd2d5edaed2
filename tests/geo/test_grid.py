import io
import tarfile

import numpy as np
import pytest
import shapefile
import shapely

from tagdrift.geo import tree


def by_shapely(shapes, lonlat):
    found = np.full(len(lonlat), -1)
    counties, rows = shapely.STRtree(shapely.points(lonlat)).query(shapes, "intersects")
    found[rows] = counties
    return found


def test_every_block_group_centre_agrees_with_the_census_polygons(
    geotagger, shared_data, shared_rows
):
    with tarfile.open(shared_data / "geography" / "cb_2016_us_county_500k.tar.xz") as archive:
        parts = {part.name[-3:]: io.BytesIO(archive.extractfile(part).read()) for part in archive}
    shapes = {entry.record["GEOID"]: entry.shape for entry in shapefile.Reader(**parts)}
    shapes = [shapely.geometry.shape(shapes[county.id]) for county in tree().regions[:3142]]
    rows = shared_rows("reference/CenPop2020_Mean_BG.csv.xz")
    lonlat = np.array([(row["LONGITUDE"], row["LATITUDE"]) for row in rows], float)
    exact, found = by_shapely(shapes, lonlat), geotagger.points(lonlat)
    assert (exact >= 0).sum() > 238_000
    assert (found == exact)[exact >= 0].all()


def test_points_beside_borders_agree_with_shapely(geotagger, bundled_shapes):
    rng = np.random.default_rng(0)
    lonlat = rng.choice(shapely.get_coordinates(bundled_shapes), 30_000)
    lonlat += rng.normal(0, 1, lonlat.shape) * rng.choice([1e-5, 1e-3, 2e-2], (len(lonlat), 1))
    exact, found = by_shapely(bundled_shapes, lonlat), geotagger.points(lonlat)
    assert (found == exact)[exact >= 0].all()
    piers = (exact < 0) & (found >= 0)
    assert shapely.dwithin(bundled_shapes[found[piers]], shapely.points(lonlat[piers]), 0.03).all()


def test_no_town_abroad_is_captured(geotagger, shared_rows):
    towns = shared_rows("geography/geonames_cities500.csv.xz")
    abroad = [town for town in towns if town["countrycode"] != "US"]
    found = geotagger.points([(float(t["longitude"]), float(t["latitude"])) for t in abroad])
    assert [town["name"] for town, county in zip(abroad, found, strict=True) if county >= 0] == []


@pytest.mark.parametrize(
    ("lon", "lat", "county"),
    [
        pytest.param(-118.4997, 34.0075, "06037", id="Santa Monica Pier"),
        pytest.param(-117.2594, 32.7496, "06073", id="Ocean Beach Pier"),
        pytest.param(-94.7885, 29.2845, "48167", id="Galveston Pleasure Pier"),
        pytest.param(-87.5985, 41.8917, "17031", id="Navy Pier"),
        pytest.param(-117.1385, 32.5796, "06073", id="Imperial Beach Pier, 5 km from Mexico"),
    ],
)
def test_a_pier_is_in_the_county_of_its_shore(geotagger, fips, bundled_shapes, lon, lat, county):
    assert fips(geotagger.points([[lon, lat]])) == [county]
    assert not shapely.intersects_xy(bundled_shapes, lon, lat).any()


@pytest.mark.parametrize(
    ("lon", "lat"),
    [
        pytest.param(-117.0280, 32.5400, id="Tijuana"),
        pytest.param(-110.9420, 31.3300, id="Nogales"),
        pytest.param(-106.4870, 31.7440, id="Ciudad Juárez"),
        pytest.param(-97.5000, 25.8820, id="Matamoros"),
        pytest.param(-83.0390, 42.3190, id="Windsor"),
        pytest.param(-79.0780, 43.0800, id="Niagara Falls, Ontario"),
        pytest.param(-123.0680, 49.0050, id="Tsawwassen"),
        pytest.param(-108.0000, 49.0030, id="Saskatchewan"),
        pytest.param(-140.9950, 64.0000, id="Yukon"),
        pytest.param(-118.5300, 33.9900, id="3 km off Santa Monica"),
        pytest.param(-66.1057, 18.4655, id="Puerto Rico"),
    ],
)
def test_a_point_over_the_border_or_at_sea_has_no_county(geotagger, lon, lat):
    assert geotagger.points([[lon, lat]]).tolist() == [-1]


def test_the_aleutians_are_found_on_both_sides_of_the_antimeridian(geotagger, fips):
    assert fips(geotagger.points([[173.0, 52.9], [-176.65, 51.87]])) == ["02016", "02016"]


@pytest.mark.filterwarnings("error")
def test_impossible_coordinates_have_no_county(geotagger):
    odd = [np.nan, np.inf, -np.inf, 1e308, -1e308, 180, -180, 264.64]
    lonlat = [(value, 29.76) for value in odd] + [(-95.36, value) for value in odd]
    assert (geotagger.points(lonlat) == -1).all()
    assert geotagger.points([]).shape == (0,)
