"""Timelines of a hashtag that Boston uses by day and Seattle by evening."""

import pytest

from tests.streams import BIRMINGHAM, BOSTON, SEATTLE, TULSA, crowd, day, replay, tweet


def usual(number, hours=(0, 24), morning=BOSTON, size=600):
    posts = crowd(number, morning, size, hours=(0, 16)) + crowd(
        number, SEATTLE, size, hours=(16, 24)
    )
    clock = (
        (post, int(post["created_at"][11:13]) + int(post["created_at"][14:16]) / 60)
        for post in posts
    )
    return [post for post, hour in clock if hours[0] <= hour < hours[1]]


@pytest.mark.parametrize("cut", [9, 12.5, 16.1, 17, 18.75, 21])
def test_an_archive_that_ends_mid_day_does_not_alert(tmp_path, cut):
    done = replay(tmp_path, usual(0) + usual(1, (0, cut)))
    assert (done.totals["pairs"], done.alerts) == (1, [])


@pytest.mark.parametrize("cut", [9, 15.9, 20])
def test_an_archive_that_begins_mid_day_does_not_alert(tmp_path, cut):
    done = replay(tmp_path, usual(0, (cut, 24)) + usual(1))
    assert (done.totals["pairs"], done.alerts) == (1, [])


@pytest.mark.parametrize("gap", [(16, 24), (17.3, 22.8), (0, 11), (3.5, 15.5)])
@pytest.mark.parametrize("gapped_day", [1, 4])
def test_an_unannounced_outage_alerts_neither_that_day_nor_the_next(tmp_path, gap, gapped_day):
    posts = [post for number in range(6) if number != gapped_day for post in usual(number)]
    posts += usual(gapped_day, (0, gap[0])) + usual(gapped_day, (gap[1], 24))
    done = replay(tmp_path, posts)
    assert (done.totals["pairs"], done.alerts) == (5, [])


def test_a_capture_that_resumes_mid_day_does_not_alert(tmp_path):
    assert replay(tmp_path, usual(0) + usual(100, (14, 24)) + usual(101)).alerts == []


def test_a_real_move_on_a_partial_day_is_found_on_the_hours_both_cover(tmp_path):
    [alert] = replay(tmp_path, usual(0) + usual(1, (0, 12), morning=TULSA)).alerts
    assert (alert.flows[0].from_.state, alert.flows[0].to.state) == ("MA", "OK")
    assert (alert.hours, alert.count.before, alert.count.after) == (list(range(12)), 450, 450)


@pytest.mark.parametrize("hours", [[(2, 6), (15, 22)], [(15, 22), (2, 6)]], ids=["early", "late"])
def test_a_sparse_streams_quiet_hours_are_no_gap(tmp_path, hours):
    quiet = [tweet(number, 12, TULSA) for number in (*range(8), 10)]
    outbreak = crowd(8, TULSA, 40, hours=hours[0]) + crowd(9, BIRMINGHAM, 200, hours=hours[1])
    [alert] = replay(tmp_path, quiet + outbreak).alerts
    assert (alert.day, len(alert.hours), alert.count.before) == (day(9), 24, 40)


@pytest.mark.parametrize("hours", [(12, 12.0001), (12.25, 13.6), (9, 17), (0, 24)])
def test_two_days_held_at_the_same_times_are_compared_whole(tmp_path, hours):
    posts = crowd(0, TULSA, 100, hours=hours) + crowd(1, BIRMINGHAM, 100, hours=hours)
    [alert] = replay(tmp_path, posts).alerts
    assert (alert.count.before, alert.count.after) == (100, 100)


EVERYTHING = {"topics": ["hashtags", "words", "stream"], "spans": ["day", "drift"]}


@pytest.mark.parametrize("strays", [[-7], [-1], [-40, -7, -6, -5], [9]])
@pytest.mark.parametrize(
    "held",
    [
        [(0, 15.5, 24), (1, 0, 24)],
        [(0, 0, 24), (1, 0, 24), (2, 0, 16.5)],
        [(0, 0, 24), (1, 0, 3), (1, 15, 24), (2, 0, 24)],
        [(0, 0, 16), (1, 0, 24), (2, 0, 24)],
    ],
    ids=["late-start", "early-end", "outage", "outage-on-the-first-day"],
)
def test_stray_posts_do_not_turn_off_the_care_for_partial_days(tmp_path, held, strays):
    posts = [post for number, *hours in held for post in usual(number, hours, size=300)]
    posts += [tweet(number, 12, TULSA) for number in strays]
    done = replay(tmp_path, posts, **EVERYTHING)
    assert done.totals["pairs"] and [alert.text for alert in done.alerts] == []


def test_frames_narrowed_to_common_hours_must_still_reach_the_minimum(tmp_path):
    posts = crowd(0, TULSA, 192) + crowd(1, BIRMINGHAM, 16, hours=(0, 2))
    posts += crowd(0, BOSTON, 720, "#other") + crowd(1, BOSTON, 60, "#other", hours=(0, 2))
    for spans in (["day"], ["day", "hours", "drift"]):
        done = replay(tmp_path, posts, spans=spans)
        assert (done.totals["pairs"], done.alerts) == (1, [])
    [alert] = replay(tmp_path, posts, min_count=16).alerts
    assert (alert.count.before, alert.count.after, alert.hours) == (16, 16, [0, 1])
