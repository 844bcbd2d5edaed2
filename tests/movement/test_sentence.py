import pytest

from tagdrift.movement import sentence
from tests.movement.places import flows_of, spread_over


def said(before, after):
    before, after = spread_over(before), spread_over(after)
    return sentence("#tag", before, after, flows_of(before, after)).removeprefix("#tag ")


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
    assert said(before, after).partition(";")[0] == expected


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
        (0, "went from 1,000 to 0"),
    ],
)
def test_the_change_in_activity_ends_the_sentence(after, expected):
    assert said({"DC": 1000}, {"DC": after}).endswith(f"; activity {expected}")
