import csv
import gzip
import json
import random
from collections import Counter

import pytest
from click.testing import CliRunner

from tagdrift.cli.events import command
from tagdrift.content import METHODS
from tagdrift.errors import TagdriftError
from tests.content.stories import STORIES, posts_about
from tests.streams import BOSTON, CHICAGO, FIPS, SEATTLE, TULSA, save, tweet


def run(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def events(tmp_path):
    def of(records, *options):
        printed = run(save(tmp_path / "posts.jsonl", records), *options).stdout
        return [json.loads(line) for line in printed.splitlines()]

    return of


@pytest.fixture(scope="module")
def two_stories():
    texts, stories = posts_about({"flood": 120, "concert": 60})
    where = {"flood": TULSA, "concert": BOSTON}
    return [
        tweet(0, row // 30, where[story], text)
        for row, (text, story) in enumerate(zip(texts, stories, strict=True))
    ]


def test_each_event_has_its_size_terms_span_regions_and_posts(events, two_stories):
    flood, concert = events(two_stories)
    assert (flood["size"], flood["located"], concert["size"]) == (120, 120, 60)
    assert set(flood["terms"]) < set(STORIES["flood"].split())
    assert (flood["start"], flood["end"]) == ("2024-03-01T00:00:00Z", "2024-03-01T05:00:00Z")
    assert [(r["id"], r["state"], r["count"]) for r in flood["regions"]] == [
        (FIPS[TULSA], "OK", 120)
    ]
    text_of = {record["id_str"]: record["text"] for record in two_stories}
    assert [text_of[post["id"]] for post in flood["posts"]] == [p["text"] for p in flood["posts"]]
    assert len(flood["posts"]) == 5


@pytest.mark.parametrize("method", METHODS)
def test_single_takes_everything_as_one_event(events, two_stories, method):
    [event] = events(two_stories, "--single", "--top", 3, "--method", method)
    assert (event["size"], len(event["posts"])) == (180, 3)


def test_order_and_duplicates_change_nothing(events, two_stories):
    jumbled = random.Random(0).sample(two_stories + two_stories[:50], len(two_stories) + 50)
    assert events(jumbled) == events(two_stories)


def test_an_edited_post_is_shown_once_as_last_written(events):
    versions = [tweet(0, hour, TULSA, f"{hour} hurt at the levee", post_id=7) for hour in (9, 2)]
    for records in versions, versions[::-1]:
        [event] = events(records)
        assert (event["size"], event["posts"]) == (1, [{"id": "7", "text": "9 hurt at the levee"}])


def test_a_deleted_post_is_never_shown_even_if_its_notice_comes_first(events, two_stories):
    best = events(two_stories)[0]["posts"][0]["id"]
    flood, _ = events([{"delete": {"status": {"id_str": best}}}, *two_stories])
    assert flood["size"] == 119
    assert best not in [post["id"] for post in flood["posts"]]


def test_the_same_words_months_later_are_another_event(events):
    records = [tweet(day, hour, TULSA, "levee broke") for day in (0, 90) for hour in range(20)]
    assert [event["start"][:10] for event in events(records)] == ["2024-03-01", "2024-05-30"]


def test_two_bursts_in_the_same_words_are_two_events_though_the_talk_never_stops(events):
    posts_by_day = [48, 48, 4, 4, 4, 48]
    records = [
        tweet(day, 24 * post // posts, TULSA, "levee broke")
        for day, posts in enumerate(posts_by_day)
        for post in range(posts)
    ]
    first, second = events(records)
    assert first["end"] < second["start"]
    assert (first["size"], second["size"]) == pytest.approx((102, 54), abs=6)


def test_the_two_texas_storms_stay_apart_and_a_motor_race_does_not_lead(shared_data):
    printed = run(shared_data / "posts" / "disasters" / "texas-2015.csv.gz").stdout
    largest = [json.loads(line) for line in printed.splitlines()][:5]
    assert not any(e["start"] < "2015-10-25" and e["end"] > "2015-10-30" for e in largest)
    assert not any("F1" in post["text"] for post in largest[0]["posts"])


def test_a_sparse_archive_is_not_cut_at_every_quiet_week(events):
    records = [tweet(7 * week, 0, TULSA, "levee repairs continue") for week in range(20)]
    assert [event["size"] for event in events(records)] == [20]


def test_tiny_clusters_are_left_out_unless_there_is_nothing_else(events, two_stories):
    strays = [tweet(0, 6, None, f"stray{n} remark{n}") for n in range(50)]
    assert len(events(two_stories + strays)) == 2
    assert len(events(two_stories + strays, "--min-size", 1)) == 52
    assert len(events(strays[:12])) == 12
    assert len(events(strays)) == 10
    assert events(strays, "--min-size", 2) == []


def test_main_regions_are_the_smallest_that_hold_a_fifth(events):
    milwaukee = (-87.95, 43.05)
    crowds = {TULSA: 11, CHICAGO: 3, milwaukee: 3, SEATTLE: 3, None: 9}
    records = [tweet(0, 1, where) for where, size in crowds.items() for _ in range(size)]
    [event] = events(records, "--single")
    regions = [(region["level"], region["count"]) for region in event["regions"]]
    assert (event["located"], regions) == (20, [("county", 11), ("division", 6)])


def test_regions_are_those_of_the_geography(events):
    records = [tweet(0, 1, (9.19, 45.46), "levee broke") for _ in range(5)]
    assert events(records)[0]["regions"] == []
    [region] = events(records, "--geography", "IT")[0]["regions"]
    assert (region["country"], region["count"]) == ("IT", 5)


def test_posts_known_only_to_be_in_a_state_count_for_the_state(events):
    records = [tweet(0, 1, None, user={"id_str": str(n), "location": "Texas"}) for n in range(1, 6)]
    assert [region["id"] for region in events(records)[0]["regions"]] == ["TX"]


def test_a_table_with_no_locations_is_read(tmp_path):
    path = tmp_path / "posts.csv"
    path.write_text("id,created_at,text\n1,2024-03-01 10:00:00,Levee broke\n")
    event = json.loads(run(path, "--timezone", "America/Chicago").stdout)
    assert event["start"] == "2024-03-01T16:00:00Z"
    assert (event["regions"], event["posts"]) == ([], [{"id": "1", "text": "Levee broke"}])


def test_a_bad_line_is_reported_and_the_rest_is_used(tmp_path, two_stories):
    path = save(tmp_path / "posts.jsonl", two_stories)
    path.write_text(path.read_text() + '{"id_str": "cut off\n')
    result = run(path)
    assert "posts.jsonl:181" in result.stderr
    assert len(result.stdout.splitlines()) == 2


def test_nothing_in_a_text_reaches_the_terminal_as_a_control(tmp_path):
    text = "levee \x1b[2J \x9b2J \u2028 \u202e ñ"
    printed = run(save(tmp_path / "posts.jsonl", [tweet(0, 1, TULSA, text)])).stdout
    assert printed[:-1].isprintable()
    assert json.loads(printed)["posts"][0]["text"] == text


def test_input_with_no_post_left_is_refused(events):
    with pytest.raises(TagdriftError, match="no post"):
        events([tweet(0, 1, TULSA, post_id=7), {"delete": {"status": {"id_str": "7"}}}])


def test_each_real_crisis_leads_an_event_of_its_own(shared_data):
    files = sorted((shared_data / "reference" / "crisislex").glob("*.csv.gz"))
    crisis_of = {}
    for file in files:
        with gzip.open(file, "rt", encoding="utf-8", newline="") as table:
            crisis_of |= {row["id"]: file.name for row in csv.DictReader(table)}
    events = [json.loads(line) for line in run(*files).stdout.splitlines()]
    sources = [Counter(crisis_of[post["id"]] for post in event["posts"]) for event in events]
    assert all(len(crises) == 1 for crises in sources)
    assert len(set().union(*sources[:20])) == len(files)
