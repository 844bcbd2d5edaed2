import asyncio
import json
import socket
import subprocess
import sys
from urllib.parse import quote

import pytest
import shapely
from aiohttp import test_utils

from tagdrift.settings.web import Web
from tagdrift.web.server import make_app
from tagdrift.web.stores import ReplayStore
from tests.streams import BIRMINGHAM, BOSTON, FIPS, TULSA, crowd, day
from tests.web.client import fetch, get
from tests.web.reports import documents_in, report_of


def test_the_api_and_the_report_agree(replay_url, report):
    documents = documents_in(report)
    paths = [path for path in documents if path.startswith("topics/") or path.count("/") == 2]
    assert len(paths) == 6 + 2 * 3
    for path in [*paths, "topics", "geography"]:
        assert get(replay_url, quote(path)) == documents[path]
    assert get(replay_url, "alerts")["alerts"] == documents["alerts"]["alerts"]


def test_a_story_has_all_its_alerts_in_time_order_if_any_matches(replay_url):
    [story] = get(replay_url, f"stories?region={FIPS[TULSA]}")["stories"]
    assert [alert["day"] for alert in story["alerts"]] == [str(day(1)), str(day(2))]
    assert get(replay_url, f"stories/{story['id']}") == story


def test_the_list_of_hashtags_has_the_totals_of_their_pages(replay_url):
    listed = get(replay_url, "hashtags")["hashtags"]
    assert [row["hashtag"] for row in listed] == ["storm", "été", "nudge", "steady", "rare"]
    for row in listed:
        page = get(replay_url, f"hashtags/{quote(row['hashtag'])}")
        assert row["count"] == page["total"] == sum(own["count"] for own in page["days"])
    assert get(replay_url, "hashtags?search=E&offset=1&limit=1")["hashtags"] == [listed[3]]


def test_a_day_has_its_hours(replay_url):
    answer = get(replay_url, f"hours/{day(0)}/hashtag/rare")
    used = {hour: frame for hour, frame in enumerate(answer["hours"]) if frame}
    assert used == {hour: {FIPS[BOSTON]: 1} for hour in (2, 7, 12, 16, 21)}
    assert answer["starts"][7] == "2024-03-01T07:00:00Z"


def test_a_served_folder_follows_the_next_replay_into_it(tmp_path):
    store = ReplayStore(report_of(tmp_path, crowd(0, TULSA, 3), title="First").parent)
    with store.reading() as model:
        assert (model.overview()["title"], model.overview()["simulated"]) == ("First", False)
    report_of(tmp_path, crowd(4, TULSA, 3), title="Second", simulated=True)
    with store.reading() as model:
        shown = {name: model.overview()[name] for name in ("title", "simulated", "last_day")}
    assert shown == {"title": "Second", "simulated": True, "last_day": day(4)}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("hashtag=%23STORM", [("storm", 2), ("storm", 1)]),
        ("hashtag=sto", []),
        (f"prefix={quote('ÉT')}", [("été", 2)]),
        (f"day={day(1)}", [("storm", 1)]),
        (f"region={FIPS[TULSA]}", [("storm", 1)]),
        ("region=AL&day=", [("storm", 2), ("storm", 1)]),
        ("region=FL", []),
        ("search=TOR", [("storm", 2), ("storm", 1)]),
        ("name=storm&kind=word,group", []),
        ("span=hours", []),
        ("hashtag=storm&offset=1&limit=1", [("storm", 1)]),
    ],
)
def test_alerts_are_filtered(replay_url, query, expected):
    alerts = get(replay_url, f"alerts?{query}")["alerts"]
    assert [(a["hashtag"], a["day"]) for a in alerts] == [(h, str(day(n))) for h, n in expected]


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("alerts?day=yesterday", 400, "day"),
        ("alerts?limit=0", 400, "limit"),
        ("alerts?region=Atlantis", 400, "Atlantis"),
        ("alerts?hastag=storm", 400, "hastag"),
        ("alerts/0123/geojson", 404, "no stored alert"),
        ("topics?kind=tag", 400, "hashtag, word"),
        ("topics/tag/storm", 400, "kind"),
        ("hours/today/stream", 400, "date"),
        ("stories/0123", 404, "no stored story"),
        ("nothing", 404, "not found"),
    ],
)
def test_a_bad_request_is_told_the_cause(replay_url, path, status, cause):
    answer = fetch(f"{replay_url}api/{path}")
    assert answer.status == status and cause in json.load(answer)["error"]


def test_a_hashtag_is_found_however_it_is_typed(replay_url):
    assert get(replay_url, "hashtags/%23STORM") == get(replay_url, "hashtags/storm")
    assert get(replay_url, "hashtags/unused").items() >= {"hashtag": "unused", "days": []}.items()
    assert get(replay_url, "hashtags/%ff%00")["days"] == []


def test_geojson_runs_from_the_region_that_lost_to_the_one_that_gained(replay_url):
    [card] = get(replay_url, f"alerts?day={day(1)}")["alerts"]
    answer = fetch(f"{replay_url}api/alerts/{card['id']}/geojson")
    assert answer.headers["Content-Type"] == "application/geo+json"
    shapes = {}
    for feature in json.load(answer)["features"]:
        shapes.setdefault(
            feature["properties"]["role"], shapely.geometry.shape(feature["geometry"])
        )
    assert shapes.keys() == {"flow", "from", "to", "base", "delta"}
    start, end = shapely.points(shapes["flow"].coords)
    assert shapes["from"].contains(start) and shapes["from"].contains(shapely.Point(TULSA))
    assert shapes["to"].contains(end) and shapes["to"].contains(shapely.Point(BIRMINGHAM))
    assert all(part.exterior.is_ccw for part in shapely.get_parts(shapes["to"]))


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE"])
def test_nothing_can_be_written(replay_url, method):
    assert fetch(f"{replay_url}api/alerts", method=method).status == 405


@pytest.mark.parametrize("path", ["", "api/alerts", "api/nothing"])
def test_every_answer_is_locked_down_and_never_cached(replay_url, path):
    headers = fetch(replay_url + path).headers
    policy = headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy and headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize("bound", ["127.0.0.1", "0.0.0.0"])
def test_however_it_is_bound_it_answers_only_to_its_own_names(report, bound):
    expected = {
        "localhost:80": 200,
        "[::1]:80": 200,
        "192.0.2.7:8080": 200,
        "Maps.Example.:443": 200,
        "localhost.example": 403,
        "maps.example.other.example": 403,
    }

    async def statuses():
        settings = Web(host=bound, allowed_hosts=["maps.example"])
        server = test_utils.TestServer(make_app(ReplayStore(report.parent), settings))
        async with test_utils.TestClient(server) as client:
            return {h: (await client.get("/", headers={"Host": h})).status for h in expected}

    assert asyncio.run(statuses()) == expected


def test_a_taken_port_or_a_wrong_folder_is_one_line(report, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        flags = ["dashboard", "--port", str(taken.getsockname()[1]), "--replay"]
        for folder, cause in [(report.parent, "cannot listen on"), (tmp_path, "holds no")]:
            command = [sys.executable, "-m", "tagdrift", *flags, folder]
            done = subprocess.run(command, capture_output=True, text=True)
            assert done.returncode == 1 and cause in done.stderr and done.stderr.count("\n") == 1
