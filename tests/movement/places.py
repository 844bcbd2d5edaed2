"""Frames written as {region id: authors}, for the tests of detection."""

import numpy as np

from benchmarks.trust import DEFAULTS, US, maps
from tagdrift.geo import tree
from tagdrift.movement import changed_regions, flows, judge


def area(region_id):
    return maps.within(tree().index[region_id])


def spread_over(authors):
    """Each region's authors spread by population, with no sampling noise."""
    expected = sum(
        (count * area(region) for region, count in authors.items()), np.zeros(tree().leaf_count)
    )
    return np.diff(np.rint(expected.cumsum()), prepend=0).astype(np.int64)


def flows_of(before, after, verdict=None):
    verdict = verdict or judge(US, before, after, DEFAULTS)
    frames = verdict.frames or (before, after)
    changed = changed_regions(US, *frames, verdict)
    return flows(US, *frames, changed.gained + changed.lost)
