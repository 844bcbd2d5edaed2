"""Topics with too little before them to compare."""

import pytest

from tests.timeline import FOUR_CITIES, Timeline, about, reaches, said, stories


@pytest.mark.parametrize("text", ["irma", "#irma"])
@pytest.mark.parametrize("before", [0, 8])
def test_a_new_topic_breaks_out_in_its_place(tmp_path, text, before):
    timeline = Timeline(2).add(0, text, before).add(1, text, 90, "miami-fl")
    [alert] = timeline.replay(tmp_path, spans=["day"]).alerts
    assert (alert.kind, alert.count.before, alert.count.after) == ("onset", before, 90)
    assert " broke out in Miami, FL;" in alert.text
    assert {flow.from_.id for flow in alert.flows} == {"elsewhere"}


@pytest.mark.parametrize("where", ["US", FOUR_CITIES])
def test_a_topic_that_breaks_out_everywhere_is_no_onset(tmp_path, where):
    timeline = Timeline(3, where).add(2, "#eclipse totality", 600)
    assert said(timeline.replay(tmp_path).alerts) == []


def test_everywhere_means_where_the_stream_usually_is(tmp_path):
    timeline = Timeline(3, "houston-tx").add(2, "#eclipse totality", 300)
    assert said(timeline.replay(tmp_path).alerts) == []


@pytest.mark.parametrize("stray", [0, 1])
def test_nothing_breaks_out_on_an_archives_first_day(tmp_path, stray):
    timeline = Timeline(2).daily("#heat beach", 120, "miami-fl").add(-7, "", stray)
    assert said(timeline.replay(tmp_path).alerts) == []


def test_nothing_breaks_out_when_a_capture_resumes(tmp_path):
    timeline = Timeline(2).daily("", 1200, days=[7, 8])
    timeline.daily("#heat beach", 120, "miami-fl", days=[0, 1, 7, 8])
    assert said(timeline.replay(tmp_path).alerts) == []


def test_a_local_topic_that_edges_over_the_minimum_is_no_onset(tmp_path):
    timeline = Timeline(3).daily("beach", 22, "miami-fl").add(2, "beach", 16, "miami-fl")
    assert said(timeline.replay(tmp_path).alerts) == []


def test_a_topic_that_only_took_the_weekend_off_is_no_onset(tmp_path):
    timeline = Timeline(5).daily("commute", 80, "miami-fl", days=[0, 1, 4])
    assert said(timeline.replay(tmp_path).alerts) == []


def test_the_everyday_words_of_a_place_that_joins_the_stream_are_no_onsets(tmp_path):
    timeline = Timeline(3, "TX", 600).add(2, "", 600, "FL")
    for word in ("coffee", "traffic", "music"):
        timeline.daily(word, 25).add(2, word, 40, "FL")
    alerts = timeline.replay(tmp_path).alerts
    assert {alert.topic.kind for alert in alerts} == {"stream"}, said(alerts)


@pytest.mark.parametrize(("rhythm", "chatter"), [(False, 400), (True, 2000)])
@pytest.mark.parametrize("where", ["US", FOUR_CITIES])
def test_an_onset_in_a_silent_town_is_known_within_its_hour(tmp_path, where, rhythm, chatter):
    timeline = Timeline(2, where, chatter, rhythm=rhythm)
    timeline.add(1, "#quake", 60, "tulsa-ok", hours=(10, 11))
    alerts = timeline.replay(tmp_path).alerts
    found = about(alerts, "quake")
    assert [(a.span, a.kind) for a in found] == [("hours", "onset"), ("day", "onset")], said(alerts)
    assert found[0].window.after.end == timeline.instant(1, 11) and reaches(found[0], "tulsa-ok")
    assert stories(alerts) == 1, said(alerts)
