from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from tagdrift import api
from tagdrift.errors import TagdriftError
from tagdrift.simulate import Simulation, write
from tests.export.moves import BOSTON, FIPS, TULSA, moving_posts


def test_geotag_takes_strings_and_points():
    found = api.geotag(["Tulsa, OK", BOSTON, "in your heart", None, np.nan, (np.nan, 1), (500, 0)])
    assert [region and region.id for region in found] == [FIPS[TULSA], FIPS[BOSTON], *[None] * 5]
    assert api.geotag([]) == []


@pytest.mark.parametrize(
    "holder",
    [np.array, pd.DataFrame, pd.Series, pa.array, lambda rows: pl.DataFrame(rows, orient="row")],
)
def test_geotag_takes_points_in_any_array(holder):
    assert [region.id for region in api.geotag(holder([TULSA, BOSTON]))] == [*FIPS.values()]


def test_geotag_takes_one_string_whole_and_refuses_loose_numbers():
    assert api.geotag("Philly").id == "42101"
    with pytest.raises(TagdriftError, match="longitude, latitude"):
        api.geotag(TULSA)


def test_a_state_is_an_answer_only_when_asked_for_or_abroad():
    assert api.geotag("Texas") is None
    assert api.geotag("Texas", coarse=True).id == "TX"
    assert api.geotag("India", geography="world").id == "IN"


@pytest.mark.parametrize("holder", [pd.DataFrame, pl.DataFrame, pa.Table.from_pylist])
def test_frames_are_made_from_any_table(holder):
    table = holder(moving_posts())
    first, second = ("storm", date(2021, 5, 1)), ("storm", date(2021, 5, 2))
    assert api.frames(table) == {first: {FIPS[TULSA]: 80}, second: {FIPS[BOSTON]: 80}}
    assert api.frames([table], coarse=True, min_count=81) == {first: {FIPS[TULSA]: 80, "TX": 1}}


def test_frames_in_another_geography_are_measured_in_it():
    before, after = api.frames(pd.DataFrame(moving_posts()), geography="world").values()
    assert api.measure(before, after, geography="world").emd_km == pytest.approx(2300, rel=0.1)
    assert api.summarise(before, after, geography="world").delta


def test_frames_warn_of_records_that_were_not_read():
    posts = moving_posts()
    with pytest.warns(match="1 records could not be read.*'soon' is not a time"):
        api.frames(pd.DataFrame([*posts, posts[0] | {"created_at": "soon"}]))


def test_a_replay_gives_tables_now_and_later(tmp_path):
    replayed = api.replay(
        pd.DataFrame(moving_posts()), tmp_path, topics=["hashtags"], spans=["day"]
    )
    assert "author=user" in replayed.notes[0]
    for each in (replayed, api.open_replay(tmp_path)):
        [alert], [score] = each.alerts_table().to_pylist(), each.scores_table().to_pylist()
        assert (alert["id"], alert["text"]) == (replayed.alerts[0].id, replayed.alerts[0].text)
        for row in (alert, score):
            assert (row["topic"], row["day"], row["after"]) == ("storm", date(2021, 5, 2), 80)
            assert row["emd_km"] == pytest.approx(2250, rel=0.03)
        assert each.counts_table().to_pandas().query("topic == 'storm'")["count"].tolist() == [
            80,
            1,
            80,
        ]


def test_tables_with_no_rows_keep_their_columns(tmp_path):
    replayed = api.replay(pd.DataFrame(moving_posts()[:1]), tmp_path)
    for table in (replayed.alerts_table(), replayed.scores_table(), replayed.counts_table(9)):
        assert (len(table), table.schema.field("day").type) == (0, pa.date32())


def test_frames_are_plain_mappings():
    before, after = {FIPS[TULSA]: 50}, {FIPS[BOSTON]: 80}
    assert api.measure(before, after).emd_km == pytest.approx(2250, rel=0.02)
    summary = api.summarise(before, after, size=3)
    assert {region.change for region in summary.delta} >= {-50, 80}


@pytest.mark.parametrize("frame", [{}, {"US": 1}, {40143: 1}, {"40143": -1}, {"40143": 0.5}])
def test_a_bad_frame_is_refused(frame):
    with pytest.raises(TagdriftError):
        api.measure(frame, {"40143": 1})


def test_a_misspelt_setting_is_refused(tmp_path):
    with pytest.raises(TagdriftError, match="did you mean timezone"):
        api.replay("posts.jsonl", tmp_path, time_zone="UTC")


def test_the_documented_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write("posts.jsonl", Simulation(days=3, posts_per_day=6000, tweet_bytes=0))
    page = (Path(__file__).parents[1] / "docs" / "python.md").read_text()
    exec(page.split("```python")[1].split("```")[0])
    printed = capsys.readouterr().out
    assert printed.startswith("42101 Philadelphia") and "\n2025-03-05 #" in printed
