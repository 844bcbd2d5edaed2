import json

from click.testing import CliRunner

from tagdrift.cli import tagdrift
from tagdrift.errors import TagdriftError
from tests.posts.samples import TULSA, lines, v1

TULSA_COUNTY, CLEVELAND_COUNTY = "40143", "40027"


def geotag(content, *options):
    result = CliRunner().invoke(tagdrift, ["geotag", "-", *options], input=content)
    return result, [json.loads(line) for line in result.stdout.splitlines()]


def test_each_post_gets_a_line_with_its_county_and_method():
    pointless = {"geo": None, "coordinates": None}
    venue = {"place_type": "poi", "bounding_box": {"coordinates": [[TULSA] * 4]}}
    box = {"coordinates": [[[-103, 33.6], [-94.4, 37]]]}
    state = {"place_type": "admin", "full_name": "Oklahoma, USA", "bounding_box": box}
    records = [
        v1(text="#Storm #STORM", entities=None, place=v1()["place"] | {"full_name": "Miami, FL"}),
        v1(**pointless),
        v1(geo=None, coordinates={"coordinates": [0, 0]}, place=venue),
        v1(**pointless, place=state),
        v1(**pointless, place=None, user=None),
    ]
    _, posts = geotag(lines(records))
    assert posts[0] == {
        "id": "101",
        "created_at": "2020-09-13T12:26:40Z",
        "hashtags": ["storm"],
        "county": TULSA_COUNTY,
        "region": {
            "id": TULSA_COUNTY,
            "name": "Tulsa County, OK",
            "level": "county",
            "state": "OK",
            "country": "US",
        },
        "method": "point",
    }
    assert [(post["county"], post["method"]) for post in posts[1:]] == [
        (TULSA_COUNTY, "place"),
        (TULSA_COUNTY, "place"),
        (CLEVELAND_COUNTY, "profile"),
        (None, "none"),
    ]


def test_rejects_go_to_standard_error_and_the_run_goes_on():
    result, posts = geotag(lines([v1(), b'{"text": "cut', v1(id_str="\x9b2J")]))
    assert (result.exit_code, [post["id"] for post in posts]) == (0, ["101", "\x9b2J"])
    assert result.stderr.splitlines() == [
        "standard input is read as JSON (Twitter API v1.1)",
        "standard input:2: not valid JSON: the record is cut short",
    ]
    assert "\x9b" not in result.stdout


def test_options_reach_the_reader_and_the_geotagger():
    content = "when,text,location\n2020-09-13 07:00,#a,Tulsa\n"
    options = ["--column", "time=when", "--timezone", "America/Chicago"]
    (post,) = geotag(content, *options)[1]
    assert (post["created_at"], post["county"]) == ("2020-09-13T12:00:00Z", TULSA_COUNTY)
    assert geotag(content, *options, "--strict-profiles")[1][0]["county"] is None


def test_a_bad_time_zone_is_refused_by_name():
    result, _ = geotag(lines([v1()]), "--timezone", "Mars/Olympus")
    assert isinstance(result.exception, TagdriftError)
    assert "timezone" in str(result.exception)
