"""Work on Arrow's arrays of strings, none of which has nulls, without a loop over their rows."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Strings: TypeAlias = pa.StringArray
Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]
Floats = NDArray[np.float64]


def strings(values: Sequence[str]) -> Strings:
    return pa.array(values, pa.string())


def from_bytes(data: bytes, bounds: NDArray[np.integer]) -> Strings:
    """The pieces of `data` between these bounds, uncopied."""
    return Strings.from_buffers(
        len(bounds) - 1, *map(pa.py_buffer, (bounds.astype(np.int32), data))
    )


def blanks(size: int) -> Strings:
    return from_bytes(b"", np.zeros(size + 1, np.int32))


def mask(truths: pa.BooleanArray) -> Mask:
    return truths.to_numpy(zero_copy_only=False)


def _starts(column: Strings) -> NDArray[np.int32]:
    return np.frombuffer(column.buffers()[1], np.int32, len(column) + 1, 4 * column.offset)


def offsets(column: Strings) -> NDArray[np.int32]:
    """Where each string starts in `content`, and then where the last one ends."""
    at = _starts(column)
    return at - at[0]


def content(column: Strings) -> bytes:
    """The strings' bytes, end to end."""
    at = _starts(column)
    return bytes(memoryview(column.buffers()[2])[at[0] : at[-1]])


def sizes(column: Strings) -> NDArray[np.int32]:
    at = _starts(column)
    return at[1:] - at[:-1]


def holding(column: Strings, needle: bytes) -> Mask:
    """Which strings hold these bytes. Several times faster than Arrow's own search."""
    found, data = np.zeros(len(column), bool), content(column)
    if needle[:1] in data:
        chars = np.frombuffer(data, np.uint8)
        at = np.flatnonzero(chars == needle[0])
        for step, byte in enumerate(needle[1:], 1):
            at = at[chars.take(at + step, mode="clip") == byte]
        found[offsets(column).searchsorted(at, "right") - 1] = True
    return found


def distinct(column: Strings) -> tuple[list[str], NDArray[np.int32]]:
    """The different strings, and which of them each row has."""
    encoded = column.dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()


def rewrite(column: Strings, where: Mask, change: Callable[[str], str]) -> Strings:
    """With `change` applied to some rows, once for each different string among them."""
    if not where.any():
        return column
    values, which = distinct(column.filter(where))
    return pc.replace_with_mask(column, where, strings(list(map(change, values))).take(which))


def either(first: Strings, second: Strings) -> Strings:
    """Each string of `first`, or where that is empty, of `second`."""
    filled = sizes(first) > 0
    return first if filled.all() else pc.if_else(filled, first, second) if filled.any() else second


def matching(column: Strings, pattern: str) -> Mask:
    return mask(pc.match_substring_regex(column, pattern))
