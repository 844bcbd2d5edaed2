"""Divides inputs into blocks, and decodes each block on its own, in any process."""

import functools
import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from msgspec import Struct

from tagdrift.errors import TagdriftError
from tagdrift.posts import chunks, limits
from tagdrift.posts.batch import Batch, Reject
from tagdrift.posts.detect import detect
from tagdrift.posts.detect.plan import Plan
from tagdrift.posts.records import rows
from tagdrift.posts.records.documents import Found
from tagdrift.posts.records.reader import RecordReader
from tagdrift.posts.tables import cells, columnar, delimited
from tagdrift.posts.tables.layout import Layout
from tagdrift.posts.times import Clock
from tagdrift.settings.reading import Reading

_STEP_BYTES = 1 << 17  # lines are decoded while they are still in the cache
_SEGMENT_BYTES = 1 << 24


class Extent(Struct, frozen=True):
    """Some lines of a plain file, which the process that decodes them reads for itself."""

    path: Path
    start: int
    end: int


class Block(Struct, kw_only=True):
    """Whole records of one input."""

    source: str = ""
    size: int = 0  # the part of `total_size` that this block accounts for
    content: bytes | Extent | list[Found] | tuple[pa.Array, ...] = b""
    line: int = 1  # the first, or of a table with no lines, the first row
    damage: str | None = None  # why something is missing at that line
    note: str = ""
    clock: Clock = Clock()
    chosen: rows.Chosen = ()
    layout: Layout | None = None
    dialect: delimited.Dialect | None = None


def read(
    files: Sequence[Any], reading: Reading, timezone: str = "UTC", *, located: bool = True
) -> Iterator[Batch]:
    """The posts in files, folders, standard input ("-") and tables, a batch at a time."""
    return map(decode, blocks(files, reading, timezone, located=located))


def blocks(
    files: Sequence[Any], reading: Reading, timezone: str = "UTC", *, located: bool = True
) -> Iterator[Block]:
    """Pieces of work for `decode`. An input that is missing or of no use raises here and now.

    `timezone` is that of times which state none, unless `reading` names another. With `located`
    false, posts need no location.
    """
    return _blocks(detect(files, reading, timezone, located=located))


def decode(block: Block) -> Batch:
    content, layout = block.content, block.layout
    if layout and isinstance(content, tuple):
        batch = cells.read(columnar.cells(content, layout), np.arange(len(content[0])), layout)
    elif layout and block.dialect and isinstance(content, bytes):
        columns, lines, rejects, warnings = delimited.split(content, block.dialect, layout.wanted)
        batch = cells.read(columns, lines, layout)
        batch.rejects = sorted(rejects + batch.rejects, key=lambda reject: reject.line)
        batch.warnings += warnings
    else:
        reader = RecordReader(block.clock, block.chosen)
        if isinstance(content, bytes | Extent):
            _add_lines(content, reader, block.source)
        else:
            reader.add([found.value for found in content])
        batch = reader.batch()
    if len(batch.rejects) > limits.REJECTS_PER_BLOCK:
        raise _flood(block.source, f"unreadable ({batch.rejects[0].reason})")
    if faults := batch.rejects + batch.warnings:
        first = _first_line(content) if isinstance(content, Extent) else block.line
        for fault in faults:
            fault.source = block.source
            fault.line = (
                content[fault.line].line if isinstance(content, list) else first + fault.line
            )
    if block.damage:
        batch.rejects.append(Reject(block.source, block.line, block.damage))
    batch.note = block.note
    return batch


def _blocks(plans: list[Plan]) -> Iterator[Block]:
    told = {""}
    for plan in plans:
        each, accounted = plan.input, 0
        for block in _pieces(plan):
            if plan.kind and plan.note not in told:
                told.add(plan.note)
                block.note = f"{each.source} is read as {plan.note}"
            block.source, block.clock, block.chosen = each.source, plan.clock, plan.chosen
            block.layout, block.dialect = plan.layout, plan.dialect
            block.size = min(each.consumed, each.size) - accounted
            accounted += block.size
            yield block
        if accounted < each.size:
            yield Block(source=each.source, size=each.size - accounted)


