"""Frames for the tests of the measures and the summary."""

import numpy as np

from tagdrift.geo import load_geography, tree

US = load_geography("us")
BOSTON, NEW_YORK, LOS_ANGELES, HOUSTON = "25025", "36061", "06037", "48201"
ANCHORAGE, HONOLULU, ALEUTIANS_WEST = "02020", "15003", "02016"
PEOPLE = tree().population[: tree().leaf_count] / tree().population[-1]


def frame(counts):
    dense = np.zeros(tree().leaf_count, np.int64)
    for fips, count in counts.items():
        dense[tree().index[fips]] = count
    return dense


def km(a, b):
    return tree().distances_km([tree().index[a]], [tree().index[b]]).item()


def near(fips, radius_km=150):
    """The shares of people around a county."""
    distances = tree().distances_km([tree().index[fips]], np.arange(len(PEOPLE)))[0]
    shares = PEOPLE * np.exp(-distances / radius_km)
    return shares / shares.sum()


def random_pair(seed, authors=60):
    """Two frames of unequal size, each anything from local to nationwide."""
    rng = np.random.default_rng(seed)
    homes = rng.choice(len(PEOPLE), 2, p=PEOPLE)
    return tuple(
        rng.multinomial(
            rng.integers(authors, 2 * authors),
            (local := rng.random()) * near(tree().regions[home].id) + (1 - local) * PEOPLE,
        )
        for home in homes
    )
