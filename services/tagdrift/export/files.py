"""Writes a replay's results to a file, in the form that its extension names."""

import tempfile
from pathlib import Path

import msgspec
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from tagdrift.errors import TagdriftError
from tagdrift.export import tables
from tagdrift.export.geojson import feature_collection
from tagdrift.pipeline import Archive
from tagdrift.replay import outputs

_GROUP_ROWS = 500_000


def export(folder: Path, out: Path, min_count: int = 1) -> str:
    """Says what was written. `out` appears whole, or stays as it was."""
    write = {".csv": _csv, ".parquet": _parquet, ".geojson": _geojson}.get(out.suffix.lower())
    if not write:
        raise TagdriftError(f"{out}: the name must end in .csv, .parquet or .geojson")
    if out.resolve() == (folder / outputs.SCORES).resolve():
        raise TagdriftError(f"{out} is one of the replay's own files; choose another name")
    archive, _ = outputs.open_replay(folder)
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".export-", dir=out.parent) as scratch:
        written = write(archive, Path(scratch, out.name), min_count)
        Path(scratch, out.name).replace(out)
    return written


def _csv(archive: Archive, path: Path, min_count: int) -> str:
    rows = 0
    with pyarrow.csv.CSVWriter(path, tables.COUNTS) as writer:
        for part in tables.counts(archive, min_count):
            writer.write(pa.table(list(map(_as_cells, part.columns)), schema=tables.COUNTS))
            rows += len(part)
    return f"{rows:,} counts"


def _as_cells(column: pa.ChunkedArray) -> pa.Array:
    if column.type != pa.string():
        return column
    encoded = column.combine_chunks().dictionary_encode()
    cells = pa.array(map(outputs.as_cell, encoded.dictionary.to_pylist()), pa.string())
    return cells.take(encoded.indices)


def _parquet(archive: Archive, path: Path, min_count: int) -> str:
    rows, held = 0, tables.COUNTS.empty_table()
    with pyarrow.parquet.ParquetWriter(path, tables.COUNTS, compression="zstd") as writer:
        for part in tables.counts(archive, min_count):
            rows, held = rows + len(part), pa.concat_tables([held, part])
            if len(held) >= _GROUP_ROWS:
                writer.write(held)
                held = tables.COUNTS.empty_table()
        writer.write(held)
    return f"{rows:,} counts"


def _geojson(archive: Archive, path: Path, _: int) -> str:
    alerts = [alert for day in archive.days() for alert in archive.alerts(day)]
    collection = feature_collection(alerts, archive.geography)
    path.write_bytes(msgspec.json.encode(collection))
    return f"{len(collection['features']):,} features of {len(alerts):,} alerts"
