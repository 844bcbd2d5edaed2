from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

from tagdrift.geo import METHODS, load_geography
from tagdrift.posts import Places, read
from tagdrift.settings.reading import Reading
from tests.geo.geojson_files import feature, square, wards, write

HOUSTON, PARIS, ATLANTIC = (-95.36, 29.76), (2.35, 48.86), (-40.0, 30.0)
AUSTIN_BOX, TEXAS_BOX = (-97.93, 30.13, -97.58, 30.52), (-106.65, 25.84, -93.51, 36.5)
NO_BOX = (np.nan,) * 4
MIDDLE_OF_COLORADO, MIDDLE_OF_THE_US = (-105.5509, 38.9979), (-95.712891, 37.09024)
COOK, HARRIS, TRAVIS = "Cook County, IL", "Harris County, TX", "Travis County, TX"
FROM_PROFILE, ABROAD, NOTHING = (COOK, "profile"), (None, "abroad"), (None, "none")


def post(point=None, place=None, box=None, coarse=False, profile="Chicago, IL", country=""):
    tag = (place or "", box or NO_BOX, coarse) if place or box else None
    return SimpleNamespace(point=point or (np.nan,) * 2, tag=tag, profile=profile, country=country)


class Batch:
    """The columns that the geotagger reads."""

    def __init__(self, posts):
        rows = [row for row, each in enumerate(posts) if each.tag]
        names, boxes, coarse = ([posts[row].tag[at] for row in rows] for at in range(3))
        boxes = np.array(boxes).reshape(-1, 4)
        self.places = Places(np.array(rows, np.intp), boxes, names, np.array(coarse, bool))
        self.point = np.array([each.point for each in posts]).reshape(-1, 2)
        self.profile = pa.array([each.profile for each in posts], pa.string())
        self.country = pa.array([each.country for each in posts], pa.string())

    def __len__(self):
        return len(self.profile)


def answers(posts, geography="us", strict=False):
    geography = load_geography(geography)
    batch = Batch(posts) if isinstance(posts, list) else posts
    leaves, methods = geography.geotagger(strict).locate(batch)
    assert (leaves.dtype, methods.dtype) == (np.int32, np.uint8)
    regions, reported = geography.tree.regions, geography.tree.reported
    names = [regions[reported[leaf]].name if leaf >= 0 else None for leaf in leaves]
    return list(zip(names, (METHODS[index] for index in methods), strict=True))


# These hold under the strict rule too.
EXACT = {
    "a point beats a place": (post(HOUSTON, "Austin, TX", AUSTIN_BOX), (HARRIS, "point")),
    "a place beats a profile": (post(None, "Austin, TX", AUSTIN_BOX), (TRAVIS, "place")),
    "a profile comes last": (post(), FROM_PROFILE),
    "a point abroad is final": (post(PARIS, "Austin, TX", AUSTIN_BOX), ABROAD),
    "a point at sea is final": (post(ATLANTIC), ABROAD),
    "a city abroad is final": (post(None, "Paris, France", (2.22, 48.81, 2.47, 48.9)), ABROAD),
    "so is its name alone": (post(place="Paris, France"), ABROAD),
    "a profile can be abroad": (post(profile="Pune, India"), ABROAD),
    "or say nothing": (post(profile="in your heart"), NOTHING),
    "a name beats a centre at sea": (
        post(None, "San Francisco, CA", (-123.17, 37.64, -122.28, 37.93)),
        ("San Francisco County, CA", "place"),
    ),
    "a box beats a name elsewhere": (post(None, "Dallas, TX", AUSTIN_BOX), (TRAVIS, "place")),
    "a box needs no name": (post(box=AUSTIN_BOX), (TRAVIS, "place")),
    "a name needs no box": (post(place="Austin, TX"), (TRAVIS, "place")),
    "a box of no area is a point": (
        post(None, "Brooklyn Bagel", (-73.997, 40.73) * 2), ("New York County, NY", "place"),
    ),
    "a venue named after a state is a venue": (post(None, "Ohio", HOUSTON * 2), (HARRIS, "place")),
    "an unknown name says nothing": (post(place="The usual spot"), FROM_PROFILE),
    "nor does a huge unknown box": (post(box=(172.4, 51.2, -130.0, 52.0)), FROM_PROFILE),
    "a profile narrows its state": (post(place="Illinois, USA", coarse=True), FROM_PROFILE),
    "and its country": (post(country="US"), FROM_PROFILE),
    "an unknown country says nothing": (post(country="Unknown"), FROM_PROFILE),
    "a state's centre yields to the profile": (post(MIDDLE_OF_COLORADO), FROM_PROFILE),
    "and so does a country's": (post(MIDDLE_OF_THE_US), FROM_PROFILE),
    "a country's centre is no county": (post(MIDDLE_OF_THE_US, profile=""), NOTHING),
    "a point beside a centre is exact": (post((-105.5498, 38.9985)), ("Park County, CO", "point")),
    "so is a rounded one": (
        post((-105.55, 39.0), profile="Colorado"), ("Park County, CO", "point"),
    ),
    "and one in a town in the middle of its state": (
        post((-99.733144, 32.448736), profile="Texas"), ("Taylor County, TX", "point"),
    ),
    "the middle of its own box is the place": (
        post((-122.725, 37.785), "San Francisco, CA", (-123.17, 37.64, -122.28, 37.93)),
        ("San Francisco County, CA", "place"),
    ),
}  # fmt: skip

