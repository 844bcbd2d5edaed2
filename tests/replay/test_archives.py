"""What real archives are known to hold. Their notes give local dates."""

import csv
import gzip
import re
from collections import defaultdict
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from tagdrift import api
from tagdrift.geo import ELSEWHERE, load_geography
from tests.replay.sentences import check_sentences
from tests.streams import HASHTAGS_BY_DAY
from tests.timeline import about, reaches, said, stories


@pytest.fixture(scope="module")
def replayed(shared_data, tmp_path_factory):
    """Each archive is replayed once, with no settings unless some are given."""
    done = {}

    def replay(name, **settings):
        if name not in done:
            folder = tmp_path_factory.mktemp("archive")
            done[name] = api.replay(shared_data / "posts" / name, folder, **settings)
        return done[name]

    return replay


@pytest.fixture
def tornadoes(replayed):
    settings = HASHTAGS_BY_DAY | {"timezone": "Etc/GMT+6", "min_count": 25}
    return replayed("tornadoes.csv.gz", **settings)


def states(alert, end):
    return {getattr(flow, end).state for flow in alert.flows}


def known_between(alerts, zone, start, end):
    start, end = (datetime.fromisoformat(at).replace(tzinfo=ZoneInfo(zone)) for at in (start, end))
    return [alert for alert in alerts if start < alert.window.after.end <= end]


def test_the_known_tornado_movements_are_found(tornadoes):
    alerts = {str(alert.day): alert for alert in tornadoes.alerts}
    for day, state in [("2011-04-15", "OK"), ("2011-04-27", "TX"), ("2011-05-25", "OK")]:
        assert state in states(alerts[day], "from_") - states(alerts[day], "to")
    assert "NC" in states(alerts["2011-04-16"], "to") - states(alerts["2011-04-16"], "from_")
    assert alerts["2011-04-27"].count.after == 229
    scores = (tornadoes.folder / "scores.csv").read_text()
    assert "2008-05-23" not in alerts and ",2008-05-23,2008-05-22," in scores


def test_the_largest_loser_is_named(tornadoes):
    [alert] = [alert for alert in tornadoes.alerts if str(alert.day) == "2010-05-19"]
    assert "Texas" in alert.text and alert.flows[0].from_ != ELSEWHERE
    check_sentences(tornadoes)


def test_job_bots_do_not_alert_in_the_hurricane_archive(replayed):
    done = replayed("hurricanes.jsonl.gz", **HASHTAGS_BY_DAY)
    assert (done.totals["read"], done.totals["rejected"]) == (63_437, 0)
    with (done.folder / "scores.csv").open() as file:
        scored = {row["hashtag"] for row in csv.DictReader(file)}
    assert {"job", "hurricaneirma"} <= scored and not about(done.alerts, "job")


@pytest.mark.parametrize(
    ("day", "source"), [("2015-10-24", "dallas-tx"), ("2015-10-31", "austin-tx")]
)
def test_both_texas_storms_reach_houston_and_are_known_by_noon(replayed, day, source):
    alerts = replayed("disasters/texas-2015.csv.gz").alerts
    morning = known_between(alerts, "America/Chicago", day, f"{day} 12:00")
    early = [a for a in morning if a.span == "hours" and reaches(a, "houston-tx")]
    assert early, said(morning)
    told = [alert for alert in alerts if alert.story in {first.story for first in early}]
    assert any(alert.span == "day" and str(alert.day) == day for alert in told), said(told)
    trips = {(flow.from_.id, flow.to.id) for alert in told for flow in alert.flows}
    tree = load_geography("us").tree
    parts = [
        {tree.regions[node].id for node in (tree.index[city], *tree.leaves(tree.index[city]))}
        for city in (source, "houston-tx")
    ]
    assert any(start in parts[0] and end in parts[1] for start, end in trips), said(told)


def test_the_detroit_flood_is_known_by_four(replayed):
    alerts = replayed("disasters/michigan-2014.csv.gz").alerts
    afternoon = known_between(alerts, "America/Detroit", "2014-08-11 10:00", "2014-08-11 16:00")
    assert any(reaches(alert, "detroit-mi") for alert in afternoon), said(alerts)


@pytest.mark.parametrize("name", ["texas-2015", "michigan-2014", "napa-2014"])
def test_a_disaster_is_a_dozen_true_stories_at_most(replayed, name):
    done = replayed(f"disasters/{name}.csv.gz")
    assert stories(done.alerts) <= 12, said(done.alerts)
    check_sentences(done)


def test_the_hurricanes_break_out_where_they_land(replayed):
    done = replayed("hurricanes-2017-text.csv.gz")
    assert any(reaches(alert, "houston-tx") for alert in about(done.alerts, "hurricane"))
    assert any(reaches(alert, "FL") for alert in about(done.alerts, "irma"))
    check_sentences(done)


def test_no_alert_rests_on_the_ring_in_houston(replayed, shared_data):
    """The ring's posts are those that open as fifteen Houston accounts' do on one day."""
    with gzip.open(shared_data / "posts" / "hurricanes-2017-text.csv.gz", "rt") as file:
        rows = [row for row in csv.DictReader(file) if -96 < float(row["longitude"]) < -95]
    authors = defaultdict(set)
    for row in rows:
        authors[row["created_at"][:10], row["text"][:25]].add(row["author_id"])
    ring = {opening for (_, opening), accounts in authors.items() if len(accounts) >= 15}
    assert len(ring) > 30
    for alert in replayed("hurricanes-2017-text.csv.gz").alerts:
        if alert.topic.name and reaches(alert, "houston-tx"):
            start, end = (
                f"{at:%FT%T}" for at in (alert.window.after.start, alert.window.after.end)
            )
            uses = re.compile(rf"\b{alert.topic.name}\b", re.IGNORECASE).search
            texts = [r["text"] for r in rows if start <= r["created_at"] < end and uses(r["text"])]
            assert 2 * sum(text[:25] in ring for text in texts) < len(texts), alert.text
