from pathlib import Path

import pytest

from tagdrift import api
from tagdrift.errors import TagdriftError
from tagdrift.simulate import Simulation, write
from tests.streams import BOSTON, FIPS, TULSA


def test_geotag_takes_strings_and_points():
    found = api.geotag(["Tulsa, OK", BOSTON, "in your heart", None])
    assert [region and region.id for region in found] == [FIPS[TULSA], FIPS[BOSTON], None, None]
    assert api.geotag([]) == []


def test_frames_are_plain_mappings():
    before, after = {FIPS[TULSA]: 50}, {FIPS[BOSTON]: 80}
    assert api.measure(before, after).emd_km == pytest.approx(2250, rel=0.02)
    summary = api.summarise(before, after, size=3)
    assert {region.change for region in summary.delta} >= {-50, 80}


@pytest.mark.parametrize("frame", [{}, {"OK": 1}, {40143: 1}, {"40143": -1}, {"40143": 0.5}])
def test_a_bad_frame_is_refused(frame):
    with pytest.raises(TagdriftError):
        api.measure(frame, {"40143": 1})


def test_a_misspelt_setting_is_refused(tmp_path):
    with pytest.raises(TagdriftError, match="did you mean timezone"):
        api.replay("posts.jsonl", tmp_path, time_zone="UTC")


def test_the_documented_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write("posts.jsonl", Simulation(days=3, tweet_bytes=0))
    page = (Path(__file__).parents[1] / "docs" / "python.md").read_text()
    exec(page.split("```python")[1].split("```")[0])
    printed = capsys.readouterr().out
    assert printed.startswith("42101 Philadelphia") and "\n2025-03-05 #" in printed
