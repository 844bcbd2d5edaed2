"""Divides inputs into blocks, and decodes each block on its own, in any process."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from msgspec import Struct

from tagdrift.errors import TagdriftError
from tagdrift.posts import chunks, limits
from tagdrift.posts.batch import Batch, Reject
from tagdrift.posts.detect import detect
from tagdrift.posts.detect.plan import Plan
from tagdrift.posts.lines import STEP_BYTES, Extent, Held, extents
from tagdrift.posts.records import rows
from tagdrift.posts.records.documents import Found
from tagdrift.posts.records.reader import RecordReader
from tagdrift.posts.tables import cells, columnar, delimited
from tagdrift.posts.tables.layout import Layout
from tagdrift.posts.times import Clock
from tagdrift.settings.reading import Reading


class Block(Struct, kw_only=True):
    """Whole records of one input."""

    source: str = ""
    size: int = 0  # the part of `total_size` that this block accounts for
    content: bytes | Extent | Held | list[Found] | tuple[pa.Array, ...] = []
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
        if isinstance(content, Extent | Held):
            _add_lines(content, reader, block.source)
        elif isinstance(content, list):
            reader.add([found.value for found in content])
        batch = reader.batch()
    if len(batch.rejects) > limits.REJECTS_PER_BLOCK:
        raise _flood(block.source, f"unreadable ({batch.rejects[0].reason})")
    if faults := batch.rejects + batch.warnings:
        first = content.first_line() if isinstance(content, Extent) else block.line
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
            yield Block(content=tuple(part.columns) or [], line=part.start + 1, damage=part.damage)
    elif plan.splitting is not None:
        yield from _documents(plan)
    elif (
        each.path
        and not plan.dialect
        and (parts := extents(each.path, each.size, plan.block_bytes))
    ):
        for extent in parts:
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
                content=data if plan.dialect else Held(data),
                line=line,
                damage=limits.RECORD_TOO_LONG if too_long else None,
            )
        if each.damage:
            yield Block(line=line + data.count(newline), damage=each.damage)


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


def _add_lines(content: Extent | Held, reader: RecordReader, source: str) -> None:
    with content.open() as file:
        while (left := content.end - file.tell()) > 0 and len(
            reader.rejects
        ) <= limits.REJECTS_PER_BLOCK:
            # A file stops once past the hint and BytesIO once at it, so finish with single lines.
            lines = file.readlines(min(left - 1, STEP_BYTES)) if left > 1 else [file.readline()]
            if not any(lines):
                raise TagdriftError(f"{source} became shorter while it was being read")
            reader.add(lines)
            if reader.blanks > limits.REJECTS_PER_BLOCK:
                raise _flood(source, "blank")


def _flood(source: str, what: str) -> TagdriftError:
    lines = f"over {limits.REJECTS_PER_BLOCK:,} lines close together"
    return TagdriftError(f"{source} is not an archive of posts: {lines} are {what}")
