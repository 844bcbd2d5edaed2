import random
from itertools import product

import msgspec

from tests.streams import BIRMINGHAM, BOSTON, CHICAGO, SEATTLE, TULSA, crowd, day, replay, tweet


def move(number=0, text="#storm"):
    return crowd(number, TULSA, 60, text) + crowd(number + 1, BIRMINGHAM, 90, text)


def test_a_move_alerts_with_its_direction(tmp_path):
    [alert] = replay(tmp_path, move()).alerts
    assert (alert.kind, alert.hashtag, alert.previous_day, alert.day) == (
        "movement",
        "storm",
        day(0),
        day(1),
    )
    assert (alert.flows[0].from_.state, alert.flows[0].to.state) == ("OK", "AL")
    assert alert.text.startswith("#storm moved from") and alert.text.endswith("activity rose 50%")


def test_only_consecutive_days_both_at_min_count_are_compared(tmp_path):
    posts = crowd(0, TULSA, 60) + crowd(2, BOSTON, 60) + crowd(3, TULSA, 29) + crowd(4, BOSTON, 60)
    assert replay(tmp_path, posts).totals["pairs"] == 0
    assert replay(tmp_path, posts, min_count=29).totals["pairs"] == 2


def test_one_account_posting_5000_times_does_not_alert(tmp_path):
    steady = crowd(0, BOSTON, 100) + crowd(1, BOSTON, 100)
    spam = crowd(1, SEATTLE, 5000, author=7)
    assert replay(tmp_path, steady + spam).alerts == []
    assert len(replay(tmp_path, steady + spam, count="posts").alerts) == 1


def test_watch_and_ignore_choose_what_is_scored(tmp_path):
    posts = move(text="#a #b #c")
    for settings, expected in [
        ({"watch": ["#A", "b"]}, ["a", "b"]),
        ({"ignore": ["#B"]}, ["a", "c"]),
        ({"watch": ["a"], "groups": {"g": ["#c"]}}, ["a", "g"]),
    ]:
        assert [alert.hashtag for alert in replay(tmp_path, posts, **settings).alerts] == expected


def test_episodes_and_unusualness_come_from_earlier_days_alone(tmp_path):
    route = [TULSA] * 9 + [BIRMINGHAM, BOSTON, BOSTON, SEATTLE]
    posts = [post for number, where in enumerate(route) for post in crowd(number, where, 40)]
    alerts = replay(tmp_path, posts).alerts
    episodes = [(alert.day, alert.episode.status, alert.episode.since) for alert in alerts]
    assert episodes == [
        (day(9), "opens", day(9)),
        (day(10), "continues", day(9)),
        (day(12), "opens", day(12)),
    ]
    assert (alerts[0].unusual.history_days, alerts[0].unusual.percentile) == (8, 100)
    assert replay(tmp_path, posts[: 40 * 11]).alerts == alerts[:2]


def test_a_new_hashtag_has_too_little_history(tmp_path):
    [alert] = replay(tmp_path, move()).alerts
    assert (alert.unusual.history_days, alert.unusual.percentile) == (0, None)


def outage(hashtags):
    """Seattle drops out of every hashtag on day 1, when #tour also leaves Tulsa."""
    text = " ".join(f"#tag{number}" for number in range(hashtags))
    posts = (
        crowd(0, SEATTLE, 100, text)
        + crowd(0, TULSA, 80, "#tour")
        + crowd(1, BIRMINGHAM, 80, "#tour")
    )
    return posts + [
        p for n in (0, 1) for where in (BOSTON, CHICAGO) for p in crowd(n, where, 100, text)
    ]


def test_a_shift_of_the_whole_stream_is_one_alert_and_real_moves_survive_it(tmp_path):
    shift, tour = replay(tmp_path, outage(25)).alerts
    assert (shift.kind, shift.hashtag, shift.flows[0].from_.state) == ("stream_shift", None, "WA")
    assert (tour.hashtag, tour.flows[0].to.state) == ("tour", "AL")


def test_too_few_hashtags_alert_one_by_one(tmp_path):
    assert [alert.kind for alert in replay(tmp_path, outage(10)).alerts] == ["movement"] * 11


def reports(number, where, size):
    rng = random.Random(f"{number}{where}")
    words = ["".join(letters) for letters in product("bdfgklmn", "aeiou", ("rk", "st", "mp"))]
    texts = (f"#storm damage {' '.join(rng.sample(words, 9))}" for _ in range(size))
    return [tweet(number, at * 24 / size, where, text) for at, text in enumerate(texts)]


def test_posts_come_from_the_regions_that_gained_and_are_never_deleted_ones(tmp_path):
    gained = reports(1, BIRMINGHAM, 900)
    posts = reports(0, TULSA, 900) + reports(1, TULSA, 100) + gained
    [alert] = replay(tmp_path, posts).alerts
    texts = {post["id_str"]: post["text"] for post in gained}
    assert len(alert.posts) == 5
    assert all(texts[post.id] == post.text and post.url.endswith(post.id) for post in alert.posts)
    assert b"text" not in msgspec.json.encode(alert.without_text().posts)

    assert replay(tmp_path, random.Random(1).sample(posts * 2, len(posts) * 2)).alerts == [alert]

    notices = [{"delete": {"status": {"id_str": post.id}}} for post in alert.posts]
    [again] = replay(tmp_path, posts + notices).alerts
    assert len(again.posts) == 5
    assert not {post.id for post in again.posts} & {post.id for post in alert.posts}
