import json
import re

import pytest

from tagdrift.web import report as limits
from tests.streams import BOSTON, FIPS, SEATTLE, TULSA, crowd, day
from tests.web.reports import MARKUP, documents_in, report_of, story


def reasons(documents, hashtag):
    return [row["reason"] for row in documents[f"topics/hashtag/{hashtag}"]["days"]]


def test_the_report_holds_the_alerts_of_the_replay_newest_first(report):
    documents = documents_in(report)
    cards = documents["alerts"]["alerts"]
    assert [card["day"] for card in cards] == [str(day(2)), str(day(2)), str(day(1))]
    for line in (report.parent / "alerts.jsonl").read_bytes().splitlines():
        alert = json.loads(line)
        assert documents[f"alerts/{alert['id']}"] == alert
        frames = documents[f"alerts/{alert['id']}/frames"]
        assert {side: sum(frame.values()) for side, frame in frames.items()} == alert["count"]
    assert documents["overview"]["left_out"] == {"alerts": 0, "topics": 0}


@pytest.mark.parametrize(
    ("hashtag", "expected"),
    [
        ("storm", ["no_previous_day", "moved", "moved"]),
        ("steady", ["no_previous_day", "not_significant", "not_significant"]),
        ("rare", ["too_few", "too_few", "too_few_before"]),
        ("nudge", ["no_previous_day", "small_shift"]),
    ],
)
def test_each_day_says_why_it_did_or_did_not_alert(report, hashtag, expected):
    assert reasons(documents_in(report), hashtag) == expected


def test_a_hashtag_that_was_not_compared_says_so(tmp_path):
    posts = crowd(0, TULSA, 40, "#a #b", hours=(14, 24)) + crowd(
        1, BOSTON, 40, "#a #b", hours=(0, 8)
    )
    documents = documents_in(report_of(tmp_path, posts, ignore=["b"]))
    assert reasons(documents, "a")[1] == "no_common_hours"
    assert reasons(documents, "b")[1] == "not_watched"


def test_no_post_or_title_can_end_a_script(tmp_path):
    report = report_of(tmp_path, story(), title=MARKUP + "{0}\udcff")
    html = report.read_text(encoding="utf-8")
    assert html.count("<script") == html.count("</script") == 2 and "<!--" not in html
    documents = documents_in(report)
    oldest = documents["alerts/" + documents["alerts"]["alerts"][-1]["id"]]
    assert oldest["posts"][0]["text"] == f"#storm {MARKUP}"


def test_the_report_refers_to_no_other_file_and_may_not_fetch_one(report):
    html = report.read_text(encoding="utf-8")
    markup = re.sub(r"<script.*?</script>", "", html, flags=re.DOTALL)
    assert {target[:5] for target in re.findall(r"(?:href=|src=|url\()\"(.*?)\"", markup)} == {
        "data:"
    }
    assert "default-src 'none'" in markup and "connect-src 'none'" in markup
    assert "unsafe" not in markup


def test_past_the_limit_the_oldest_alerts_are_left_out_and_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_ALERTS", 2)
    documents = documents_in(report_of(tmp_path, story()))
    assert {card["day"] for card in documents["alerts"]["alerts"]} == {str(day(2))}
    assert documents["overview"]["left_out"]["alerts"] == 1


def test_a_long_tail_adds_nothing_to_the_report(tmp_path):
    def size(hashtags):
        tail = [post for n in range(hashtags) for post in crowd(1, SEATTLE, 1, f"#t{n:05}")]
        report = report_of(tmp_path, story() + tail)
        documents = documents_in(report)
        listed = [card["hashtag"] for card in documents["topics"]["topics"]]
        assert listed[:3] == ["storm", "été", None]  # the whole stream
        assert len(listed) + documents["overview"]["left_out"]["topics"] == hashtags + 6
        return report.stat().st_size

    assert size(3000) - size(300) < 100


def test_a_long_history_is_cut_to_the_days_around_the_last_alert(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_ALERTED_DAYS", 8)
    posts = [post for n in range(30) for post in crowd(n, TULSA if n < 12 else BOSTON, 30)]
    history = documents_in(report_of(tmp_path, posts))["topics/hashtag/storm"]
    days = [row["day"] for row in history["days"]]
    assert len(days) == 8 and str(day(12)) in days[1:-1]
    assert history["only"] == [days[0], days[-1]]


def test_hashtags_that_alerted_keep_their_maps_when_room_runs_out(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAP_BYTES", 0)
    monkeypatch.setattr(limits, "MAP_BYTES_PER_ALERT", 20)
    documents = documents_in(report_of(tmp_path, story()))
    assert documents["topics/hashtag/storm"]["days"][0]["frame"] == {FIPS[TULSA]: 60}
    assert all("frame" in row for row in documents["topics/hashtag/été"]["days"])
    assert not any("frame" in row for row in documents["topics/hashtag/steady"]["days"])
    assert documents["topics/hashtag/steady"]["days"][0]["places"] == {"chicago-il": 50}


def test_a_topic_that_was_used_only_early_keeps_those_days(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_QUIET_DAYS", 8)
    posts = crowd(1, TULSA, 2, "#early") + [p for n in range(20) for p in crowd(n, BOSTON, 1)]
    history = documents_in(report_of(tmp_path, posts))["topics/hashtag/early"]
    assert [row["day"] for row in history["days"]] == [str(day(1))] and "only" not in history
