import json
from xml.etree import ElementTree

import msgspec
import numpy as np
import pytest
from click.testing import CliRunner

from tagdrift.cli import tagdrift
from tagdrift.errors import TagdriftError
from tagdrift.geo import load_geography
from tagdrift.movement import Scores, summarise
from tagdrift.pipeline.alert import Count
from tagdrift.pipeline.records import Score
from tagdrift.pipeline.topic import Topic
from tagdrift.replay.evaluation import evaluate, plot, ranks, tables
from tagdrift.replay.evaluation.detection import detection
from tagdrift.replay.outputs import PLOT, open_replay
from tagdrift.simulate import Decoy, Movement, Simulation, Truth
from tests.streams import BOSTON, SEATTLE, TULSA, crowd, day, replay


def scores(amount):
    """Every measure says that `amount` moved, in its own direction."""
    return Scores(amount, 0, 10**-amount, amount, -amount, amount, amount, 1 - amount / 10, amount)


def move(hashtag, number, shift=1.0):
    return Movement(
        hashtag=hashtag, day=day(number), kind="tour", phase="starts", to=None, shift=shift
    )


def truth_of(movements, decoys=(), first_day=0, **fields):
    return Truth(Simulation(days=3, first_day=day(first_day)), movements, list(decoys), **fields)


def polylines(svg):
    lines = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}polyline")
    return [np.array([p.split(",") for p in line.get("points").split()], float) for line in lines]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """#storm stays a day in Tulsa and goes to Boston; #rain stays in Seattle."""
    posts = [
        post
        for number, where in enumerate([TULSA, TULSA, BOSTON])
        for post in crowd(number, where, 60) + crowd(number, SEATTLE, 40, "#rain")
    ]
    return replay(tmp_path_factory.mktemp("evaluated"), posts, day_start=0).folder


def test_measures_that_point_opposite_ways_agree_when_they_rank_alike():
    table = ranks.kendall_tau(ranks.movement([scores(amount) for amount in (3, 1, 4, 2)]))
    assert [tau for row in table.values() for tau in row.values()] == [1] * 15


def test_tau_is_agreeing_less_disagreeing_pairs_and_absent_without_a_ranking():
    columns = {"a": [1, 2, 3, 4], "b": [1, 2, 4, 3], "flat": [5, 5, 5, 5]}
    table = ranks.kendall_tau({name: np.array(column) for name, column in columns.items()})
    assert table == {"a": {"b": pytest.approx((5 - 1) / 6), "flat": None}, "b": {"flat": None}}


@pytest.mark.parametrize("pairs", [2, 50, 20_000])
def test_the_plot_has_a_falling_line_for_each_measure_and_stays_small(pairs):
    svg = plot.score_by_rank(
        ranks.movement(list(map(scores, np.random.default_rng(0).random(pairs))))
    )
    assert len(polylines(svg)) == 6 and len(svg) < 30_000
    for line in polylines(svg):
        assert (np.diff(line, axis=0) >= 0).all()  # y grows downwards
        assert line[[0, -1]].tolist() == [[plot._LEFT, plot._TOP], [plot._RIGHT, plot._BOTTOM]]


def test_each_threshold_is_allowed_as_many_false_alerts_as_the_scan():
    pairs = {  # hashtag: true shift, verdict, score
        "found": (0.3, "moved", 9),
        "found_low": (0.1, "moved", 2),
        "missed": (0.2, "not_significant", 5),
        "slight": (0.05, "moved", 9),
        "wobbly": (None, "usual_wobble", 8),
        "noisy": (None, "not_significant", 6),
        "quiet": (None, "small_shift", 1),
        "weekly": (None, "habit", 9),
    }
    scored = {
        (topic, day(1)): Score(topic, Count(50, 50), 0, 0, reason, scores(amount))
        for name, (_, reason, amount) in pairs.items()
        for topic in [Topic("hashtag", name)]
    }
    movements = [move(name, 1, shift) for name, (shift, _, _) in pairs.items() if shift]
    truth = truth_of([*movements, move("tiny", 1, 0.5)], [Decoy("weekly", day(1), "weekly", 50)])
    found = detection(scored, truth, 0.1)
    assert (found.moved, found.unmoved, found.slight, found.unscored) == (3, 3, 2, 1)
    counts = [(r.found, r.false_alerts, r.false_alerts_at_scan_recall) for r in found.rules]
    assert counts == [(2, 0, None), (2, 1, None), *[(1, 1, 2)] * 6]
    assert {"emd_km > 6", "cosine < 0.4"} < {rule.threshold for rule in found.rules}


