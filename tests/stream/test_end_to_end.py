"""A fed archive gives the alerts of its replay, field for field and in the same order."""

import json
from datetime import date
from pathlib import Path

import jsonschema

from tests.stream.deployment import without_text

SCHEMAS = Path(__file__).parents[2] / "schemas"


def fed_alerts(live, archive, scorers=1):
    live.run("feed", archive)
    # The workers are told no more than the namespace has recorded.
    geography = live.environment.pop("TAGDRIFT_GEOGRAPHY", "us")
    for service in ["ingest", *["score"] * scorers]:
        live.start(service)
    expected = live.replayed_alerts(archive, "--geography", geography)
    totals = json.loads((live.folder / "replay" / "totals.json").read_text())
    live.wait_until_scored(date.fromisoformat(totals["last_day"]))

    alerts = live.alerts()
    assert any(post["text"] for alert in expected for post in alert["posts"])
    has_text = "TAGDRIFT_PUBLISH_TEXT" in live.environment
    assert alerts == (expected if has_text else without_text(expected))
    outcomes = live.state().outcomes
    assert (sum(outcomes.values()), outcomes["late"]) == (totals["read"], 0)
    validator = jsonschema.Draft202012Validator(json.loads((SCHEMAS / "alert.json").read_text()))
    for alert in alerts[:20]:
        validator.validate(alert)
    return alerts


def simulated(live):
    archive = live.folder / "posts.jsonl"
    live.run("simulate", "--out", archive, "--days", 5, "--format", "flat")
    return archive


def test_six_years_of_tornadoes_give_their_four_known_movements(deploy, shared_data):
    live = deploy(timezone="Etc/GMT+6", min_count=25)
    alerts = fed_alerts(live, shared_data / "posts" / "tornadoes.csv.gz")
    days = {a["day"] for a in alerts if (a["hashtag"], a["span"]) == ("tornado", "day")}
    assert days >= {"2011-04-15", "2011-04-16", "2011-04-27", "2011-05-25"}
    assert "2008-05-23" not in days
    assert [json.loads(line) for line in live.run("alerts").stdout.splitlines()] == alerts


def test_the_texas_floods_alert_by_the_hour_too_on_two_scorers(deploy, shared_data):
    [archive] = (shared_data / "posts" / "disasters").glob("texas-2015*")
    alerts = fed_alerts(deploy(day_start="auto", publish_text=True), archive, scorers=2)
    assert {"day", "hours"} <= {alert["span"] for alert in alerts}


def test_the_world(deploy):
    live = deploy(day_start="auto", geography="world")
    alerts = fed_alerts(live, simulated(live))
    assert len({flow["to"]["country"] for alert in alerts for flow in alert["flows"]}) > 1


def test_a_users_own_regions(deploy, tmp_path):
    def ward(column, row):
        west, south, side = 2.2 + column * 0.03, 48.8 + row * 0.03, 0.03
        ring = [[west + x * side, south + y * side] for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]
        return {
            "type": "Feature",
            "properties": {"id": f"w{column}-{row}", "name": f"Ward {column}-{row}"},
            "geometry": {"type": "Polygon", "coordinates": [[*ring, ring[0]]]},
        }

    wards = [ward(column, row) for column in range(8) for row in range(8)]
    path = tmp_path / "wards.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": wards}))
    live = deploy(day_start="auto", geography=path)
    assert any("Ward" in alert["text"] for alert in fed_alerts(live, simulated(live)))
