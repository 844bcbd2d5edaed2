import numpy as np
import pytest

from benchmarks import trust
from benchmarks.trust import DEFAULTS, US
from tagdrift.geo import ELSEWHERE
from tagdrift.movement import judge
from tagdrift.movement.sentence import activity_words, movement_words
from tests.movement.places import flows_of, spread_over
from tests.replay.sentences import check_sentence


def said(before, after):
    before, after = spread_over(before), spread_over(after)
    return movement_words(US, before, after, flows_of(before, after))


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({"OK": 100}, {"AL": 100, "MS": 69}, "moved from Oklahoma to Alabama and Mississippi"),
        ({"boston-ma": 300}, {"boston-ma": 300, "IA": 200}, "spread from Boston, MA to Iowa"),
        ({"IA": 600, "WI": 400}, {"IA": 400, "WI": 600}, "shifted from Iowa toward Wisconsin"),
        ({"tucson-az": 300}, {"US": 3000}, "spread out from Tucson, AZ"),
        ({"US": 3000}, {"tucson-az": 300}, "concentrated in Tucson, AZ"),
        ({"US": 3000}, {"US": 3000, "tucson-az": 1000}, "surged in Tucson, AZ"),
        ({"US": 3000, "tucson-az": 1000}, {"US": 3000}, "faded in Tucson, AZ"),
        ({"IA": 300}, {"IA": 300}, "showed no clear movement"),
        (
            {"WA": 900},
            {"tucson-az": 400, "IA": 300, "tulsa-ok": 200},
            "moved from Washington State to Tucson (AZ), Iowa and Tulsa (OK)",
        ),
    ],
)
def test_each_shape_of_movement_has_its_own_words(before, after, expected):
    assert said(before, after) == expected


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (1690, "rose 69%"),
        (1010, "was steady"),
        (700, "fell 30%"),
        (4200, "rose 4.2-fold"),
        (9990, "rose 10-fold"),
        (250_000, "rose 250-fold"),
        (1, "fell 99%"),
        (0, "stopped"),
    ],
)
def test_the_change_in_activity_ends_the_sentence(after, expected):
    assert activity_words(1000, after) == expected


def test_nothing_moves_to_a_place_that_lost_authors():
    text = said({"san-francisco-ca": 900, "napa-ca": 82}, {"san-francisco-ca": 20, "napa-ca": 11})
    assert text == "faded in San Francisco-Oakland, CA, and held on best in Napa, CA"


@pytest.fixture(scope="module")
def moves():
    """Pairs that alert, between mixtures of three usual maps, which grow or shrink tenfold."""
    random, found = np.random.default_rng(1), []
    homes = np.array([usual for usual, _ in trust.homes(60, random)])
    for _ in range(400):
        parts = random.choice(homes, 3)
        before, after = (
            trust.draw(weights @ parts, random.choice([40, 100, 400]), random)
            for weights in random.dirichlet([0.5] * 3, 2)
        )
        if (verdict := judge(US, before, after, DEFAULTS)).moved:
            flows = flows_of(before, after, verdict)
            found.append((movement_words(US, before, after, flows), before, after, flows))
    assert len(found) > 200
    return found


def test_every_sentence_is_true_of_its_counts_and_flows(moves):
    for move in moves:
        check_sentence(US, *move)


def test_the_largest_loser_is_never_elsewhere(moves):
    tree = US.tree
    for text, before, after, flows in moves:
        loss = np.bincount(tree.area_of, before / before.sum() - after / after.sum())
        sources = [tree.index[flow.from_.id] for flow in flows if flow.from_ != ELSEWHERE]
        named = [leaf for node in sources for leaf in tree.leaves(node)]
        assert loss.max() < 0.25 or loss.argmax() in tree.area_of[named], text
