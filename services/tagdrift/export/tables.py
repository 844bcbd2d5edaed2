"""A replay's alerts, scores and counts as Arrow tables."""

from collections.abc import Iterator, Sequence
from operator import attrgetter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from msgspec.structs import asdict

from tagdrift.export.regions import regions_of
from tagdrift.movement import Scores
from tagdrift.pipeline import SHARDS, STREAM, Alert, Archive

_TEXT, _DAY, _INSTANT = pa.string(), pa.date32(), pa.timestamp("ms", "UTC")
_MEASURES = dict.fromkeys(Scores.__struct_fields__, pa.float64())
_REGION = pa.schema(dict.fromkeys(("id", "name", "level", "state", "country"), _TEXT))
COUNTS = pa.schema(
    {"kind": _TEXT, "topic": _TEXT, "day": _DAY, "region": _TEXT}
    | dict.fromkeys(_REGION.names[1:], _TEXT)
    | {"count": pa.int64()}
)
# Each column, where an alert holds it, and its type.
_ALERT_COLUMNS = {
    **{name: (name, _TEXT) for name in ("id", "story", "kind")},
    "topic_kind": ("topic.kind", _TEXT),
    "topic": ("topic.name", _TEXT),
    "hashtag": ("hashtag", _TEXT),
    "span": ("span", _TEXT),
    "day": ("day", _DAY),
    "start": ("window.after.start", _INSTANT),
    "end": ("window.after.end", _INSTANT),
    "text": ("text", _TEXT),
    "episode": ("episode.status", _TEXT),
    **{name: (f"count.{name}", pa.int64()) for name in ("before", "after")},
    **{name: (name, pa.float64()) for name in ("p_value", "shift")},
    **{name: (f"scores.{name}", kind) for name, kind in _MEASURES.items()},
}


def alerts(found: Sequence[Alert]) -> pa.Table:
    """A row for each alert, with the ends of its largest flow."""
    columns = {
        name: pa.array(map(attrgetter(path), found), kind)
        for name, (path, kind) in _ALERT_COLUMNS.items()
    }
    for name, path in {
        "from": "from_.name",
        "from_id": "from_.id",
        "to": "to.name",
        "to_id": "to.id",
    }.items():
        ends = [attrgetter(path)(alert.flows[0]) if alert.flows else None for alert in found]
        columns[name] = pa.array(ends, _TEXT)
    return pa.table(columns)


def scores(path: Path) -> pa.Table:
    """A replay's scores.csv, with its names as they were before they were made safe to open."""
    kinds = dict.fromkeys(("hashtag", "verdict", "kind", "topic"), _TEXT)
    kinds |= dict.fromkeys(("day", "previous_day"), _DAY) | _MEASURES
    kinds |= dict.fromkeys(("before", "after", "alert"), pa.int64())
    kinds |= dict.fromkeys(("p_value", "shift"), pa.float64())
    table = pyarrow.csv.read_csv(
        path, convert_options=pyarrow.csv.ConvertOptions(column_types=kinds)
    )
    for name in ("hashtag", "topic"):
        plain = pc.replace_substring_regex(table[name], r"^'([=+@-])", r"\1")
        table = table.set_column(table.column_names.index(name), name, plain)
    return table


def counts(archive: Archive, min_count: int = 1) -> Iterator[pa.Table]:
    """Authors by topic, day and smallest known region, for a part of a day at a time.

    Topics with fewer than `min_count` authors on a day are left out of that day.
    """
    leaves = regions_of(archive.geography, range(archive.geography.tree.leaf_count))
    regions = pa.Table.from_pylist([asdict(region) for region in leaves if region], _REGION)
    for day in archive.days():
        for shard in range(SHARDS):
            frames = archive.frames(day, [shard])
            listed = frames.topics(min_count)
            if topics := {row: t for row, t in listed if t != STREAM or archive.has_stream(day)}:
                cells = frames.matrix(frames.keys[list(topics)]).tocoo()
                names = [
                    pa.array(map(attrgetter(part), topics.values()), _TEXT)
                    for part in ("kind", "name")
                ]
                yield pa.table(
                    [
                        *(column.take(cells.row) for column in names),
                        pa.repeat(day, cells.nnz),
                        *regions.take(cells.col).columns,
                        cells.data.astype(np.int64),
                    ],
                    schema=COUNTS,
                )
