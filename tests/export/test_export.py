import csv
import json
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import pytest
import shapely
from click.testing import CliRunner

from tagdrift import api
from tagdrift.cli import tagdrift
from tests.export.moves import BOSTON, TULSA, moving_posts

FORMULA = "=1+1"
ONLY_DAYS = {"topics": ["hashtags"], "spans": ["day"]}


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    return api.replay(
        pa.Table.from_pylist(moving_posts(FORMULA)), tmp_path_factory.mktemp("replay"), **ONLY_DAYS
    )


def export(replayed, out, *options):
    return CliRunner().invoke(
        tagdrift, ["export", str(replayed.folder), "--out", str(out), *options]
    )


def test_parquet_holds_each_author_once_under_their_smallest_region(replayed, tmp_path):
    out = tmp_path / "new/counts.parquet"
    assert export(replayed, out).stdout.startswith("Wrote 6 counts")
    rows = [row for row in pq.read_table(out).to_pylist() if row["kind"] != "stream"]
    assert [
        (row["topic"], row["day"], row["region"], row["level"], row["count"]) for row in rows
    ] == [
        (FORMULA, date(2021, 5, 1), "40143", "county", 80),
        (FORMULA, date(2021, 5, 1), "TX", "state", 1),
        (FORMULA, date(2021, 5, 2), "25025", "county", 80),
    ]


def test_text_stays_text_in_a_spreadsheet_and_whole_in_a_notebook(replayed, tmp_path):
    export(replayed, out := tmp_path / "counts.csv", "--min-count", "81")
    rows = [row for row in csv.DictReader(out.read_text().splitlines()) if row["topic"]]
    assert [(row["topic"], row["count"]) for row in rows] == [("'=1+1", "80"), ("'=1+1", "1")]
    assert replayed.scores_table()["topic"].to_pylist() == [FORMULA]


def test_gdal_opens_the_geojson(replayed, tmp_path):
    export(replayed, out := tmp_path / "alerts.geojson")
    meta, table = pyogrio.read_arrow(out)
    shapes = shapely.from_wkb(table["wkb_geometry"].to_pylist())
    assert (meta["crs"], shapely.is_valid(shapes).all()) == ("EPSG:4326", True)
    assert set(table["alert"].to_pylist()) == {replayed.alerts[0].id}
    first = dict(zip(table["role"].to_pylist()[::-1], shapes[::-1], strict=True))
    assert first["from"].contains(shapely.Point(TULSA))
    assert first["to"].distance(shapely.Point(BOSTON)) < 0.05
    assert first["flow"].hausdorff_distance(shapely.LineString([TULSA, BOSTON])) < 1


def test_a_flow_across_the_antimeridian_is_cut_there(tmp_path):
    posts = [
        post | {"lon": 174.8, "lat": -36.9} if post["lon"] == BOSTON[0] else post
        for post in moving_posts()
    ]
    replayed = api.replay(pa.Table.from_pylist(posts), tmp_path, geography="world", **ONLY_DAYS)
    export(replayed, out := tmp_path / "alerts.geojson")
    west, east = json.loads(out.read_text())["features"][0]["geometry"]["coordinates"]
    assert (west[1][0], east[0][0], west[1][1]) == (-180, 180, east[0][1])
    assert east[1][1] < west[1][1] < west[0][1]


@pytest.mark.parametrize(
    ("name", "reason"), [("a.xlsx", "must end in"), ("scores.csv", "own files")]
)
def test_an_unfit_name_is_refused(replayed, name, reason):
    assert reason in str(export(replayed, replayed.folder / name).exception)
