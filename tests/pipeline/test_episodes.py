"""What a topic does over days and weeks: drifts, returns and habits."""

import pytest

from tests.streams import day
from tests.timeline import Timeline, number_of, reaches, said, stories

BY_DAYS = {"spans": ["day", "drift"], "topics": ["hashtags", "words"]}


def drifting(text, days=7):
    """Three points a day of 400 authors go to Tampa, where a fifth of them are at first."""
    timeline = Timeline(days, chatter=0).daily("", 3000, own_words=0)
    for number in timeline.days:
        moved = 80 + 12 * number
        timeline.add(number, text, 400 - moved, "miami-fl").add(number, text, moved, "tampa-fl")
    return timeline


def test_a_drift_that_no_two_days_show_is_one_story(tmp_path):
    timeline = drifting("#irma storm", 9)
    assert timeline.replay(tmp_path, spans=["day"]).alerts == []
    alerts = timeline.replay(tmp_path, **BY_DAYS).alerts
    assert ({a.span for a in alerts}, stories(alerts)) == ({"drift"}, 1), said(alerts)
    first = alerts[0]
    days = (first.day - first.previous_day).days
    assert reaches(first, "tampa-fl") and f" over {days} days;" in first.text
    assert (first.count.before, first.count.after) == (400, 400)


@pytest.mark.parametrize("between", [1, 2, 3, 5, 6])
def test_a_move_is_found_across_days_under_the_minimum(tmp_path, between):
    timeline = Timeline(between + 2, chatter=600).daily("#tour", 10, days=range(1, between + 1))
    timeline.add(0, "#tour", 50, "miami-fl").add(between + 1, "#tour", 50, "denver-co")
    [alert] = timeline.replay(tmp_path, **BY_DAYS).alerts
    assert number_of(alert) == between + 1 and reaches(alert, "denver-co")


def test_a_move_that_stays_is_not_told_again_as_a_drift(tmp_path):
    timeline = Timeline(11, chatter=600).daily("#tour band", 60, "miami-fl", days=range(3))
    timeline.daily("#tour band", 60, "denver-co", days=range(3, 11))
    alerts = timeline.replay(tmp_path, **BY_DAYS).alerts
    assert [(number_of(alert), alert.span) for alert in alerts] == [(3, "day")], said(alerts)


def test_regular_authors_do_not_drift(tmp_path):
    timeline = Timeline(8, chatter=0)
    for state in ("TX", "OH", "WA", "FL", "NY"):
        timeline.daily("#daily", 40, state, accounts=[f"{state}{n}" for n in range(20)])
    assert said(timeline.replay(tmp_path, **BY_DAYS).alerts) == []


@pytest.mark.parametrize("away", [1, 3])
def test_a_return_to_the_usual_map_ends_the_episode_and_says_so(tmp_path, away):
    timeline = Timeline(7 + away, chatter=1500).daily("#virus", 200)
    timeline.daily("#virus", 150, "seattle-wa", days=range(3, 3 + away))
    opens, ends = timeline.replay(tmp_path, **BY_DAYS).alerts
    assert (opens.episode.status, number_of(opens)) == ("opens", 3)
    assert (ends.episode.status, ends.episode.since, ends.day) == ("ends", day(3), day(3 + away))
    assert ends.story == opens.story and "#virus went back to its usual map" in ends.text


def test_a_move_onward_is_no_return(tmp_path):
    timeline = Timeline(5).daily("#virus", 200)
    timeline.add(3, "#virus", 150, "seattle-wa").add(4, "#virus", 150, "miami-fl")
    alerts = timeline.replay(tmp_path, **BY_DAYS).alerts
    assert [alert.episode.status for alert in alerts] == ["opens", "continues"]


@pytest.mark.parametrize("usual", [0, 120], ids=["onset", "movement"])
def test_a_weekly_rhythm_goes_quiet_after_three_times_but_not_elsewhere(tmp_path, usual):
    timeline = Timeline(39, chatter=100).daily("#doctor", usual, own_words=0)
    timeline.daily("#doctor", 80, "boston-ma", days=range(2, 35, 7))
    timeline.add(37, "#doctor", 80, "seattle-wa")
    alerts = timeline.replay(tmp_path, **BY_DAYS).alerts
    opened = [number_of(alert) for alert in alerts if alert.episode.status != "ends"]
    assert opened == [2, 9, 16, 37], said(alerts)
    assert not [alert for alert in alerts if 17 < number_of(alert) < 37]


def test_a_weekly_evening_goes_quiet_by_the_hour_too(tmp_path):
    timeline = Timeline(25, chatter=100).daily("#doctor", 120, own_words=0)
    timeline.daily("#doctor", 80, "boston-ma", days=range(2, 25, 7), hours=(14, 16))
    alerts = timeline.replay(tmp_path, topics=["hashtags"]).alerts
    assert [number_of(a) for a in alerts if a.span == "hours"] == [2, 9, 16], said(alerts)
    assert max(map(number_of, alerts)) <= 17, said(alerts)


def test_a_habit_is_known_from_weeks_that_were_too_small_to_alert(tmp_path):
    def alerts(earlier_weeks):
        timeline = Timeline(24, chatter=100).daily("#doctor", 20, own_words=0)
        timeline.daily("#doctor", 8, "boston-ma", days=earlier_weeks)
        timeline.daily("#doctor", 200, days=[22, 23]).add(23, "#doctor", 90, "boston-ma")
        return timeline.replay(tmp_path, **BY_DAYS).alerts

    assert [number_of(alert) for alert in alerts([9, 16])] == [23]
    assert said(alerts([2, 9, 16])) == []


def test_a_fall_too_gentle_to_alert_still_ends_its_episode(tmp_path):
    timeline = Timeline(9, chatter=0).daily("#virus", 2000, own_words=0)
    for number, visitors in enumerate([280, 190, 110, 60, 40, 30], 3):
        timeline.add(number, "#virus", visitors, "boise-id", own_words=0)
    alerts = timeline.replay(tmp_path, **BY_DAYS).alerts
    assert [alert.episode.status for alert in alerts] == ["opens", "ends"], said(alerts)
    assert alerts[1].shift < 0.1 and stories(alerts) == 1
    assert "back to its usual map" in alerts[1].text
