"""A folder that 0.1.0's replay wrote opens whole, and stays as it is."""

import csv
import gc
import json
import shutil
from collections import Counter

import numpy as np
import pytest
from click.testing import CliRunner

from tagdrift import api
from tagdrift.cli import tagdrift
from tagdrift.errors import TagdriftError
from tagdrift.migration import format_1
from tagdrift.pipeline import STREAM, Topic
from tagdrift.replay import outputs
from tagdrift.replay.compare import compare
from tests.migration import world
from tests.migration.release import alerts_in, narrowed, without
from tests.streams import HASHTAGS_BY_DAY, day, save
from tests.web.client import get
from tests.web.conftest import _dashboard as dashboard


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def run(*arguments):
    result = CliRunner().invoke(tagdrift, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def posts(tmp_path_factory):
    return save(tmp_path_factory.mktemp("world") / "posts.jsonl", world.posts(range(4)))


@pytest.fixture(scope="module")
def old(release, posts):
    """Read-only. That does not bind root, so its bytes are compared too."""
    folder = release.replay(posts, posts.parent / "old", *world.FLAGS, "--min-shift", 0.11)
    before = contents(folder)
    for path in (*folder.iterdir(), folder):
        path.chmod(0o555)
    yield folder
    folder.chmod(0o755)
    assert contents(folder) == before


def writable_copy(old, tmp_path):
    copy = shutil.copytree(old, tmp_path / "copy", copy_function=shutil.copyfile)
    copy.chmod(0o755)
    return copy


def test_alerts_scores_and_totals_are_those_that_it_wrote(old, tmp_path):
    archive, rules = outputs.open_replay(old)
    _, totals = outputs.write(tmp_path, archive, Counter(), {})

    assert (rules.day_start, rules.min_shift, rules.groups) == (0, 0.11, world.SETTINGS["groups"])
    theirs = [without(alert, "schema_version") for alert in alerts_in(old)]
    for alert in theirs:
        alert["posts"] = [without(post, "text") for post in alert["posts"]]
    ours = alerts_in(tmp_path)
    assert narrowed(ours, theirs) == theirs
    assert {alert["topic"]["kind"] for alert in ours} == {"hashtag", "group", "stream"}
    netted = [a["day"] for a in ours if a["net_of_stream"] and a["hashtag"] == "gales"]
    assert netted == [str(day(1)), str(day(2))]
    gales = [alert for alert in ours if alert["hashtag"] == "gales"]
    assert {alert["story"] for alert in gales} == {gales[0]["id"]}
    assert gales[0]["window"]["after"]["start"] == "2024-03-02T06:00:00Z"

    def rows(folder):
        lines = (folder / outputs.SCORES).read_text().splitlines()
        return sorted(csv.DictReader(lines), key=lambda row: (row["day"], row["hashtag"]))

    assert narrowed(rows(tmp_path), rows(old)) == rows(old)
    old_totals = json.loads((old / outputs.TOTALS).read_text())
    assert narrowed(totals, old_totals) == old_totals


def test_frames_are_those_of_a_new_replay_but_claim_no_stream(old, posts, tmp_path):
    api.replay(posts, tmp_path, **world.SETTINGS, **HASHTAGS_BY_DAY)
    (converted, _), (fresh, _) = outputs.open_replay(old), outputs.open_replay(tmp_path)
    assert converted.days() == fresh.days()
    for each in fresh.days():
        topics = [topic for _, topic in fresh.frames(each).topics()]
        assert [topic for _, topic in converted.frames(each).topics()] == topics
        topics.remove(STREAM)
        for hours in (0xFFFFFF, 0xFFF):
            counts = [fresh.frame(topic, each).counts(hours) for topic in topics]
            assert np.array_equal([converted.frame(t, each).counts(hours) for t in topics], counts)
            assert np.array_equal(converted.frame(STREAM, each).counts(hours), sum(counts))
        covers = converted.tally(each).tracking.covers
        assert all(map(covers, topics))
        assert not any(map(covers, [STREAM, Topic("word", "brisket"), Topic("hashtag", "gale")]))
        for alert in converted.alerts(each):
            sizes = [frame.sum() for frame in converted.pairs(each)[alert.id]]
            assert sizes == [alert.count.before, alert.count.after]


def test_compare_sweep_and_export_read_it(old, tmp_path):
    [alert] = [a for a in alerts_in(old) if (a["hashtag"], a["day"]) == ("gales", str(day(3)))]
    compared = json.loads(run("compare", old, "gales", day(2), day(3), "--json"))
    assert (compared["count"], compared["scores"]) == (alert["count"], alert["scores"])

    swept = run("sweep", old, "--alpha", 0.001, "--min-shift", 0.11, "--json").splitlines()
    assert {json.loads(line)["id"] for line in swept} == {a["id"] for a in alerts_in(old)}

    run("export", old, "--out", tmp_path / "counts.csv")
    counts = (tmp_path / "counts.csv").read_text()
    assert "gales" in counts and "stream" not in counts
    with pytest.raises(TagdriftError, match="not counted"):
        compare(old, "*", str(day(2)), str(day(3)))
    run("export", old, "--out", tmp_path / "alerts.geojson")
    assert alert["id"] in (tmp_path / "alerts.geojson").read_text()


def test_evaluate_reads_it(old, tmp_path):
    pairs = json.loads((old / outputs.TOTALS).read_text())["pairs"]
    assert json.loads(run("evaluate", writable_copy(old, tmp_path), "--json"))["pairs"] == pairs


def test_the_dashboard_shows_every_alert(old):
    with dashboard("--replay", old) as url:
        assert get(url, "alerts")["total"] == len(alerts_in(old))
        for alert in alerts_in(old):
            assert get(url, f"alerts/{alert['id']}")["text"] == alert["text"]
            assert get(url, f"alerts/{alert['id']}/frames")
        for path in ("overview", "stories", "topics", "hashtags/gales"):
            assert get(url, path)
        assert get(url, "topics/stream")["days"] == []


def test_a_new_replay_may_replace_it(old, posts, tmp_path):
    copy = writable_copy(old, tmp_path)
    api.replay(posts, copy, **world.SETTINGS, **HASHTAGS_BY_DAY)
    assert {alert["schema_version"] for alert in alerts_in(copy)} == {2}


def test_the_converted_copy_goes_with_its_archive(old):
    archive, _ = outputs.open_replay(old)
    scratch = archive.store.path.parent
    assert scratch.exists()
    del archive
    gc.collect()
    assert not scratch.exists()


def test_a_damaged_file_is_refused(old, tmp_path):
    frames = writable_copy(old, tmp_path) / outputs.FRAMES
    frames.write_bytes(frames.read_bytes()[:20_000])
    with pytest.raises(TagdriftError, match="is damaged"):
        outputs.open_replay(frames.parent)


def test_every_zone_keeps_its_counties(release):
    script = """
import json
from tagdrift.geo import tree
from tagdrift.movement.zones import zones
count = len(zones().totals(tree().population[: tree().county_count]))
print(json.dumps([sorted(zones().counties(zone).tolist()) for zone in range(count)]))
"""
    zones = format_1.geography().zones
    for number, counties in enumerate(json.loads(release.python("-c", script))):
        leaves = np.sort(zones.leaves(format_1.zone(number)))
        assert leaves[leaves < format_1.COUNTIES].tolist() == counties
