"""With 0.1.0's settings, results stay as they were. Onsets are added, and episodes may end."""

import csv

import msgspec
import pytest

from tagdrift import api
from tagdrift.replay.sweep import sweep
from tests.migration.release import alerts_in, narrowed, without
from tests.streams import HASHTAGS_BY_DAY

# `us` gained a window, which enters the correction for the number of tests.
P_VALUE_TOLERANCE = 1e-3


def scores_in(folder):
    with (folder / "scores.csv").open() as file:
        return {(row["day"], row["hashtag"]): row for row in csv.DictReader(file)}


def assert_same_alerts(new, old, reworded=()):
    assert [alert["id"] for alert in new] == [alert["id"] for alert in old]
    for ours, theirs in zip(new, old, strict=True):
        assert ours["p_value"] == pytest.approx(theirs["p_value"], rel=P_VALUE_TOLERANCE, abs=0)
        free = ["schema_version", "p_value", "posts", "text", "episode"]
        theirs = without(theirs, *free, *["flows"] * (theirs["day"] in reworded))
        assert narrowed(ours, theirs) == theirs


def test_the_tornadoes_keep_every_alert_and_score(release, shared_data, tmp_path):
    archive = shared_data / "posts" / "tornadoes.csv.gz"
    old = release.replay(archive, tmp_path / "old", "--timezone", "Etc/GMT+6", "--min-count", 25)
    new = tmp_path / "new"
    api.replay(archive, new, timezone="Etc/GMT+6", min_count=25, **HASHTAGS_BY_DAY)

    assert len(alerts_in(old)) == 13
    # On that day 0.1.0 called the largest loser, Texas, "elsewhere".
    assert_same_alerts(alerts_in(new), alerts_in(old), reworded=["2010-05-19"])
    ours, theirs = scores_in(new), scores_in(old)
    assert ours.keys() == theirs.keys()
    for pair, score in theirs.items():
        p_value = pytest.approx(float(score.pop("p_value")), rel=P_VALUE_TOLERANCE, abs=0)
        assert (narrowed(ours[pair], score), float(ours[pair]["p_value"])) == (score, p_value)


@pytest.fixture(scope="module")
def simulated(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    posts = folder / "posts.jsonl"
    flags = ("--format", "flat", "--days", 6, "--posts-per-day", 8000)
    release.python("-m", "tagdrift", "simulate", "--out", posts, *flags)
    old = release.replay(posts, folder / "old")
    assert len(alerts_in(old)) >= 5
    return posts, old


def test_the_same_frames_give_the_same_alerts(simulated):
    _, old = simulated
    [(_, alerts)] = sweep(old, {})
    assert_same_alerts(msgspec.json.decode(msgspec.json.encode(alerts)), alerts_in(old))


def test_the_same_posts_give_the_same_verdicts_on_nearly_the_same_authors(simulated, tmp_path):
    """The geotagger has changed: a profile that names only a state now counts, for one."""
    posts, old = simulated
    alerts = api.replay(posts, tmp_path, **HASHTAGS_BY_DAY).alerts
    assert [a.id for a in alerts] == [a["id"] for a in alerts_in(old)]
    ours = scores_in(tmp_path)
    for pair, theirs in scores_in(old).items():
        if min(int(theirs["before"]), int(theirs["after"])) >= 35:  # well over min-count
            assert ours[pair]["alert"] == theirs["alert"]
            assert int(ours[pair]["after"]) == pytest.approx(int(theirs["after"]), rel=0.15)
