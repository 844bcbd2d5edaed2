"""Words, the whole stream, and the stories that their alerts are sorted into."""

import pytest

from tagdrift.pipeline import STREAM, Topic
from tests.timeline import Timeline, about, reaches, said, stories

DAYS = {"spans": ["day"]}


def moving(text, size=60, route=("dallas-tx", "houston-tx"), timeline=None):
    timeline = timeline or Timeline(2)
    for number, where in enumerate(route):
        timeline.add(number, text, size, where)
    return timeline


def test_a_word_moves_as_a_hashtag_does(tmp_path):
    [alert] = moving("the Rain is here").replay(tmp_path, **DAYS).alerts
    assert (alert.topic, alert.hashtag, alert.kind) == (Topic("word", "rain"), None, "movement")
    assert (
        alert.text == '"rain" moved from Dallas-Fort Worth, TX to Houston, TX; activity was steady'
    )
    assert (alert.count.before, alert.count.after, len(alert.posts)) == (60, 60, 5)


@pytest.mark.parametrize(
    ("text", "word"), [("la lluvia está aquí", "lluvia"), ("это был ливень", "ливень")]
)
def test_words_of_other_languages_move_without_their_stop_words(tmp_path, text, word):
    [alert] = moving(text).replay(tmp_path, **DAYS).alerts
    assert (alert.topic.name, alert.related) == (word, [])


def test_words_that_move_in_the_same_posts_are_one_alert(tmp_path):
    [alert] = moving("rain flood thunder").replay(tmp_path, **DAYS).alerts
    assert {topic.name for topic in (alert.topic, *alert.related)} == {"rain", "flood", "thunder"}


def test_hashtags_and_groups_keep_their_own_alerts_in_one_story(tmp_path):
    timeline = moving("#storm #txwx #hail rain")
    alerts = timeline.replay(tmp_path, groups={"ice": ["#hail"]}, **DAYS).alerts
    assert [str(alert.topic) for alert in alerts] == ["ice", "#storm", "#txwx"]
    assert (stories(alerts), len(about(alerts, "rain"))) == (1, 1)


def test_a_group_is_no_hashtag(tmp_path):
    [alert] = moving("#storm").replay(tmp_path, groups={"weather": ["#storm"]}, **DAYS).alerts
    assert (alert.topic, alert.hashtag) == (Topic("group", "weather"), "weather")
    assert alert.text.startswith("weather moved") and "#" not in alert.text


def test_the_same_trip_in_other_posts_is_another_story(tmp_path):
    timeline = moving("rodeo", 40, timeline=moving("rain", 40, timeline=Timeline(2, chatter=2000)))
    alerts = timeline.replay(tmp_path, **DAYS).alerts
    assert ([alert.topic.name for alert in alerts], stories(alerts)) == (["rain", "rodeo"], 2)


def test_a_moving_word_is_not_hidden_behind_the_name_of_its_destination(tmp_path):
    timeline = Timeline(3, chatter=3000).daily("smoke", 200, "new-york-ny", days=[0, 1])
    timeline.add(2, "smoke", 110, "roanoke-va").add(2, "smoke roanoke", 90, "roanoke-va")
    [alert] = timeline.replay(tmp_path, **DAYS).alerts
    assert (alert.topic.name, alert.kind) == ("smoke", "movement")


def test_the_streams_alert_has_flows_posts_and_the_words_that_carried_it(tmp_path):
    timeline = Timeline(2, "dallas-tx", 300).daily("", 100, "houston-tx")
    timeline.add(1, "flooding", 300, "houston-tx", own_words=6)
    [alert] = about(timeline.replay(tmp_path, **DAYS).alerts, "")
    assert (alert.kind, alert.topic, alert.hashtag) == ("stream_shift", STREAM, None)
    assert reaches(alert, "houston-tx") and alert.text.endswith('carried by "flooding"')
    assert alert.posts and all("flooding" in post.text for post in alert.posts)
    assert "outage" not in alert.text


def test_words_that_only_follow_the_stream_do_not_alert_beside_it(tmp_path):
    timeline = Timeline(2, "dallas-tx", 0)
    for word in ("coffee", "traffic", "music", "lunch"):
        timeline.daily(word, 100).add(1, word, 150, "miami-fl")
    alerts = timeline.replay(tmp_path, **DAYS).alerts
    assert [alert.topic for alert in alerts] == [STREAM], said(alerts)


def test_topics_choose_what_alerts(tmp_path):
    timeline = moving("#storm rain", 200, timeline=Timeline(2, chatter=200))
    for tracked, kind in [("hashtags", "hashtag"), ("words", "word"), ("stream", "stream")]:
        [alert] = timeline.replay(tmp_path, topics=[tracked], **DAYS).alerts
        assert (alert.topic.kind, alert.related) == (kind, [])


def test_a_hashtag_and_a_word_of_one_name_are_counted_apart(tmp_path):
    timeline = moving("#rain").daily("rain", 100, "seattle-wa")
    [alert] = timeline.replay(tmp_path, **DAYS).alerts
    assert (alert.topic, alert.related, alert.count.after) == (Topic("hashtag", "rain"), [], 60)


def test_fewer_people_saying_their_town_is_no_movement(tmp_path):
    timeline = Timeline(3).daily("#rodeo", 200, "chicago-il")
    for number, profile in enumerate(["Houston, TX", "Texas", "Houston, TX"]):
        timeline.add(number, "#rodeo", 200, profile=profile)
    done = timeline.replay(tmp_path)
    assert said(done.alerts) == []
    assert done.totals["located"] == done.totals["read"]


def test_people_known_only_by_their_state_move_to_that_state(tmp_path):
    timeline = Timeline(2, chatter=3000).daily("#rodeo", 100, "chicago-il")
    [alert] = timeline.add(1, "#rodeo", 100, profile="Texas").replay(tmp_path, **DAYS).alerts
    assert [flow.to.id for flow in alert.flows] == ["TX"] and "to Texas;" in alert.text
