"""Runs of equal values in sorted arrays: the group-by that packing and folding are made of."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]


def starts(values: NDArray[Any]) -> Rows:
    """Where each run begins."""
    begins = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=begins[1:])
    return np.flatnonzero(begins)


def lengths(begins: Rows, total: int) -> Rows:
    return np.diff(begins, append=total)


def slices(values: NDArray[Any]) -> Iterator[tuple[int, slice]]:
    """Each run's value and extent."""
    begins = starts(values)
    extents = (slice(*pair) for pair in pairwise([*begins.tolist(), len(values)]))
    return zip(values[begins].tolist(), extents, strict=True)


def least(begins: Rows, *columns: NDArray[Any]) -> NDArray[np.bool_]:
    """Marks the rows that come first in their run, ordered by `columns`. Ties are all marked."""
    sizes = lengths(begins, len(columns[0]))
    first = np.ones(len(columns[0]), bool)
    for column in columns:
        standing = np.where(first, column, np.iinfo(column.dtype).max)
        first &= standing == np.repeat(np.minimum.reduceat(standing, begins), sizes)
    return first


def scramble(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """A one-to-one hash (SplitMix64's finaliser), since ids are far from uniform."""
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))
