"""The scan: did any zone's share of a hashtag change by more than sampling noise?

If nothing moved, then given the two days' totals and a zone's own, the number of its authors who
fall on the second day is hypergeometric. Every zone is tested, and Bonferroni's rule pays for
the search (after Kulldorff's spatial scan statistic, without its Monte Carlo step).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo import load_geography
from tagdrift.movement.counts import Counts

Floats = NDArray[np.float64]

MIN_AUTHORS = 8
LEAST_P = 1e-300
_NOTABLE = 0.5
_WINDOWS_KEPT = 24


class Scan(NamedTuple):
    """The zones that differ most between two frames; the others have a p-value near 1."""

    zone: NDArray[np.intp]
    own_log_p: Floats  # two-sided, as if no other zone were tested
    p_value: Floats  # corrected for the search
    change: Floats  # in the zone's share, after minus before


def scan(before: Counts, after: Counts, *, windows: bool = True) -> Scan:
    """Test every zone that holds `MIN_AUTHORS` over the two days, but not all the authors."""
    areas = load_geography().zones
    size_before, size_after = float(before.sum()), float(after.sum())
    size = size_before + size_after
    both = areas.totals(before + after)
    tested = np.flatnonzero((both >= MIN_AUTHORS) & (both < size))
    region_tests = int(tested.searchsorted(areas.region_count))
    if not windows:
        tested = tested[:region_tests]
    if not (size_before and size_after and len(tested)):
        return Scan(tested[:0], both[:0], both[:0], both[:0])

    both, late = both[tested], areas.totals(after)[tested]
    smaller_side = np.minimum(both, size - both)
    # Pearson's statistic is cheap, and shows which zones deserve the real tail.
    excess = late - both * (size_after / size)
    pearson = excess**2 / (both * (size - both)) * (size**3 / (size_before * size_after))
    kept = np.flatnonzero(pearson >= min(4, pearson.max() / 2))
    zone, late, early = tested[kept], late[kept], both[kept] - late[kept]
    log_p = split_log_p(early, late, size_before, size_after)

    # Regions and windows each get half of alpha, so many windows do not drown a few regions.
    # Windows share theirs by size, since a wide destination is what they are for.
    families = 1 + (0 < region_tests < len(tested))
    window_tests = smaller_side[region_tests:].sum() / smaller_side[kept]
    tests = families * np.where(kept < region_tests, region_tests, window_tests)
    p_value = (np.exp(log_p) * tests).clip(LEAST_P, 1)
    found = Scan(zone, log_p, p_value, late / size_after - early / size_before)
    rows = np.concatenate([np.flatnonzero(kept < region_tests), _windows(found, before, after)])
    return Scan._make(column[rows] for column in found)


def _windows(found: Scan, before: Counts, after: Counts) -> NDArray[np.intp]:
    """The rows of the most telling windows that straddle a state line.

    Within one state, a change that no county or metro area shows has no "from" and "to" to tell.
    """
    rows = np.flatnonzero(
        (found.zone >= load_geography().zones.region_count) & (found.p_value < _NOTABLE)
    )
    if not len(rows):
        return rows
    surest = np.argsort(found.own_log_p[rows], kind="stable")[:_WINDOWS_KEPT]
    largest = np.argsort(-np.abs(found.change[rows]), kind="stable")[:_WINDOWS_KEPT]
    rows = rows[np.union1d(surest, largest)]
    return rows[load_geography().zones.straddles(found.zone[rows], before + after)]


def split_log_p(early: Floats, late: Floats, size_before: float, size_after: float) -> Floats:
    """Log of the two-sided hypergeometric p of zones that hold `early`, then `late` authors.

    Successive terms of a tail shrink by a falling ratio, so a geometric series bounds it from
    above with no loop. Below p = 1e-4 the bound is within 7% of the exact sum.
    """
    both, size = early + late, size_before + size_after
    rest_early, rest_late = size_before - early, size_after - late
    factorials = _log_factorial(np.array([both, size - both, early, late, rest_early, rest_late]))
    days = _log_factorial(np.array([size_before, size_after, size]))
    log_mass = _SIGNS @ factorials + (days[0] + days[1] - days[2])
    ratio = np.minimum(
        early * rest_late / ((late + 1) * (rest_early + 1)),
        late * rest_early / ((early + 1) * (rest_late + 1)),
    )
    return np.minimum(log_mass + np.log(2 / (1 - ratio)), 0)


_SIGNS = np.array([1.0, 1.0, -1.0, -1.0, -1.0, -1.0])


def _log_factorial(n: Floats) -> Floats:
    """Stirling's series, good to 6e-4 at n = 0; scipy.special is slow to import."""
    x = n + 1
    return (x - 0.5) * np.log(x) - x + (1 / 12 - 1 / (360 * x * x)) / x + 0.9189385332046727
