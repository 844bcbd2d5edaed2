"""Reads Parquet files, Arrow files and data frames, a batch of rows at a time."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from tagdrift.posts.tables import values
from tagdrift.posts.tables.layout import Layout

MAGIC = {b"PAR1": "Parquet", b"ARROW1": "Arrow", b"\xff\xff\xff\xff": "an Arrow stream"}
BATCH_ROWS = 50_000
_WKB_POINT = b"\1\1\0\0\0"  # as GeoParquet holds one


def is_table(given: Any) -> bool:
    return hasattr(given, "__arrow_c_stream__") or _is_pandas(given)


def _is_pandas(given: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(given, pandas.DataFrame)


def to_arrow(frame: Any) -> pa.Table:
    """Any library's table. A column in which pandas mixes types becomes strings."""
    if not _is_pandas(frame):
        return pa.table(frame)
    if any(frame.index.names) or frame.index.dtype.kind == "M":
        frame = frame.reset_index(allow_duplicates=True)
    columns = []
    for _, series in frame.items():
        try:
            columns.append(pa.array(series))
        except (pa.ArrowException, OverflowError):
            columns.append(
                values.from_python(series.astype(object).where(series.notna(), None).tolist())
            )
    return pa.table(columns, [str(name) for name in frame.columns])


class Part(NamedTuple):
    """Some columns of some rows."""

    start: int
    done: float  # the share of the table that has been read
    columns: list[pa.Array]
    damage: str | None = None


class Columnar:
    """A table whose fields inside fields are columns of their own, named by their paths."""

    def __init__(self, source: Any, kind: str) -> None:
        """`source` is the path or the bytes of a file of this `kind`, or an Arrow table."""
        # Reads one of the groups in which rows are stored, given the columns and the batch size.
        self._read: Callable[[int, list[str], int], Iterable[Any]]
        if kind == "Parquet":
            import pyarrow.parquet as pq

            file = pq.ParquetFile(source)
            schema, self._groups = file.schema_arrow, file.num_row_groups
            self._read = lambda at, names, size: file.iter_batches(
                size, [at], names, use_threads=False
            )
        elif kind == "Arrow":
            file = pa.ipc.open_file(source)
            schema, self._groups = file.schema, file.num_record_batches
            self._read = lambda at, names, size: _slices(file.get_batch(at), size)
        else:
            table = (
                source if isinstance(source, pa.Table) else pa.ipc.open_stream(source).read_all()
            )
            schema, self._groups = table.schema, 1
            self._read = lambda at, names, size: _slices(table, size)
        self.names: list[str] = _flat(pa.Table.from_batches([], schema)).column_names

    def batches(self, wanted: Sequence[int], size: int) -> Iterator[Part]:
        names, start = [self.names[index] for index in wanted], 0
        for group in range(self._groups):
            done = (group + 1) / self._groups
            try:
                for batch in self._read(group, list(dict.fromkeys(names)), size):
                    table = _flat(pa.table(batch))
                    whole = table.column_names == self.names
                    at = wanted if whole else list(map(table.column_names.index, names))
                    # A copy, as a slice would take its whole column with it to another process.
                    yield Part(start, done, [pa.concat_arrays(table[index].chunks) for index in at])
                    start += len(table)
            except (pa.ArrowException, OSError) as error:
                yield Part(
                    start, done, [], f"group {group + 1} of the rows is damaged ({error!s:.100})"
                )


def _slices(table: pa.Table | pa.RecordBatch, size: int) -> Iterator[pa.Table | pa.RecordBatch]:
    table.validate(full=True)  # Arrow trusts a file's offsets, and would crash on damaged ones
    return (table[start : start + size] for start in range(0, len(table), size))


def cells(columns: Sequence[pa.Array], layout: Layout) -> list[pa.Array]:
    """The wanted columns as strings, but for times and degrees that are better as they are."""
    native = {
        "time": pa.types.is_timestamp,
        "latitude": pa.types.is_floating,
        "longitude": pa.types.is_floating,
    }
    roles = [*layout.roles, *[""] * len(columns)]
    return [
        column if role in native and native[role](column.type) else as_strings(column)
        for role, column in zip(roles, columns, strict=False)
    ]


def as_strings(column: pa.Array) -> pa.Array:
    column = column.storage if isinstance(column, pa.ExtensionArray) else column
    if (
        column.type in (pa.binary(), pa.large_binary())
        and pc.any(pc.starts_with(column, _WKB_POINT)).as_py()
    ):
        import shapely

        shapes = shapely.from_wkb(column.to_numpy(zero_copy_only=False), on_invalid="ignore")
        column = pa.array(shapely.to_wkt(shapes), pa.string())
    return values.from_arrow(column)


def _flat(table: pa.Table) -> pa.Table:
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table