COARSE = {
    "a profile's state": (post(profile="Texas"), ("Texas", "profile")),
    "a tagged state beats a profile elsewhere": (post(place="Texas, USA"), ("Texas", "place")),
    "a state named as its city": (post(place="New York", coarse=True), ("New York", "place")),
    "a state's box": (post(box=TEXAS_BOX), ("Texas", "place")),
    "the smallest state's": (
        post(None, "Rhode Island, USA", (-71.91, 41.1, -71.09, 42.02)), ("Rhode Island", "place"),
    ),
    "a box tells two Georgias apart": (post(None, "Georgia", (40, 41, 46.7, 43.6), True), ABROAD),
    "a tagged country": (post(place="France", coarse=True), ABROAD),
    "a country column": (post(country="GB"), ABROAD),
    "which holds no states": (post(country="Georgia"), ABROAD),
    "the whole map says too little": (post(profile="USA", country="United States"), NOTHING),
    "but overrules a profile abroad": (post(profile="London", country="USA"), NOTHING),
    "a state's centre": (post(MIDDLE_OF_COLORADO, profile=""), ("Colorado", "place")),
    "to three decimals": (post((-105.551, 38.998), profile="USA"), ("Colorado", "place")),
    "of another geocoder": (post((-99.9018131, 31.9685988), profile=""), ("Texas", "place")),
    "at sea": (post((-83.804475, 27.698682), profile=""), ("Florida", "place")),
    "an unlisted centre that restates the profile": (
        post((-99.683617, 31.169621), profile="Texas, USA"), ("Texas", "profile"),
    ),
    "or the tagged place": (
        post((-99.683617, 31.169621), "Texas, USA", TEXAS_BOX, True), ("Texas", "place"),
    ),
}  # fmt: skip

CASES = EXACT | COARSE


@pytest.mark.parametrize("rule", CASES)
def test_a_post_is_placed_by_the_best_that_it_holds(rule):
    given, expected = CASES[rule]
    assert answers([given]) == [expected]


@pytest.mark.parametrize(("cases", "strict"), [(CASES, False), (EXACT, True)])
def test_a_mixed_batch_gives_each_post_its_own_answer(cases, strict):
    cases = list(cases.values())
    cases = [cases[index] for index in np.random.default_rng(0).integers(len(cases), size=300)]
    found = answers([given for given, _ in cases], strict=strict)
    assert found == [expected for _, expected in cases]


