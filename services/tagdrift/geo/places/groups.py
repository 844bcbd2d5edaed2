"""Rows that are grouped by an index, without a loop over the groups."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagdrift.geo.places.gazetteer import Indices


def ranges(starts: Indices, counts: Indices) -> tuple[Indices, Indices]:
    """All the ranges end to end: which range each number is of, and the number.

    >>> ranges(np.array([5, 20]), np.array([2, 1]))
    (array([0, 0, 1]), array([ 5,  6, 20]))
    """
    group = np.arange(len(counts)).repeat(counts)
    return group, np.arange(len(group)) + (starts + counts - counts.cumsum())[group]


def heaviest(group: Indices, weight: NDArray[np.number]) -> Indices:
    """The row of greatest weight in each group, or the first of equals. `group` ascends."""
    if not len(group):
        return group
    most = np.full(group[-1] + 1, weight.min())
    np.maximum.at(most, group, weight)
    rows = np.flatnonzero(weight == most[group])
    return rows[group[rows] != previous(group[rows], -1)]


def previous(values: NDArray[Any], first: object = 0) -> NDArray[Any]:
    """For each row, the value of the row before."""
    shifted = np.empty_like(values)
    shifted[:1], shifted[1:] = first, values[:-1]
    return shifted


def following(values: NDArray[Any], last: object = 0) -> NDArray[Any]:
    """For each row, the value of the row after."""
    return previous(values[::-1], last)[::-1]
