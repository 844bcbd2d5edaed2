"""A replay replaces the files of an earlier replay, and no others."""

import pytest

from tagdrift import api
from tagdrift.errors import TagdriftError
from tests.streams import BIRMINGHAM, TULSA, crowd, replay, save

MOVE = crowd(0, TULSA, 40) + crowd(1, BIRMINGHAM, 40)
NAMES = ["alerts.jsonl", "rejects.jsonl", "scores.csv", "totals.json", "report.html"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("through", ["itself", "link", "folder"])
def test_the_input_is_never_replaced(tmp_path, through):
    (out := tmp_path / "mine").mkdir()
    posts = save(out / "alerts.jsonl", MOVE)
    (link := tmp_path / "link.jsonl").symlink_to(posts)
    before = contents(out)
    with pytest.raises(TagdriftError, match="use another --out"):
        api.replay({"itself": posts, "link": link, "folder": out}[through], out)
    assert contents(out) == before


@pytest.mark.parametrize("after_a_replay", [False, True])
@pytest.mark.parametrize("name", [*NAMES, "frames.sqlite"])
def test_a_strangers_file_is_never_replaced(tmp_path, name, after_a_replay):
    (out := tmp_path / "out").mkdir()
    if after_a_replay:
        replay(tmp_path, MOVE)
    (out / name).write_text("my notes on tagdrift")
    before = contents(out)
    with pytest.raises(TagdriftError, match="use another --out"):
        replay(tmp_path, MOVE)
    assert contents(out) == before


def test_an_earlier_replay_is_replaced_and_other_files_stay(tmp_path):
    out = replay(tmp_path, MOVE).folder
    posts = save(out / "posts.jsonl", MOVE[:40])
    assert api.replay(posts, out).alerts == api.open_replay(out).alerts == []
    assert len(posts.read_text().splitlines()) == 40
