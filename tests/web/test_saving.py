"""The files that a report saves, with no server behind it."""

import csv
import json

import pytest
import shapely

from tests.streams import BIRMINGHAM, FIPS, TULSA, crowd, day
from tests.web.client import get
from tests.web.reports import report_of


def saved(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path().read_text(encoding="utf-8-sig")


def test_its_geojson_is_that_of_the_api(page, report, replay_url):
    page.goto(f"{report.as_uri()}#/alerts")
    ours = json.loads(saved(page, "Save GeoJSON"))["features"]
    ids = [card["id"] for card in get(replay_url, "alerts")["alerts"]]
    theirs = [f for id_ in ids for f in get(replay_url, f"alerts/{id_}/geojson")["features"]]
    assert [f["properties"] for f in ours] == [f["properties"] for f in theirs] != []
    for pair in zip(ours, theirs, strict=True):
        one, other = (shapely.geometry.shape(feature["geometry"]) for feature in pair)
        assert one.bounds == pytest.approx(other.bounds, abs=0.01)
        assert one.area == pytest.approx(other.area)
        assert not one.area or all(part.exterior.is_ccw for part in shapely.get_parts(one))


def test_an_alert_and_a_topic_save_their_counts(page, report, alert_url):
    page.goto(alert_url)
    assert list(csv.reader(saved(page, "Save CSV").splitlines())) == [
        ["region_id", "region", "before", "after"],
        [FIPS[BIRMINGHAM], "Jefferson County, AL", "0", "90"],
        [FIPS[TULSA], "Tulsa County, OK", "60", "0"],
    ]
    page.get_by_role("link", name="All days of").click()
    page.locator("#map").wait_for()
    rows = list(csv.DictReader(saved(page, "Save CSV").splitlines()))
    assert [(row["day"], row["count"]) for row in rows] == [
        (str(day(number)), count) for number, count in enumerate(["60", "90", "40"])
    ]


def test_a_name_stays_text_in_a_spreadsheet(page, tmp_path):
    posts = crowd(0, TULSA, 60) + crowd(1, BIRMINGHAM, 60)
    page.goto(report_of(tmp_path, posts, groups={"=1+1": ["#storm"]}).as_uri())
    rows = csv.DictReader(saved(page, "Save CSV").splitlines())
    [row] = [row for row in rows if row["topic_kind"] == "group"]
    assert row["topic"] == "'=1+1" and row["text"].startswith("'=1+1 moved")
