"""Posts that come late or in any order, gaps, and settings that change on the way."""

import numpy as np
import pyarrow.compute as pc
import pytest

from tagdrift.pipeline import Period, Topic
from tagdrift.pipeline.archive import ALL_SHARDS, periods_of
from tests.pipeline.stepping import Stepper
from tests.streams import day
from tests.timeline import Timeline, about, said


def between(timeline, start, end):
    times = pc.field("created_at")
    return timeline.table().filter(
        (times >= timeline.instant(0, start)) & (times < timeline.instant(0, end))
    )


def eventful(seed):
    """A move, an onset, a ring, and authors who post from several places."""
    timeline = Timeline(2, chatter=300, seed=seed)
    timeline.daily("#flood water", 300, accounts=[f"regular{number}" for number in range(200)])
    timeline.add(1, "#flood water rising", 150, "houston-tx", hours=(8, 12), own_words=5)
    timeline.add(1, "quake", 60, "napa-ca", hours=(15, 17), own_words=5)
    ring = {"accounts": [f"bot{number}" for number in range(20)], "hours": (3, 4), "own_words": 1}
    return timeline.add(1, "#flood senate delays budget vote amid fears", 60, "tulsa-ok", **ring)


@pytest.mark.parametrize("seed", range(2))
def test_order_batching_copies_and_shards_change_no_frame_and_no_alert(tmp_path, seed):
    table, random = eventful(seed).table(), np.random.default_rng(seed)
    whole, pieces = Stepper(tmp_path / "whole"), Stepper(tmp_path / "pieces")
    whole.feed(table)
    rows = random.permutation(np.append(np.arange(len(table)), random.choice(len(table), 300)))
    for batch in np.split(rows, np.unique(random.integers(1, len(rows), 25))):
        pieces.feed(table.take(batch))
    shard_sets = [part.tolist() for part in np.array_split(random.permutation(ALL_SHARDS), 3)]
    alerts = whole.close()
    assert pieces.close(shard_sets) == alerts
    assert {alert.span for alert in alerts} == {"hours", "day"} and about(alerts, "quake")
    for period in periods_of(day(0)) + periods_of(day(1)):
        assert pieces.archive.frames(period).to_bytes() == whole.archive.frames(period).to_bytes()


def test_a_straggler_counts_for_its_day_and_for_no_hour(tmp_path):
    timeline = Timeline(2, chatter=2000).daily("#flood", 300)
    stepper = Stepper(tmp_path)
    stepper.feed(timeline.table())
    on_time = len(timeline.table())
    timeline.add(1, "#flood", 200, "houston-tx", hours=(8, 10))
    stepper.feed(timeline.table()[on_time:], ended=Period(day(1), 9))
    [alert] = stepper.close()
    assert (alert.span, alert.count.after) == ("day", 500)
    flood = stepper.archive.frame(Topic("hashtag", "flood"), Period(day(1), 10))
    assert 0 < flood.size < 60


def test_a_reported_gap_that_loses_one_coast_raises_nothing(tmp_path):
    timeline = Timeline(2, "east-north-central", 0)
    for number in timeline.days:
        for hour in range(24):
            is_lost = number == 1 and 6 <= hour < 18
            timeline.add(number, "#news", 30, hours=(hour, hour + 1))
            timeline.add(number, "#news", 0 if is_lost else 30, "CA", hours=(hour, hour + 1))
    alerts = {}
    for is_reported in (False, True):
        stepper = Stepper(tmp_path / str(is_reported))
        stepper.feed(timeline.table())
        if is_reported:
            span_ms = (int(timeline.instant(1, hour).timestamp()) * 1000 for hour in (6, 18))
            stepper.store.append(stepper.packer.gap(*span_ms))
        alerts[is_reported] = said(stepper.close())
    assert alerts[False] and alerts[True] == []


GROUPED = {"groups": {"summer": ["#heat", "beach"]}}


@pytest.mark.parametrize(
    ("first", "then", "topic"),
    [
        ({}, GROUPED, Topic("group", "summer")),
        ({"groups": {"summer": ["#sun"]}}, GROUPED, Topic("group", "summer")),
        (GROUPED, {}, Topic("hashtag", "heat")),
        ({"topics": ["hashtags"]}, {}, Topic("word", "beach")),
    ],
    ids=["group-added", "group-changed", "group-removed", "words-added"],
)
def test_a_topic_that_is_counted_from_mid_stream_raises_nothing(tmp_path, first, then, topic):
    timeline = Timeline(4, chatter=200).daily("#heat beach", 400, "miami-fl")
    timeline.daily("#sun", 100, "phoenix-az")
    stepper = Stepper(tmp_path, **first)
    stepper.feed(between(timeline, 0, 24))
    alerts = stepper.close()
    stepper.feed(between(timeline, 24, 45))
    stepper.restart(**then)
    stepper.feed(between(timeline, 45, 96))
    assert said(alerts + stepper.close()) == []
    assert topic in {score.topic for score in stepper.archive.scores(day(3))}
