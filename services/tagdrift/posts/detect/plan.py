"""What a first look at an input finds out, and the reading of it goes by."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import pyarrow as pa

from tagdrift.posts import chunks, limits
from tagdrift.posts.inputs import Input
from tagdrift.posts.records import documents, rows
from tagdrift.posts.tables import columnar, delimited
from tagdrift.posts.tables.layout import Layout
from tagdrift.posts.times import Clock

HEAD_BYTES = 1 << 18
SAMPLE_ROWS = 300


@dataclass
class Plan:
    """How to read one input."""

    input: Input
    clock: Clock
    column: dict[str, str]  # the user's choice of a column for some roles
    located: bool  # whether posts must have locations
    kind: str = ""  # its format, in words; "" if it is skipped
    block_bytes: int = 0
    layout: Layout | None = None  # of a table
    dialect: delimited.Dialect | None = None  # of CSV
    splitting: dict[str, Any] | None = None  # how to split JSON that is not one record a line
    includes: Input | None = None  # the file of its posts' users and places
    chosen: rows.Chosen = ()  # fields of JSON rows whose names do not tell their roles
    remarks: list[str] = field(default_factory=list)
    lacks: str | None = None  # why it would be of no use if it were the only input
    reported: bool = False  # whether skipping it deserves a reject

    @property
    def note(self) -> str:
        exporter = f" from {self.layout.exporter}" if self.layout and self.layout.exporter else ""
        return "; ".join(
            [self.kind + exporter + (f": {self.layout}" if self.layout else ""), *self.remarks]
        )

    def open_columnar(self) -> columnar.Columnar:
        each = self.input
        if each.table is not None:
            return columnar.Columnar(each.table, self.kind)
        whole = str(each.path) if each.path else pa.py_buffer(b"".join(each.pieces()))
        return columnar.Columnar(whole, self.kind)

    def json_values(self, pieces: Iterator[bytes]) -> Iterator[documents.Found]:
        """Its records. A file of includes is joined to its posts as a page of API v2 has them."""
        if self.splitting is None:
            lines = (line for chunk in chunks.cut(pieces, 1) for line in chunk.data.split(b"\n"))
            yield from (documents.Found(line, 0) for line in lines if line)
            return
        found = documents.split(pieces, **self.splitting)
        if self.includes:
            includes = b"".join(self.includes.first(limits.RECORD_BYTES)).strip() or b"{}"
            while page := list(islice(found, 500)):
                yield from (each for each in page if not each.whole)
                data = b",".join(each.value for each in page if each.whole)
                yield documents.Found(
                    b'{"data":[%s],"includes":%s}' % (data, includes), page[0].line
                )
        yield from found


class NotPostsError(Exception):
    """The file holds something other than posts."""


def block_bytes(size: int, count: int, wanted: int) -> int:
    return min(max(wanted * size // max(count, 1), 1 << 20), 16 << 20)
