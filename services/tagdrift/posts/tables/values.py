"""Gives the values of any table the form that cells have in CSV: strings, with "" for none."""

from collections.abc import Sequence
from contextlib import suppress
from types import NoneType
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tagdrift.posts import arrays
from tagdrift.posts.arrays import Strings

_MISSING = ["NA", "N/A", "n/a", "#N/A", "nan", "NaN", "NaT", "<NA>", "null", "NULL", "None", "\\N"]
_encode = msgspec.json.Encoder(
    enc_hook=lambda value: value.tolist() if hasattr(value, "tolist") else str(value)
).encode


def present(cells: Strings) -> Strings:
    """With "" for each of the ways in which exporters write that there is no value."""
    size = arrays.sizes(cells)
    if (short := (size > 0) & (size <= max(map(len, _MISSING)))).any():
        short[short] = arrays.mask(pc.is_in(cells.filter(short), arrays.strings(_MISSING)))
    return pc.if_else(short, "", cells) if short.any() else cells


def from_python(values: Sequence[Any]) -> Strings:
    """Whatever is not a string is written as JSON."""
    kinds = set(map(type, values)) - {NoneType}
    if kinds <= {str}:
        return arrays.strings(values).fill_null("")
    if kinds == {int}:
        with suppress(OverflowError):
            return from_arrow(pa.array(values, pa.int64()))
    return arrays.strings(list(map(_cell, values)))


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return str(int(value) if value.is_integer() and abs(value) < 2**53 else value)
    if isinstance(value, dict | list | tuple | np.ndarray):
        return _encode(value).decode()
    return "" if value is None else str(value)


def from_arrow(column: pa.Array) -> Strings:
    if pa.types.is_dictionary(column.type):
        return from_arrow(column.dictionary_decode())
    if pa.types.is_floating(column.type):  # as pandas holds whole numbers that have gaps
        numbers = column.cast(pa.float64()).to_numpy(zero_copy_only=False)
        whole = (numbers == np.floor(numbers)) & (abs(numbers) < 2**53)
        exact = pa.array(np.where(whole, numbers, 0).astype(np.int64)).cast(pa.string())
        return pc.if_else(whole, exact, column.cast(pa.string())).fill_null("")
    if column.type in (pa.string(), pa.large_string()):
        column = column.cast(pa.binary())  # so that its bytes are checked
    try:
        if pa.types.is_nested(column.type):
            items = pc.binary_join(column.cast(pa.list_(pa.string())), ", ")
            return pc.binary_join_element_wise("[", items, "]", "").fill_null("")
        return column.cast(pa.string()).fill_null("")
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        values = column.to_pylist()
    return from_python([v.decode(errors="replace") if isinstance(v, bytes) else v for v in values])
