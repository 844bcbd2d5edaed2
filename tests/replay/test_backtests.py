import pytest

from tagdrift.errors import TagdriftError
from tagdrift.replay.compare import compare
from tagdrift.replay.sweep import sweep
from tests.streams import BOSTON, TULSA, crowd, day, replay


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
    assert (days.count.before, ranges.count.before, ranges.count.after) == (100, 300, 300)
    for found in (days, ranges):
        assert found.moved and (found.flows[0].from_.state, found.flows[0].to.state) == ("OK", "MA")
    assert not compare(done.folder, "storm", str(day(4)), str(day(5))).moved
    unsure = compare(done.folder, "storm", str(day(4)), str(day(7)))
    assert unsure.flows and not unsure.moved
    assert unsure.text == "#storm showed no clear movement; activity was steady"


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