def _pieces(plan: Plan) -> Iterator[Block]:
    """Blocks that have only their content so far. Keeps `plan.input.consumed` in step."""
    each = plan.input
    if not plan.kind:
        yield Block(damage=f"skipped: the file {plan.lacks}" if plan.reported else None)
    elif plan.layout and not plan.block_bytes:
        for part in plan.open_columnar().batches(plan.layout.wanted, columnar.BATCH_ROWS):
            each.consumed = int(part.done * each.size)
            yield Block(content=tuple(part.columns) or b"", line=part.start + 1, damage=part.damage)
    elif plan.splitting is not None:
        yield from _documents(plan)
    elif (
        each.path
        and not plan.dialect
        and (extents := _extents(each.path, each.size, plan.block_bytes))
    ):
        for extent in extents:
            each.consumed = extent.end
            yield Block(content=extent)
    else:
        newline = plan.dialect.newline if plan.dialect else b"\n"
        for data, line, too_long in chunks.cut(
            each.pieces(last_time=True), plan.block_bytes, plan.dialect
        ):
            if each.damage:  # the line that was cut might pass for a whole one, with a wrong value
                data = data[: data.rfind(newline) + 1]
            yield Block(
                content=data, line=line, damage=limits.RECORD_TOO_LONG if too_long else None
            )
        if each.damage:
            yield Block(line=line + data.count(newline), damage=each.damage)


def _extents(path: Path, size: int, block_bytes: int) -> list[Extent] | None:
    """A plain file's lines, divided without reading them; None if a line is too long for that."""
    extents, start = [], 0
    with path.open("rb") as file:
        while start < size:
            file.seek(min(start + block_bytes, size) - 1)
            if len(file.readline(limits.RECORD_BYTES)) == limits.RECORD_BYTES:
                return None
            extents.append(Extent(path, start, start := file.tell()))
    return extents


def _documents(plan: Plan) -> Iterator[Block]:
    held: list[Found] = []
    size, last = 0, Found(b"", 1)
    for last in plan.json_values(plan.input.pieces(last_time=True)):
        held.append(last)
        size += len(last.value) + 64
        if size >= plan.block_bytes:
            yield Block(content=held)
            held, size = [], 0
    yield Block(content=held, line=last.line + last.value.count(b"\n"), damage=plan.input.damage)


def _open(content: bytes | Extent) -> BinaryIO:
    if isinstance(content, bytes):
        return io.BytesIO(content)
    file = content.path.open("rb", buffering=_STEP_BYTES)
    file.seek(content.start)
    return file


def _add_lines(content: bytes | Extent, reader: RecordReader, source: str) -> None:
    end = content.end if isinstance(content, Extent) else len(content)
    with _open(content) as file:
        while (left := end - file.tell()) > 0 and len(reader.rejects) <= limits.REJECTS_PER_BLOCK:
            # A file stops once past the hint and BytesIO once at it, so finish with single lines.
            lines = file.readlines(min(left - 1, _STEP_BYTES)) if left > 1 else [file.readline()]
            if not any(lines):
                raise TagdriftError(f"{source} became shorter while it was being read")
            reader.add(lines)
            if reader.blanks > limits.REJECTS_PER_BLOCK:
                raise _flood(source, "blank")


def _flood(source: str, what: str) -> TagdriftError:
    lines = f"over {limits.REJECTS_PER_BLOCK:,} lines close together"
    return TagdriftError(f"{source} is not an archive of posts: {lines} are {what}")


def _first_line(extent: Extent) -> int:
    changed_ns = extent.path.stat().st_mtime_ns
    return 1 + sum(
        _lines_in(Extent(extent.path, at, min(at + _SEGMENT_BYTES, extent.start)), changed_ns)
        for at in range(0, extent.start, _SEGMENT_BYTES)
    )


@functools.lru_cache(maxsize=1 << 16)
def _lines_in(segment: Extent, changed_ns: int) -> int:
    """Remembered, so that a process counts through a file once however many rejects it meets."""
    with _open(segment) as file:
        return chunks.count_lines(file.read(segment.end - segment.start))
