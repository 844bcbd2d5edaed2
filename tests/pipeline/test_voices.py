"""A ring of accounts is one voice. A crowd is many, even when it says one thing."""

import pytest

from tests.timeline import Timeline, about, reaches, said

ACCOUNTS = [f"bot{number}" for number in range(53)]
HEADLINE = "#news senate committee delays budget vote amid growing shutdown fears"
PETITION = "#savethebay tell congress stop offshore drilling protect coastal waters today"


def test_a_ring_that_posts_one_text_is_one_voice(tmp_path):
    timeline = Timeline(2).daily("#news", 100)
    timeline.add(1, HEADLINE, 53, "houston-tx", hours=(9, 10), own_words=0, accounts=ACCOUNTS)
    done = timeline.replay(tmp_path)
    assert said(done.alerts) == []
    assert [r["after"] for r in done.scores_table().to_pylist() if r["topic"] == "news"] == [101]


@pytest.mark.parametrize("own_words", [0, 1, 2])
def test_a_ring_that_rewords_its_text_is_one_voice(tmp_path, own_words):
    timeline = Timeline(2).daily("#news", 100)

    def reworded():
        tag, *words = HEADLINE.split()
        return " ".join([tag, *timeline.random.permutation(words)[1:]])

    timeline.add(1, reworded, 106, "houston-tx", own_words=own_words, accounts=ACCOUNTS)
    assert said(timeline.replay(tmp_path).alerts) == []


def test_a_ring_in_several_towns_is_known_by_joining_in_again(tmp_path):
    timeline = Timeline(2).daily("#news", 100)
    for _ in range(3):
        headline = " ".join(["#news", *timeline.words(8)])
        for at, town in enumerate(("houston-tx", "dallas-tx", "austin-tx")):
            ring = {"accounts": ACCOUNTS[at::3], "hours": (9, 10), "own_words": 0}
            timeline.add(1, headline, 17, town, **ring)
    assert said(timeline.replay(tmp_path).alerts) == []


@pytest.mark.parametrize("text", ["earthquake", "omg just felt an earthquake here in napa"])
def test_a_crowd_that_writes_the_same_short_thing_counts(tmp_path, text):
    timeline = Timeline(2).add(1, text, 90, "napa-ca", own_words=0)
    [alert] = about(timeline.replay(tmp_path, spans=["day"]).alerts, "earthquake")
    assert alert.count.after == 90 and reaches(alert, "napa-ca")


def test_a_pasted_petition_has_a_true_map(tmp_path):
    timeline = Timeline(2, chatter=3000).add(0, PETITION, 150, "CA", own_words=0)
    timeline.add(1, PETITION, 150, "FL", own_words=0)
    [alert] = timeline.replay(tmp_path, spans=["day"]).alerts
    assert (alert.hashtag, alert.count.before, alert.count.after) == ("savethebay", 150, 150)


def test_one_employers_job_ads_are_one_voice_in_a_file_with_no_authors(tmp_path):
    timeline = Timeline(2).daily("#hiring", 100)
    ad = "Want to work at Acme Foods? We're #hiring! Click for details: https://t.co/x #job #retail"
    timeline.add(1, ad, 120, "OH", hours=(9, 11))
    assert said(timeline.replay(tmp_path, without=["author_id"]).alerts) == []


def test_a_crowd_counts_in_a_file_with_no_authors(tmp_path):
    timeline = Timeline(2).daily("#flood", 100).add(1, "#flood", 90, "houston-tx", own_words=6)
    done = timeline.replay(tmp_path, without=["author_id"], spans=["day"])
    assert [alert.count.after for alert in done.alerts] == [190]
    assert "author" in done.notes[0] and all(post.url is None for post in done.alerts[0].posts)


@pytest.mark.parametrize("retweeted", [0.2, 1])
def test_an_alert_that_rests_on_retweets_of_one_post_says_so(tmp_path, retweeted):
    timeline, retweets = Timeline(2).daily("#news", 100), int(90 * retweeted)
    timeline.add(1, f"RT @paper: {HEADLINE}", retweets, "houston-tx", own_words=0)
    timeline.add(1, "#news", 90 - retweets, "houston-tx")
    [alert] = timeline.replay(tmp_path, spans=["day"]).alerts
    assert alert.count.after == 190
    assert alert.one_retweet == ("retweets of one post" in alert.text) == (retweeted == 1)
