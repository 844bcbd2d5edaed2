import json
from datetime import UTC, date, datetime

import numpy as np
import pytest
from click.testing import CliRunner

from benchmarks.trials import city_file
from tagdrift.cli import tagdrift
from tagdrift.errors import TagdriftError
from tagdrift.geo import load_geography
from tagdrift.posts import decode_records, read
from tagdrift.settings.reading import Reading
from tagdrift.simulate import Simulation, people, read_truth, stream, write
from tagdrift.simulate.world import World


def small(**settings):
    return Simulation(**{"days": 2, "posts_per_day": 700, "tweet_bytes": 0} | settings)


def as_read(path):
    rows = []
    for batch in read([str(path)], Reading()):
        assert not batch.rejects
        posts = batch.posts
        county, method = load_geography("us").geotagger().locate(posts)
        hashtags = [[] for _ in posts.id.to_pylist()]
        for row, hashtag in zip(posts.hashtag_rows, posts.hashtags.to_pylist(), strict=True):
            hashtags[row].append(hashtag)
        columns = (
            posts.id.to_pylist(),
            posts.time_ms // 1000,
            posts.author,
            posts.retweet,
            county,
            method,
        )
        rows += zip(*columns, map(set, hashtags), strict=True)
    return rows


def test_the_seed_fixes_every_byte():
    first, again, other = (b"".join(stream(small(seed=seed))) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("form", "name"),
    [("v2", "p.jsonl.gz"), ("csv", "p.csv.bz2"), ("flat", "p.jsonl.xz"), ("v1", "p.jsonl.zst")],
)
def test_every_format_and_codec_reads_back_as_the_same_posts(tmp_path, form, name):
    truth = write(tmp_path / name, small(format=form))
    write(tmp_path / "plain.jsonl", small())
    expected = as_read(tmp_path / "plain.jsonl")
    assert len({row[0] for row in expected}) == 1400
    assert as_read(tmp_path / name) == expected
    assert read_truth(tmp_path / "p.truth.json") == truth


@pytest.mark.parametrize("size", [1000, 1500, 3000])
def test_tweets_have_the_size_asked_for(size):
    written = sum(map(len, stream(small(tweet_bytes=size, days=3, posts_per_day=10_000))))
    assert written / 30_000 == pytest.approx(size, rel=0.05)


def test_entities_point_at_their_hashtags():
    tweets = [json.loads(line) for line in b"".join(stream(small())).splitlines()]
    tweets += [tweet["retweeted_status"] for tweet in tweets if "retweeted_status" in tweet]
    found = [(t["text"], hashtag) for t in tweets for hashtag in t["entities"]["hashtags"]]
    assert len(found) > 1400
    assert all(text[slice(*tag["indices"])] == "#" + tag["text"] for text, tag in found)


def test_most_posts_can_be_placed_near_their_authors():
    settings = small(days=1, posts_per_day=3000)
    home = people.home(World(settings).next_day().posts.author)
    posts = decode_records(b"".join(stream(settings)).splitlines()).posts
    county, method = load_geography("us").geotagger().locate(posts)
    assert np.bincount(method)[1:4] / 3000 == pytest.approx([0.08, 0.14, 0.5], abs=0.07)
    tree = load_geography("us").tree
    exact = (county >= 0) & (county < tree.exact_count)
    km = tree.distances_km(home[exact], county[exact]).diagonal()
    assert np.mean(km < 100) > 0.97


@pytest.mark.parametrize("form", ["v1", "v2", "csv", "flat"])
def test_a_day_runs_from_night_to_night_even_over_the_new_year(tmp_path, form):
    write(tmp_path / "posts", small(days=1, first_day=date(2024, 12, 31), format=form))
    seconds = [row[1] for row in as_read(tmp_path / "posts")]
    hours = (np.array(seconds) - datetime(2024, 12, 31, 9, tzinfo=UTC).timestamp()) / 3600
    assert seconds == sorted(seconds)
    assert 0 <= hours[0] < 1 and 23 < hours[-1] < 24


@pytest.mark.parametrize("name", ["world", "IN", "FJ", "wards"])
def test_any_geography_has_every_event_and_its_posts_land_at_home(name):
    with city_file() as wards:
        settings = small(geography=wards if name == "wards" else name, days=1, posts_per_day=2000)
        geography, world = load_geography(settings.geography), World(settings)
        batch = decode_records(b"".join(stream(settings)).splitlines())
    author = world.next_day().posts.author
    home = people.home(author)
    leaf, _ = geography.geotagger().locate(batch.posts)
    assert not batch.rejects
    assert np.mean((leaf == home)[people.sends_place(author)]) > 0.9
    exact = (leaf >= 0) & (leaf < geography.tree.exact_count)
    assert np.mean(leaf[exact] == home[exact]) > 0.9
    for _ in range(13):
        world.next_day()
    assert len({move.kind for move in world.truth.movements}) == 9


def test_standard_output_carries_only_posts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arguments = "simulate --out - --days 2 --posts-per-day 700 --tweet-bytes 0 --truth t.json"
    result = CliRunner().invoke(tagdrift, arguments.split())
    assert result.stdout_bytes == b"".join(stream(small()))
    assert [path.name for path in tmp_path.iterdir()] == ["t.json"]


def test_the_truth_never_overwrites_the_posts(tmp_path):
    with pytest.raises(TagdriftError, match="both the posts and the truth"):
        write(tmp_path / "p.json", small(), tmp_path / "p.json")


def test_another_file_is_not_taken_for_the_truth(tmp_path):
    (tmp_path / "totals.json").write_text('{"read": 3}')
    with pytest.raises(TagdriftError, match="not a truth file"):
        read_truth(tmp_path / "totals.json")
