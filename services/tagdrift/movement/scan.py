"""The scan: did any zone's share of a topic change by more than sampling noise?

If nothing moved, then given the two windows' totals and a zone's own, the number of its authors
who fall in the second is hypergeometric. Every zone is tested, and Bonferroni's rule pays for
the search (after Kulldorff's spatial scan statistic, without its Monte Carlo step).
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tagdrift.geo import Geography
from tagdrift.movement.counts import Counts, Floats, Nodes

MIN_AUTHORS = 8
LEAST_P = 1e-300
_NOTABLE = 0.5
_WINDOWS_KEPT = 24
_HINT_LOG_P, _HINT_SHARE = np.log(0.01), 0.3
_TOTALS_AT_ONCE = 1 << 17  # so that a block's arrays stay in the processor's cache
_ZONES_A_LEAF = 16  # about, once neighbours' shared zones are counted once


class Scan(NamedTuple):
    """The zones that differ most within each pair of frames; the others have a p-value near 1."""

    pair: Nodes  # ascending
    zone: Nodes
    early: Floats
    late: Floats
    own_log_p: Floats  # two-sided, as if no other zone were tested
    p_value: Floats  # corrected for the search
    change: Floats  # in the zone's share, after minus before

    def take(self, rows: NDArray[Any] | slice) -> "Scan":
        return Scan._make(column[rows] for column in self)


def scan_pair(geography: Geography, before: Counts, after: Counts) -> Scan:
    """`scan`, of two frames [leaves]."""
    leaves = np.flatnonzero(before + after)
    both = before[leaves] + 1j * after[leaves]
    pairs = sparse.csr_array((both, leaves.astype(np.int32), [0, len(leaves)]), (1, len(before)))
    return _scan_block(geography, pairs, np.zeros(1, np.intp), np.zeros(1), windows=True)


def scan(
    geography: Geography,
    before: sparse.csr_array,
    after: sparse.csr_array,
    least_change: Floats | float = 0.0,
) -> Scan:
    """Test many pairs [pairs, leaves]: each zone that holds `MIN_AUTHORS`, but not all authors.

    Windows are nine tenths of the work, and one that changed a lot takes some region with it. So
    a pair with a `least_change` has its windows tested only if a region hints at that much.
    """
    # As the two parts of a complex number, both frames are summed to zones by one product.
    pairs = sparse.csr_array(before + 1j * after)
    least = np.broadcast_to(least_change, pairs.shape[0])
    regions = _in_blocks(geography, pairs, np.flatnonzero(least > 0), least, windows=False)
    hints = regions.own_log_p < _HINT_LOG_P
    hints &= np.abs(regions.change) >= _HINT_SHARE * least[regions.pair]
    in_full = least == 0
    in_full[regions.pair[hints]] = True
    full = _in_blocks(geography, pairs, np.flatnonzero(in_full), least, windows=True)
    found = _joined([regions.take(~in_full[regions.pair]), full])
    return found.take(np.argsort(found.pair, kind="stable"))


def _in_blocks(
    geography: Geography, pairs: sparse.csr_array, rows: Nodes, least: Floats, windows: bool
) -> Scan:
    zones = geography.zones.count if windows else geography.zones.region_count
    totals = np.minimum(np.diff(pairs.indptr)[rows] * (_ZONES_A_LEAF if windows else 2), zones)
    blocks = np.split(rows, np.flatnonzero(np.diff(totals.cumsum() // _TOTALS_AT_ONCE)) + 1)
    return _joined(
        [_scan_block(geography, pairs[block], block, least[block], windows) for block in blocks]
    )


def _joined(scans: list[Scan]) -> Scan:
    return Scan._make(map(np.concatenate, zip(*scans, strict=True)))


def _scan_block(
    geography: Geography, pairs: sparse.csr_array, numbers: Nodes, least: Floats, windows: bool
) -> Scan:
    count = pairs.shape[0]
    sizes = pairs @ np.ones(pairs.shape[1], complex)
    size_before, size_after, size = sizes.real, sizes.imag, sizes.real + sizes.imag
    totals = pairs @ _membership(geography, windows)
    both = totals.data.real + totals.data.imag
    ceiling = np.where((size_before > 0) & (size_after > 0), size, 0)
    tested = np.flatnonzero((both >= MIN_AUTHORS) & (both < ceiling.repeat(np.diff(totals.indptr))))
    pair = np.arange(count).repeat(np.diff(tested.searchsorted(totals.indptr)))
    zone, both, late = totals.indices[tested], both[tested], totals.data.imag[tested]

    # Regions and windows each get half of alpha, so many windows do not drown a few regions.
    # Windows share theirs by size, since a wide destination is what they are for.
    rest = size[pair] - both
    window_weight = np.minimum(both, rest) * (zone >= geography.zones.region_count)
    window_tests = np.bincount(pair, window_weight, count)
    region_tests = np.bincount(pair, window_weight == 0, count)
    families = 1 + ((region_tests > 0) & ((window_tests > 0) | (not windows)))

    # Pearson's statistic is cheap, and shows which zones deserve the real tail.
    late_share = size_after / np.maximum(size, 1)
    excess = late - both * late_share[pair]
    variance = late_share * (1 - late_share) / np.maximum(size, 1)
    pearson = excess**2 / (both * rest * variance[pair])
    largest = np.zeros(count)
    np.maximum.at(largest, pair, pearson)
    kept = np.flatnonzero(pearson >= np.minimum(4, largest / 2)[pair])
    kept = kept[np.argsort(pair[kept] << 32 | zone[kept])]
    pair, zone, late, weight = pair[kept], zone[kept], late[kept], window_weight[kept]
    early = both[kept] - late

    log_p = split_log_p(early, late, size_before[pair], size_after[pair])
    tests = np.where(weight > 0, window_tests[pair] / np.maximum(weight, 1e-9), region_tests[pair])
    p_value = (np.exp(log_p) * families[pair] * tests).clip(LEAST_P, 1)
    change = late / size_after[pair] - early / size_before[pair]
    found = Scan(numbers[pair], zone.astype(np.intp), early, late, log_p, p_value, change)

    reported = weight == 0
    notable = np.flatnonzero(
        ~reported & (p_value < _NOTABLE) & (np.abs(change) >= least[pair] - 1e-9)
    )
    for rows in np.split(notable, np.flatnonzero(np.diff(pair[notable])) + 1):
        if len(rows):
            own = slice(*pairs.indptr[pair[rows[0]] :][:2])
            authors = pairs.data[own].real + pairs.data[own].imag
            frame = np.bincount(pairs.indices[own], authors, pairs.shape[1]).astype(float)
            reported[_telling_windows(geography, found, rows, frame)] = True
    return found.take(reported)


def _telling_windows(geography: Geography, found: Scan, rows: Nodes, frame: Floats) -> Nodes:
    """Of one pair's windows, the surest and the largest, if they straddle an area's border.

    Within one state, a change that no county or metro area shows has no "from" and "to" to tell.
    """
    surest = np.argsort(found.own_log_p[rows], kind="stable")[:_WINDOWS_KEPT]
    largest = np.argsort(-np.abs(found.change[rows]), kind="stable")[:_WINDOWS_KEPT]
    rows = rows[np.union1d(surest, largest)]
    return rows[geography.zones.straddles(found.zone[rows], frame)]


@lru_cache(maxsize=8)
def _membership(geography: Geography, windows: bool) -> sparse.csr_array:
    """[leaves, zones]. "Somewhere in Texas" is no place to move to, and so no zone."""
    is_zone = np.ones(geography.zones.count, complex)
    is_zone[geography.tree.exact_count : geography.tree.leaf_count] = 0
    is_zone[geography.zones.region_count :] = windows
    return sparse.csr_array(geography.zones.membership @ sparse.diags_array(is_zone))


def split_log_p(early: Any, late: Any, size_before: Any, size_after: Any) -> Floats:
    """Log of the two-sided hypergeometric p of zones that hold `early`, then `late` authors.

    Successive terms of a tail shrink by a falling ratio, so a geometric series bounds it from
    above with no loop. Below p = 1e-4 the bound is within 7% of the exact sum.
    """
    both, size = early + late, size_before + size_after
    rest_early, rest_late = size_before - early, size_after - late
    log_mass = sum(map(_log_factorial, (both, size - both, size_before, size_after))) - sum(
        map(_log_factorial, (early, late, rest_early, rest_late, size))
    )
    ratio = np.minimum(
        early * rest_late / ((late + 1) * (rest_early + 1)),
        late * rest_early / ((early + 1) * (rest_late + 1)),
    )
    return np.minimum(log_mass + np.log(2 / (1 - ratio)), 0)


def _log_factorial(n: Any) -> Any:
    """Stirling's series, good to 6e-4 at n = 0; scipy.special is slow to import."""
    x = n + 1
    return (x - 0.5) * np.log(x) - x + (1 / 12 - 1 / (360 * x * x)) / x + 0.9189385332046727
