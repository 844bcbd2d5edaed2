"""A table saved as JSON, one object a row. Its fields have the names that columns have in CSV."""

import functools
from collections.abc import Callable, Sequence
from operator import attrgetter, itemgetter
from types import NoneType
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tagdrift.posts.batch import Batch
from tagdrift.posts.tables import cells, values
from tagdrift.posts.tables.layout import Layout
from tagdrift.posts.tables.roles import USUAL_NAMES, by_name
from tagdrift.posts.times import Clock

_DEEPEST_FIELD = 8
Chosen = tuple[tuple[str, str], ...]  # roles and the names of their fields


def flatten(record: dict[str, Any], path: str = "", depth: int = 0) -> dict[str, Any]:
    """With the fields inside fields named by their paths."""
    flat = {}
    for key, value in record.items():
        if type(value) is dict and depth < _DEEPEST_FIELD:
            flat.update(flatten(value, f"{path}{key}.", depth + 1))
        else:
            flat[path + key] = value
    return flat


class Fields:
    """How to take a cell for every role from rows that have these names."""

    def __init__(self, names: tuple[str, ...], chosen: Chosen) -> None:
        self.exporter, roles = by_name(names, dict(chosen))
        self.hold_posts = "time" in roles and bool(roles.keys() & {"text", "hashtags"})
        self._names = names
        self._at = [roles.get(role, len(names)) for role in USUAL_NAMES]  # past the end is None

    def cells(self, row: dict[str, Any]) -> Sequence[Any]:
        return itemgetter(*self._at)([*row.values(), None])

    @functools.cached_property
    def quick(self) -> tuple[Callable[[bytes], Any], Callable[[Any, Any], Sequence[Any]]]:
        """A decoder for rows with just these keys and nothing nested, and their reader."""
        cell: Any = str | int | float | bool | list[str | int | float] | None
        keys = {f"f{at}": name for at, name in enumerate(self._names)}
        row = msgspec.defstruct(
            "Row",
            [(field, cell) for field in keys],
            rename=keys,
            forbid_unknown_fields=True,
            namespace={f"f{len(keys)}": None},
        )
        take = attrgetter(*(f"f{at}" for at in self._at))
        return msgspec.json.Decoder(row).decode, lambda record, _: take(record)


fields = functools.lru_cache(maxsize=256)(Fields)


def read(exporter: str, taken: list[Any], position: NDArray[np.int64], clock: Clock) -> Batch:
    """The posts in the cells of some rows, end to end."""
    columns = {}
    for at, role in enumerate(USUAL_NAMES):
        column = taken[at :: len(USUAL_NAMES)]
        if role in ("latitude", "longitude") and set(map(type, column)) <= {float, NoneType}:
            columns[role] = pa.array(column, pa.float64())
        elif role == "time" or column.count(None) < len(column):
            columns[role] = values.from_python(column)
    roles = {role: at for at, role in enumerate(columns)}
    layout = Layout(list(columns), exporter, roles, clock, namibia=True)
    return cells.read(list(columns.values()), position, layout)