def test_summaries_are_tabled_for_each_size_and_strategy(folder):
    evaluation = evaluate(folder, 300)
    assert (evaluation.pairs, evaluation.summarised_pairs) == (4, 4)
    rows = {(row.size, row.strategy): row for row in evaluation.summaries}
    assert len(rows) == 16
    archive, _ = open_replay(folder)
    losses = [
        summarise(
            load_geography(),
            *(archive.frame(Topic("hashtag", hashtag), day(n)).counts() for n in (when - 1, when)),
            archive.weights(day(when)),
            8,
            "eq-split",
        ).loss
        for hashtag in ("storm", "rain")
        for when in (1, 2)
    ]
    assert rows[8, "eq-split"].loss == pytest.approx(np.mean(losses))
    # Massachusetts is a poor stand-in for Boston alone, so half of one pair in four is left out.
    assert list(rows[4, "best-state"].coverage.values()) == [0, 0, 7 / 8, 7 / 8, 7 / 8]
    assert evaluate(folder, 3).summarised_pairs == 3


def test_one_pair_with_nothing_planted_still_gives_every_table(tmp_path):
    done = replay(tmp_path, crowd(0, TULSA, 60) + crowd(1, TULSA, 60), day_start=0)
    printed = str(list(tables(evaluate(done.folder, 300, truth_of([])))))
    assert "Recall" in printed and "nan" not in printed + (done.folder / PLOT).read_text()


def test_a_replay_with_no_pairs_says_so(tmp_path):
    with pytest.raises(TagdriftError, match="min-count 30"):
        evaluate(replay(tmp_path, crowd(0, TULSA, 60), day_start=0).folder, 300)


@pytest.mark.parametrize(
    ("fields", "message"),
    [({"first_day": 5}, "another stream"), ({"day_start_utc_hours": 9}, "begin at 09:00 UTC")],
)
def test_a_truth_that_does_not_fit_the_replay_is_refused(folder, fields, message):
    with pytest.raises(TagdriftError, match=message):
        evaluate(folder, 1, truth_of([], **fields))


def test_a_story_is_false_unless_its_topic_moved(folder):
    right = evaluate(folder, 1, truth_of([move("storm", 2), move("rain", 1)])).stories
    assert (right.kinds[0].planted, right.kinds[0].told, right.false_stories) == (2, 1, 0)
    wrong = evaluate(folder, 1, truth_of([move("rain", 1)])).stories
    assert wrong.false_stories == wrong.stories > 0


def test_the_command_reads_the_truth_and_draws_the_plot(folder, tmp_path):
    truth = tmp_path / "truth.json"
    truth.write_bytes(msgspec.json.encode(truth_of([move("storm", 2)])))
    arguments = ["evaluate", str(folder), "--truth", str(truth)]
    printed = CliRunner().invoke(tagdrift, arguments, catch_exceptions=False).output
    assert all(part in printed for part in ("Kendall", "BEST-COUNTY", "Scan alone", PLOT))
    assert len(polylines((folder / PLOT).read_text())) == 6
    figures = json.loads(CliRunner().invoke(tagdrift, [*arguments, "--json"]).output)
    assert {(r["found"], r["false_alerts"]) for r in figures["detection"]["rules"]} == {(1, 0)}
