"""What a replay that found nothing tells its user."""

import pytest

from tagdrift.replay.advice import advice
from tagdrift.replay.outputs import open_replay
from tagdrift.replay.sweep import sweep
from tests.streams import BOSTON, TULSA, crowd, day, replay

DELHI = (77.21, 28.61)
MOVE = crowd(0, TULSA, 40) + crowd(1, BOSTON, 40)


def advised(folder, posts, **settings):
    done = replay(folder, posts, **settings)
    return "\n".join(advice(*open_replay(done.folder), done.totals))


def test_a_replay_with_alerts_needs_no_advice(tmp_path):
    assert advised(tmp_path, MOVE) == ""


def test_it_says_what_was_looked_at_what_came_closest_and_what_would_show_it(tmp_path):
    posts = crowd(0, TULSA, 500) + crowd(1, TULSA, 465) + crowd(1, BOSTON, 35)
    posts += crowd(0, TULSA, 50, "#calm") + crowd(1, TULSA, 50, "#calm")
    looked_at, closest, _, remedy = advised(tmp_path, posts).splitlines()
    assert "2 hashtags over 2 days" in looked_at
    assert f"{day(1)}  #storm: 500 → 500" in closest and "7 points" in closest
    min_shift = remedy.partition("--min-shift ")[2].split()[0].rstrip(".")
    [(_, alerts)] = sweep(tmp_path / "out", {"min_shift": [min_shift]})
    assert [alert.hashtag for alert in alerts] == ["storm"]


@pytest.mark.parametrize(
    ("posts", "expected"),
    [
        (crowd(0, TULSA, 100), "span one day"),
        (crowd(0, TULSA, 12) + crowd(1, BOSTON, 9), "--min-count 30: the largest day has 12"),
        (crowd(0, TULSA, 40) + crowd(9, BOSTON, 40), "two days in a row"),
        (crowd(0, None, 40) + crowd(1, None, 40), "No post could be placed"),
    ],
    ids=["short", "small", "broken", "unplaced"],
)
def test_it_names_what_the_archive_lacks(tmp_path, posts, expected):
    assert expected in advised(tmp_path, posts)


def test_posts_from_abroad_get_the_flag_and_no_other_advice(tmp_path):
    [line] = advised(tmp_path, crowd(0, DELHI, 50) + crowd(1, DELHI, 50)).splitlines()
    assert line.startswith("100 posts are from outside") and "--geography world" in line


def test_the_flag_is_named_beside_alerts_when_many_posts_are_abroad(tmp_path):
    assert "--geography" in advised(tmp_path, MOVE + crowd(1, DELHI, 60))
    assert advised(tmp_path, MOVE + crowd(1, DELHI, 5)) == ""
