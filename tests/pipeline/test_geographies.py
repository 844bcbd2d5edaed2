"""The pipeline on maps other than the default."""

import pytest

from tagdrift.geo import load_geography
from tests.geo.geojson_files import wards, write
from tests.streams import crowd, day, replay
from tests.timeline import Timeline, number_of, reaches, said


def test_two_geographies_run_by_turns_in_one_process(tmp_path):
    city = write(tmp_path / "city.geojson", wards())
    routes = {"us": ("OK", "AL"), "world": ("IT", "ES"), city: ("W1-1", "W9-9")}
    found = []
    for geography, (start, end) in [*routes.items()] * 2:
        timeline = Timeline(2, start, 0, geography=geography).add(0, "#fair", 80)
        [alert] = timeline.add(1, "#fair", 80, end).replay(tmp_path, spans=["day"]).alerts
        assert reaches(alert, end, geography), alert.text
        found.append(alert)
    assert found[:3] == found[3:]


def test_the_last_of_100_000_leaves_keeps_its_own_authors(tmp_path):
    grid = write(tmp_path / "grid.geojson", wards(317, degrees=0.01))
    tree = load_geography(str(grid)).tree
    leaves = {"first": 0, "wrapped": 4096, "wide": 65_536, "last": tree.exact_count - 1}
    assert leaves["last"] >= 100_000
    route = {name: (leaf, leaf if name != "last" else 4097) for name, leaf in leaves.items()}
    posts = [
        post
        for name, stops in route.items()
        for number, leaf in enumerate(stops)
        for post in crowd(number, tree.lonlat[leaf].tolist(), 40, f"#{name}")
    ]
    done = replay(tmp_path, posts, geography=grid, measures="alerts")
    rows = done.counts_table().to_pylist()
    counts = {(r["topic"], r["day"], r["region"]): r["count"] for r in rows if r["topic"]}
    assert counts == {
        (name, day(number), tree.regions[leaf].id): 40
        for name, stops in route.items()
        for number, leaf in enumerate(stops)
    }
    [alert] = done.alerts
    assert alert.hashtag == "last" and reaches(alert, tree.regions[4097].id, grid)


@pytest.mark.parametrize("spike", [0, 2000], ids=["sun", "spike"])
@pytest.mark.parametrize("span", ["day", "hours"])
def test_on_the_world_neither_the_sun_nor_an_evenings_spike_is_movement(tmp_path, span, spike):
    countries = ("JP", "ID", "IN", "TR", "DE", "GB", "BR", "MX", "US")
    timeline = Timeline(3, countries, 1000, rhythm=True, geography="world").daily("#cheers", 500)
    timeline.add(1, "#cheers", spike, clock=(18, 23))
    alerts = timeline.replay(tmp_path, spans=[span]).alerts
    assert said(alert for alert in alerts if not spike or number_of(alert)) == []
