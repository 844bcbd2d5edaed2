import numpy as np
from msgspec.structs import replace

from tagdrift.geo import ELSEWHERE, tree
from tagdrift.movement import Flow
from tagdrift.replay.outputs import open_replay
from tagdrift.web import read_model
from tagdrift.web.read_model import ReadModel


def model_of(report):
    return ReadModel(*open_replay(report.parent), about={})


def test_an_alert_touches_exactly_the_regions_that_share_a_county_with_a_flow(report):
    card, regions, random = model_of(report).cards()[0], tree(), np.random.default_rng(0)
    large = np.arange(len(regions.regions))[-80:]
    answers = set()
    for end, asked in zip(
        random.choice(large, 500), random.choice(len(regions.regions), 500), strict=True
    ):
        for one, other in [(end, asked), (asked, end)]:
            moved = replace(card, flows=[Flow(ELSEWHERE, regions.regions[one], 0.5, 100.0)])
            shared = np.intersect1d(regions.leaves(one), regions.leaves(other)).size > 0
            assert moved.touches(other) == shared
            answers.add(shared)
    assert answers == {True, False}


def test_small_frames_are_counted_only_on_the_newest_days_of_a_large_store(report, monkeypatch):
    assert model_of(report).volumes()[1]["rare"] == 5 + 5 + 35
    monkeypatch.setattr(read_model, "_LISTED_IN_FULL", 9)  # the frames of the last two days
    volumes = model_of(report).volumes()[1]
    assert (volumes["rare"], volumes["steady"]) == (5 + 35, 150)
