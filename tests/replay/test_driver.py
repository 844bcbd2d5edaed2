import csv
import json
import random

import pytest

from tagdrift import api
from tagdrift.errors import TagdriftError
from tagdrift.pipeline import STREAM, Period, layout
from tagdrift.replay.outputs import open_replay
from tests.streams import BIRMINGHAM, HASHTAGS_BY_DAY, TULSA, crowd, replay, save
from tests.timeline import Timeline

MOVE = crowd(0, TULSA, 60) + crowd(1, BIRMINGHAM, 60)


def contents(folder):
    names = ("alerts.jsonl", "scores.csv", "totals.json", "rejects.jsonl")
    return [(folder / name).read_text() for name in names]


def test_a_bad_line_is_reported_by_place_and_the_totals_add_up(tmp_path):
    path = save(
        tmp_path / "posts.jsonl", [*MOVE, MOVE[0], *crowd(1, None, 3), {"limit": {"track": 5}}]
    )
    path.write_text(path.read_text() + '{"id_str": "1", "text": "cut sh\n')
    done = api.replay(path, tmp_path / "out", **HASHTAGS_BY_DAY)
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
    parts = api.replay(files, tmp_path / "parts", workers=2, **HASHTAGS_BY_DAY)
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


def test_two_workers_give_the_same_hours_words_and_stories_as_one(tmp_path):
    timeline = Timeline(3, chatter=400).daily("#flood water", 300)
    timeline.add(1, "#flood water rising", 200, "houston-tx", hours=(10, 14), own_words=5)
    timeline.add(2, "quake", 60, "napa-ca", hours=(0, 2), own_words=5)
    one, table = timeline.replay(tmp_path, measures="all"), timeline.table()
    rows = random.Random(1).sample(range(len(table)), len(table))
    two = api.replay([table.take(rows[part::5]) for part in range(5)], tmp_path / "two", workers=2)
    assert {alert.span for alert in one.alerts} == {"hours", "day"}
    assert contents(two.folder) == contents(one.folder)


def test_a_finished_replays_store_holds_no_text_and_no_rare_word(tmp_path):
    timeline = Timeline(2, chatter=50).daily("#storm", 40).add(1, "secretive", 2)
    archive, _ = open_replay(timeline.replay(tmp_path).folder)
    for day in archive.days():
        assert not list(archive.store.chunks(day, layout.lanes(Period(day))))
        assert {str(topic) for _, topic in archive.frames(day).topics()} == {"#storm", str(STREAM)}
