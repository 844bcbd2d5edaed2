"""The pipeline on maps other than the default."""

from tagdrift import api
from tagdrift.geo import load_geography
from tests.geo.geojson_files import wards, write
from tests.streams import crowd, day, save
from tests.timeline import Timeline, reaches, said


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
    settings = {"geography": grid, "day_start": 0}
    file = save(tmp_path / "posts.jsonl", posts)
    assert api.frames(file, **settings) == {
        (name, day(number)): {tree.regions[leaf].id: 40}
        for name, stops in route.items()
        for number, leaf in enumerate(stops)
    }
    [alert] = api.replay(
        file, tmp_path / "out", topics=["hashtags"], spans=["day"], **settings
    ).alerts
    [flow] = alert.flows
    assert (flow.from_.id, flow.to.id) == tuple(tree.regions[leaf].id for leaf in route["last"])


def test_on_the_world_neither_the_sun_nor_an_evenings_spike_is_movement(tmp_path):
    countries = ("JP", "ID", "IN", "TR", "DE", "GB", "BR", "MX", "US")
    timeline = Timeline(4, countries, 1000, rhythm=True, geography="world").daily("#cheers", 500)
    timeline.add(2, "#cheers", 2000, clock=(18, 23))
    assert said(timeline.replay(tmp_path).alerts) == []
