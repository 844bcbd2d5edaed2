"""Runs of equal values in sorted arrays: the group-by that packing and folding are made of."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]


def starts(*columns: NDArray[Any]) -> Rows:
    """Where each run of equal rows begins."""
    begins = np.zeros(len(columns[0]), bool)
    begins[:1] = True
    for column in columns:
        begins[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(begins)


def lengths(begins: Rows, total: int) -> Rows:
    ends = np.empty_like(begins)
    ends[:-1], ends[-1:] = begins[1:], total
    return ends - begins


def slices(values: NDArray[Any]) -> Iterator[tuple[int, slice]]:
    """Each run's value and extent."""
    begins = starts(values)
    extents = (slice(*pair) for pair in pairwise([*begins.tolist(), len(values)]))
    return zip(values[begins].tolist(), extents, strict=True)


def numbered(values: NDArray[Any]) -> tuple[NDArray[Any], Rows, Rows]:
    """The distinct values, ascending; a row that has each; and which of them each row has.

    `np.unique` takes three times as long over this, since it finds each one's first row.
    """
    order = values.argsort()
    begins = starts(values.take(order))
    number = np.empty_like(order)
    number[order] = np.arange(len(begins)).repeat(lengths(begins, len(order)))
    return values.take(order[begins]), order[begins], number


def ranges(firsts: Rows, sizes: Rows) -> Rows:
    """The ranges of these sizes from these firsts, end to end."""
    return (firsts - (sizes.cumsum() - sizes)).repeat(sizes) + np.arange(sizes.sum())


def sort(*columns: NDArray[Any]) -> list[Rows]:
    """Rows of non-negative numbers, sorted by the first column, then the next.

    Where they fit, they are sorted as one number, which is ten times faster.
    """
    widths = [int(column.max(initial=0)).bit_length() for column in columns]
    if sum(widths) > 63:
        order = np.lexsort(columns[::-1])
        return [column[order].astype(np.intp) for column in columns]
    packed = columns[0].astype(np.intp)
    for column, width in zip(columns[1:], widths[1:], strict=True):
        packed <<= width
        packed |= column
    packed.sort()
    unpacked = []
    for width in widths[:0:-1]:
        unpacked.append(packed & ((1 << width) - 1))
        packed >>= width
    return [packed, *unpacked[::-1]]


def scramble(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """A one-to-one hash (SplitMix64's finaliser), since ids are far from uniform."""
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))
