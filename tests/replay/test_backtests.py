from itertools import pairwise

import pytest

from tagdrift.errors import TagdriftError
from tagdrift.replay.compare import compare
from tagdrift.replay.sweep import sweep
from tests.streams import BOSTON, TULSA, crowd, day, replay
from tests.timeline import Timeline, said


@pytest.fixture
def drift():
    """#storm leaves Tulsa too slowly for any one day to show it; #small jumps, but is small."""
    storm = [
        post
        for number in range(10)
        for post in crowd(number, TULSA, 95 - 8 * number) + crowd(number, BOSTON, 5 + 8 * number)
    ]
    return storm + crowd(3, TULSA, 9, "#small") + crowd(4, BOSTON, 9, "#small")


def test_a_sweep_gives_what_a_replay_with_those_thresholds_gives(tmp_path, drift):
    folder = replay(tmp_path, drift).folder.rename(tmp_path / "first")
    stored = (folder / "frames.sqlite").read_bytes()
    trials = list(
        sweep(folder, {"alpha": ["0.001", "0.9"], "min_shift": [0.05], "min_count": [5, 30]})
    )
    assert len({len(alerts) for _, alerts in trials}) > 1
    for rules, alerts in trials:
        thresholds = {name: getattr(rules, name) for name in ("alpha", "min_shift", "min_count")}
        replayed = replay(tmp_path, drift, **thresholds).alerts
        for alert in replayed:
            alert.posts = []
        assert alerts == replayed
    assert (folder / "frames.sqlite").read_bytes() == stored


def test_a_slow_drift_shows_between_days_and_ranges_far_apart(tmp_path, drift):
    done = replay(tmp_path, drift)
    assert done.alerts == []
    days = compare(done.folder, "#Storm", str(day(0)), str(day(9)))
    ranges = compare(done.folder, "storm", f"{day(0)}..{day(2)}", f"{day(7)}..{day(30)}")
    assert (days.count.before, ranges.count.before, ranges.count.after) == (100, 100, 100)
    for found in (days, ranges):
        assert found.moved and (found.flows[0].from_.state, found.flows[0].to.state) == ("OK", "MA")
    assert not compare(done.folder, "storm", str(day(4)), str(day(5))).moved
    unsure = compare(done.folder, "storm", str(day(4)), str(day(7)))
    assert unsure.flows and not unsure.moved
    assert unsure.text == "#storm showed no clear movement over 3 days; activity was steady"


@pytest.mark.parametrize(
    ("hashtag", "first", "message"),
    [
        ("absent", "2024-03-01", "no located posts"),
        ("storm", "03/01/2024", "not YYYY-MM-DD"),
        ("storm", "2024-03-03..2024-03-01", "ends before"),
        ("storm", "2024-03-01..2024-03-09", "both sides"),
    ],
)
def test_compare_names_what_is_wrong(tmp_path, drift, hashtag, first, message):
    with pytest.raises(TagdriftError, match=message):
        compare(replay(tmp_path, drift).folder, hashtag, first, "2024-03-05")


def test_a_folder_that_is_no_replay_is_refused(tmp_path):
    with pytest.raises(TagdriftError, match="give the --out folder"):
        list(sweep(tmp_path, {}))
    (tmp_path / "frames.sqlite").write_text("not a database" * 100)
    with pytest.raises(TagdriftError, match="damaged"):
        list(sweep(tmp_path, {}))


def test_ranges_do_not_count_regular_authors_again_each_day(tmp_path):
    """The same 100 people post all week, and 100 others like them the next."""
    timeline = Timeline(0)
    for week, in_tulsa in enumerate((57, 43)):
        for person in range(100):
            where = "40143" if person < in_tulsa else "25025"
            days = range(7 * week, 7 * week + 7)
            timeline.daily("#storm", 1, where, days, accounts=[f"{week}-{person}"])
    folder = timeline.replay(tmp_path, spans=["day"]).folder
    found = compare(folder, "storm", f"{day(0)}..{day(6)}", f"{day(7)}..{day(13)}")
    assert (found.verdict, found.count.before, found.count.after) == ("not_significant", 100, 100)


def test_compare_says_what_the_alert_says_of_any_kind_of_topic(tmp_path):
    timeline = Timeline(2, chatter=100).add(0, "#storm", 150, "OK").add(1, "#storm", 150, "AL")
    timeline.add(0, "rain", 50, "WA").add(1, "rain", 50, "ME")
    done = timeline.replay(tmp_path, spans=["day"])
    names = {"stream": "*", "hashtag": "#storm", "word": "rain"}
    assert {alert.topic.kind for alert in done.alerts} == set(names)
    for alert in done.alerts:
        found = compare(done.folder, names[alert.topic.kind], str(day(0)), str(day(1)))
        for field in ("topic", "count", "p_value", "shift", "scores", "flows", "summary"):
            assert getattr(found, field) == getattr(alert, field)
        assert alert.text.startswith(found.text)


def test_a_sweep_equals_a_replay_by_the_hour_and_in_stories_too(tmp_path):
    timeline = Timeline(2, chatter=500).daily("#flood water", 300)
    timeline.add(1, "#flood water rising", 120, "houston-tx", hours=(10, 14))
    timeline.add(1, "rodeo", 25, "houston-tx", hours=(10, 12))
    timeline.add(1, "quake", 60, "napa-ca", hours=(18, 20))
    folder = timeline.replay(tmp_path).folder.rename(tmp_path / "first")
    for rules, alerts in sweep(folder, {"min_count": [20, 100]}):
        replayed = timeline.replay(tmp_path, min_count=rules.min_count).alerts
        for alert in replayed:
            alert.posts = []
        assert said(alerts) == said(replayed)
        assert replayed and alerts == replayed


def test_a_looser_alpha_loses_no_hashtags_move(tmp_path):
    """Thirty hashtags lose Seattle by degrees, so some alphas see a shift of the stream."""
    timeline = Timeline(2, chatter=0)
    for number in range(30):
        timeline.daily(f"#t{number}", 40, "boston-ma").add(0, f"#t{number}", 40, "seattle-wa")
        timeline.add(1, f"#t{number}", 36 - number, "seattle-wa")
        timeline.add(1, f"#t{number}", number % 10 * 3, "tulsa-ok" if number % 2 else "miami-fl")
    folder = timeline.replay(tmp_path, spans=["day"]).folder
    trials = sweep(folder, {"alpha": [1e-9, 1e-6, 1e-4, 0.001, 0.01, 0.05, 0.3]})
    found = [{alert.id for alert in alerts} for _, alerts in trials]
    assert all(strict <= loose for strict, loose in pairwise(found))
    assert len(found[0]) < len(found[-1])
