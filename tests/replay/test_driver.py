import csv
import json
import random

import pytest

from tagdrift import api
from tagdrift.errors import TagdriftError
from tests.streams import BIRMINGHAM, TULSA, crowd, replay, save

MOVE = crowd(0, TULSA, 60) + crowd(1, BIRMINGHAM, 60)


def contents(folder):
    names = ("alerts.jsonl", "scores.csv", "totals.json", "rejects.jsonl")
    return [(folder / name).read_text() for name in names]


def test_a_bad_line_is_reported_by_place_and_the_totals_add_up(tmp_path):
    path = save(
        tmp_path / "posts.jsonl", [*MOVE, MOVE[0], *crowd(1, None, 3), {"limit": {"track": 5}}]
    )
    path.write_text(path.read_text() + '{"id_str": "1", "text": "cut sh\n')
    done = api.replay(path, tmp_path / "out")
    expected = {
        "read": 126,
        "located": 120,
        "unlocated": 3,
        "duplicate": 1,
        "late": 0,
        "rejected": 1,
        "control": 1,
    }
    assert json.loads((done.folder / "totals.json").read_text()).items() >= expected.items()
    reject = json.loads((done.folder / "rejects.jsonl").read_text())
    assert (reject["source"], reject["line"], len(done.alerts)) == (str(path), 126, 1)
    assert reject["reason"]


def test_order_files_and_processes_change_nothing(tmp_path):
    posts = [
        p
        for n in range(20)
        for p in crowd(0, TULSA, 35, f"#t{n}") + crowd(1, (TULSA, BIRMINGHAM)[n < 4], 40, f"#t{n}")
    ]
    whole = replay(tmp_path, posts)
    random.Random(1).shuffle(posts)
    files = [save(tmp_path / f"{part}.jsonl", posts[part::7]) for part in range(7)]
    parts = api.replay(files, tmp_path / "parts", workers=2)
    assert len(whole.alerts) == 4
    assert contents(parts.folder) == contents(whole.folder)


def test_a_failed_replay_leaves_the_last_one_whole(tmp_path):
    folder = replay(tmp_path, MOVE).folder
    before = contents(folder), sorted(folder.iterdir())
    with pytest.raises(TagdriftError, match="no posts"):
        replay(tmp_path, [{"limit": {"track": 5}}])
    assert (contents(folder), sorted(folder.iterdir())) == before


def test_scores_are_text_to_a_spreadsheet(tmp_path):
    done = replay(tmp_path, MOVE, groups={"=1+1": ["#storm"]})
    with (done.folder / "scores.csv").open() as file:
        [row] = csv.DictReader(file)
    assert (row["hashtag"], row["alert"]) == ("'=1+1", "1")
    assert float(row["emd_km"]) == done.alerts[0].scores.emd_km


def states(alert, end):
    return {getattr(flow, end).state for flow in alert.flows}


def test_the_known_tornado_movements_are_found(shared_data, tmp_path):
    file = shared_data / "posts" / "tornadoes.csv.gz"
    done = api.replay(file, tmp_path, timezone="Etc/GMT+6", min_count=25)
    alerts = {str(alert.day): alert for alert in done.alerts}
    for day, state in [("2011-04-15", "OK"), ("2011-04-27", "TX"), ("2011-05-25", "OK")]:
        assert state in states(alerts[day], "from_") - states(alerts[day], "to")
    assert "NC" in states(alerts["2011-04-16"], "to") - states(alerts["2011-04-16"], "from_")
    assert alerts["2011-04-27"].count.after == 229
    assert "2008-05-23" not in alerts and ",2008-05-23,2008-05-22," in contents(tmp_path)[1]


def test_job_bots_and_slow_drift_do_not_alert_in_the_hurricane_archive(shared_data, tmp_path):
    done = api.replay(shared_data / "posts" / "hurricanes.jsonl.gz", tmp_path)
    assert (done.totals["read"], done.totals["rejected"]) == (63_437, 0)
    scored = {row.partition(",")[0] for row in contents(tmp_path)[1].splitlines()}
    assert {"job", "hurricaneirma"} <= scored - {alert.hashtag for alert in done.alerts}
