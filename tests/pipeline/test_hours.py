"""Alerts within the day, and the things that only look like them."""

import pytest

from tests.timeline import FOUR_CITIES, Timeline, about, reaches, said, stories

streams = pytest.mark.parametrize(
    ("where", "rhythm"),
    [("US", False), ("US", True), (FOUR_CITIES, False), (FOUR_CITIES, True)],
    ids=["many-flat", "many-rhythm", "four-flat", "four-rhythm"],
)


@streams
def test_the_sun_is_no_movement_from_the_first_day_on(tmp_path, where, rhythm):
    timeline = Timeline(2, where, 500, rhythm=rhythm).daily("#news coffee", 4000, own_words=0)
    assert said(timeline.replay(tmp_path).alerts) == []


@streams
@pytest.mark.parametrize(
    ("usual", "clock"),
    [(300, (19, 24)), (100, (7, 9)), (0, (23.5, 24.5))],
    ids=["evening", "morning", "new-year"],
)
def test_a_topic_that_sweeps_the_map_with_the_clock_is_no_movement(
    tmp_path, where, rhythm, usual, clock
):
    timeline = Timeline(2, where, rhythm=rhythm).daily("#cheers", usual)
    timeline.add(1, "#cheers", 1200, clock=clock)
    assert said(timeline.replay(tmp_path).alerts) == []


@streams
def test_a_broadcast_at_one_instant_is_no_movement(tmp_path, where, rhythm):
    timeline = Timeline(2, where, rhythm=rhythm).daily("#oscars", 400)
    timeline.add(1, "#oscars", 2000, hours=(16, 19)).add(1, "#halftime", 1000, hours=(11, 11.5))
    assert said(timeline.replay(tmp_path).alerts) == []


@pytest.mark.parametrize(
    "zone", ["UTC", "America/New_York", "America/Chicago", "America/Los_Angeles", "US/Hawaii"]
)
def test_midnight_does_not_cut_an_evenings_spike_in_any_zone(tmp_path, zone):
    timeline = Timeline(4, chatter=200, rhythm=True).daily("#party", 200)
    timeline.add(1, "#party", 2000, clock=(17, 25))
    assert said(timeline.replay(tmp_path, timezone=zone, spans=["day", "drift"]).alerts) == []
    if zone == "America/Chicago":
        assert timeline.replay(tmp_path, timezone=zone, day_start=0, spans=["day"]).alerts


def flood(timeline, where, hours, number=1):
    return timeline.add(number, "#flood", 40 * (hours[1] - hours[0]), where, hours=hours)


@streams
def test_a_move_is_told_once_within_hours_and_the_days_alert_joins_it(tmp_path, where, rhythm):
    timeline = Timeline(2, where, 3000, rhythm=rhythm).daily("#flood", 1500)
    alerts = flood(timeline, "houston-tx", (8, 24)).replay(tmp_path).alerts
    assert [alert.span for alert in about(alerts, "flood")] == ["hours", "day"], said(alerts)
    assert len(about(alerts, "", "hours")) <= 1 == stories(alerts), said(alerts)
    hourly, daily = about(alerts, "flood")
    assert timeline.instant(1, 9) <= hourly.window.after.end <= timeline.instant(1, 10)
    assert hourly.window.before.end == hourly.window.after.start
    assert reaches(hourly, "houston-tx") and hourly.id != daily.id


def test_an_episode_speaks_again_when_it_reaches_somewhere_new(tmp_path):
    timeline = Timeline(2, chatter=4000).daily("#flood", 600)
    flood(flood(timeline, "houston-tx", (5, 20)), "new-orleans-la", (13, 20))
    first, second = about(timeline.replay(tmp_path).alerts, "flood", "hours")
    assert reaches(first, "houston-tx") and reaches(second, "new-orleans-la")
    assert (first.episode.status, second.episode.status) == ("opens", "continues")
    assert first.story == second.story and second.window.after.end <= timeline.instant(1, 15)


def test_an_episode_that_runs_through_the_night_does_not_speak_again(tmp_path):
    timeline = Timeline(3, chatter=2000).daily("#flood", 600)
    flood(flood(timeline, "houston-tx", (18, 24)), "houston-tx", (0, 24), number=2)
    alerts = timeline.replay(tmp_path).alerts
    assert (len(about(alerts, "flood", "hours")), stories(alerts)) == (1, 1), said(alerts)


def test_an_hours_alert_depends_on_no_later_post(tmp_path):
    timeline = Timeline(2, chatter=0).add(0, "#flood", 600).add(1, "#flood", 250, hours=(0, 10))
    flood(timeline, "houston-tx", (8, 10))
    [early] = about(timeline.replay(tmp_path).alerts, "flood", "hours")
    timeline.add(1, "#flood", 350, hours=(10, 24)).add(2, "#flood", 600)
    assert about(timeline.replay(tmp_path).alerts, "flood", "hours") == [early]


@pytest.mark.parametrize("gap", [(2, 14), (10, 22), (13, 24)])
def test_an_outage_raises_nothing_by_the_hour(tmp_path, gap):
    timeline = Timeline(4, chatter=0)
    for number in timeline.days:
        for hour in range(24):
            if number != 2 or not gap[0] <= hour < gap[1]:
                timeline.add(number, "#news", 30, hours=(hour, hour + 1))
                timeline.add(number, "#heat", 12, "miami-fl", hours=(hour, hour + 1))
    assert said(timeline.replay(tmp_path).alerts) == []