def test_the_strict_rule_makes_no_use_of_regions():
    found = answers([given for given, _ in COARSE.values()], strict=True)
    assert set(found) == {FROM_PROFILE, NOTHING}


def test_an_empty_batch_has_no_answers():
    assert answers([]) == []


def test_rounded_points_are_exact_all_over_the_map():
    rng = np.random.default_rng(0)
    batch = Batch([post(profile="Kansas")] * 20_000)
    batch.point = rng.uniform((-101.9, 37.1), (-95.2, 39.9), (len(batch), 2)).round(2)
    methods = [method for _, method in answers(batch)]
    assert methods.count("point") >= len(batch) - 10  # whole and half degrees may be centres


def test_a_table_geocoded_from_profiles_gives_no_false_county(shared_data):
    [batch] = read([str(shared_data / "exports" / "geocoded-centres.csv")], Reading())
    assert answers(batch.posts) == [NOTHING, ("Texas", "profile"), ("Tulsa County, OK", "point")]


def test_the_world_takes_countries_as_names_codes_and_centres():
    given = ["IN", "ind", "Nigeria", "NA", "TO", "Côte d'Ivoire", "Korea, Republic of", "CA"]
    posts = [post(profile="", country=name) for name in given] + [
        post((78.96288, 20.593684), profile="")
    ]
    found = [
        "India",
        "India",
        "Nigeria",
        "Namibia",
        "Tonga",
        "Ivory Coast",
        "South Korea",
        "Canada",
    ]
    assert answers(posts, "world") == [(name, "place") for name in [*found, "India"]]
    assert answers([post(ATLANTIC)], "world") == [NOTHING]


def test_a_country_alone_has_the_rest_abroad():
    posts = [post(profile="Mumbai"), post(), post(PARIS), post(profile="India")]
    assert answers(posts, "IN") == [("Maharashtra", "profile"), ABROAD, ABROAD, NOTHING]


def test_a_city_is_not_piled_into_one_of_its_wards(tmp_path):
    features = wards(boroughs=True)
    features[0]["properties"]["name"] = "Quillfeather Green"
    path = write(tmp_path / "london.geojson", features)
    cases = [
        (post(profile="London"), NOTHING),
        (post(profile="England"), NOTHING),
        (post(None, "London, England", (-0.51, 51.29, 0.33, 51.69), profile=""), NOTHING),
        (post((-0.09, 51.49), "London, England", (-0.51, 51.29, 0.33, 51.69), profile=""), NOTHING),
        (post(profile="Brixton"), ("Ward 7-3", "profile")),
        (post(profile="Manchester"), ABROAD),
        (post(profile="Scotland"), ABROAD),
        (post(None, "A pub", (-0.241, 51.43) * 2), ("Ward 0-1", "place")),
        (post(None, "An estate", (-0.245, 51.41, -0.2, 51.45)), ("Borough 0-0", "place")),
        (post(profile="51.43,-0.241"), ("Ward 0-1", "profile")),
        (post(profile="quillfeather green, London"), ("Quillfeather Green", "profile")),
    ]
    assert answers([given for given, _ in cases], path) == [expected for _, expected in cases]


def test_nor_into_one_of_a_few_districts(tmp_path):
    path = write(tmp_path / "quarters.geojson", wards(side=2, west=-0.4, south=51.3, degrees=0.25))
    assert answers([post(profile="London")], path) == [NOTHING]


def test_towns_and_states_land_in_a_users_large_areas(tmp_path):
    features = [
        feature("sw", square(-107, 25, 14), name="Southwest"),
        feature("ne", square(-80, 38, 10), name="North"),
    ]
    posts = [
        post(profile=text) for text in ("Houston", "Texas", "Vermont", "North", "USA", "Miami")
    ]
    found = [("Southwest", "profile")] * 2 + [("North", "profile"), NOTHING, NOTHING, ABROAD]
    assert answers(posts, write(tmp_path / "sales.geojson", features)) == found
