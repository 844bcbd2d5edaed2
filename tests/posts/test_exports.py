"""The files that real tools write, each with its right result."""

import pytest

from tagdrift.geo import METHODS, load_geography
from tests.posts.samples import TIME_MS, read_all

TULSA_BY_POINT, TULSA_BY_PLACE, NORMAN = "40143 point", "40143 place", "40027 profile"
STORM = [["storm"]] * 2
EXPORTS = {
    "table-rows.jsonl": ([["vote"]] * 2, ["53033 point"] * 2),
    "nodexl": (STORM, [TULSA_BY_POINT] * 2),
    "academictwitter-tidy.csv": ([["floodwatch", "okwx"]], [NORMAN]),
    "academictwitter": ([["storm"]] * 3, [TULSA_BY_POINT, "20173 place", NORMAN]),
    "twscrape.jsonl": (STORM, [NORMAN, TULSA_BY_POINT]),
    "zeeschuimer.ndjson": (STORM, [TULSA_BY_PLACE, NORMAN]),
    "zeeschuimer-4cat.ndjson": (STORM, [TULSA_BY_PLACE, NORMAN]),
    "apify.json": (STORM, [NORMAN, TULSA_BY_PLACE]),
    "tweets.js": (STORM, [TULSA_BY_POINT, "none"]),
    "twarc-json-text.csv": ([["café"]] * 2, ["40143 profile", "06085 profile"]),
    "bytes-literals.csv": ([["storm"], ["año2020", "café"], ["storm"]], ["40143 profile"] * 3),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_its_hashtags_and_counties(shared_data, name):
    batch, us = read_all(shared_data / "exports" / name), load_geography("us")
    located = zip(*us.geotagger().locate(batch.posts), strict=True)
    where = [
        f"{us.tree.regions[at].id} {METHODS[how]}" if at >= 0 else "none" for at, how in located
    ]
    assert (batch.posts.hashtags_by_post(), where) == EXPORTS[name]
    assert (len(set(batch.posts.key)), batch.rejects) == (len(where), [])


@pytest.mark.parametrize(
    ("name", "posts"), [("tcat-one-author.csv", 80), ("nodexl-mentions.csv", 1)]
)
def test_an_export_gives_its_one_author(shared_data, name, posts):
    read = read_all(shared_data / "exports" / name).posts
    assert (len(set(read.key)), len(set(read.author)), read.has_author.all()) == (posts, 1, True)


def test_an_epoch_column_holds_under_any_zone(shared_data):
    batch = read_all(shared_data / "exports/tcat-utc.csv", input_timezone="America/Chicago")
    assert batch.posts.time_ms.tolist() == [TIME_MS] * 2
