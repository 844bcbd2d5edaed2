from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

from tagdrift.geo import METHODS, Geotagger
from tagdrift.posts import Places

HOUSTON, PARIS, ATLANTIC = (-95.36, 29.76), (2.35, 48.86), (-40.0, 30.0)
AUSTIN = "Austin, TX", (-97.93, 30.13, -97.58, 30.52)
NO_BOX = (np.nan,) * 4
FROM_PROFILE = "17031", "profile"

# What a post holds, beside a profile in Chicago, and its county and method.
CASES = {
    "a point beats a place": (HOUSTON, AUSTIN, ("48201", "point")),
    "a place beats a profile": (None, AUSTIN, ("48453", "place")),
    "a profile comes last": (None, None, FROM_PROFILE),
    "a point abroad is final": (PARIS, AUSTIN, (None, "none")),
    "a point at sea is final": (ATLANTIC, None, (None, "none")),
    "a city abroad is final": (None, ("Paris, France", (2.22, 48.81, 2.47, 48.9)), (None, "none")),
    "so is its name alone": (None, ("Paris, France", NO_BOX), (None, "none")),
    "a name beats a centre at sea": (
        None, ("San Francisco, CA", (-123.17, 37.64, -122.28, 37.93)), ("06075", "place"),
    ),
    "a box beats a name that is elsewhere": (None, ("Dallas, TX", AUSTIN[1]), ("48453", "place")),
    "a box needs no name": (None, ("", AUSTIN[1]), ("48453", "place")),
    "a name needs no box": (None, ("Austin, TX", NO_BOX), ("48453", "place")),
    "a box of no area is a point": (
        None, ("Brooklyn Bagel", (-73.997, 40.73) * 2), ("36061", "place"),
    ),
    "an unknown name says nothing": (None, ("The usual spot", NO_BOX), FROM_PROFILE),
    "nor does a state's name": (None, ("New York, USA", NO_BOX), FROM_PROFILE),
    "nor a country's": (None, ("France", NO_BOX), FROM_PROFILE),
    "nor a state's box": (None, ("", (-106.65, 25.84, -93.51, 36.5)), FROM_PROFILE),
    "nor the smallest state's": (
        None, ("Rhode Island, USA", (-71.91, 41.1, -71.09, 42.02)), FROM_PROFILE,
    ),
    "nor a box over the antimeridian": (None, ("", (172.4, 51.2, -130.0, 52.0)), FROM_PROFILE),
}  # fmt: skip


class Located(SimpleNamespace):
    """The columns of a batch that the geotagger reads."""

    def __len__(self):
        return len(self.profile)


def batch(cases):
    rows = [row for row, (_, place, _) in enumerate(cases) if place]
    boxes = np.array([cases[row][1][1] for row in rows]).reshape(-1, 4)
    return Located(
        point=np.array([point or (np.nan, np.nan) for point, _, _ in cases]).reshape(-1, 2),
        places=Places(
            np.array(rows, np.intp),
            boxes,
            [cases[row][1][0] for row in rows],
            np.zeros(len(rows), bool),
        ),
        profile=pa.array(["Chicago, IL"] * len(cases), pa.string()),
    )


def answers(geotagger, cases, fips):
    county, method = geotagger.locate(batch(cases))
    assert (county.dtype, method.dtype) == (np.int16, np.uint8)
    return list(zip(fips(county), (METHODS[index] for index in method), strict=True))


@pytest.mark.parametrize("rule", CASES)
def test_a_post_is_placed_by_the_best_that_it_holds(geotagger, fips, rule):
    assert answers(geotagger, [CASES[rule]], fips) == [CASES[rule][2]]


@pytest.mark.parametrize("strict", [False, True])
def test_a_mixed_batch_gives_each_post_its_own_answer(fips, strict):
    cases = list(CASES.values())
    cases = [cases[index] for index in np.random.default_rng(0).integers(len(cases), size=200)]
    assert answers(Geotagger(strict), cases, fips) == [expected for _, _, expected in cases]


def test_an_empty_batch_has_no_answers(geotagger, fips):
    assert answers(geotagger, [], fips) == []
