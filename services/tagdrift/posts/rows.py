"""Splits CSV text into rows, and knows where a file can be cut between two of them."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagdrift.posts import limits
from tagdrift.posts.batch import Reject
from tagdrift.posts.header import Header
from tagdrift.posts.mending import STRAY_BYTES

_QUOTE = ord('"')
_ROW_BYTES = 1 << 19  # how far to look for the end of a row


class Rows(NamedTuple):
    """Some columns of the rows in a piece of a file."""

    columns: list[list[str]]
    lines: NDArray[np.int64]
    rejects: list[Reject]
    warnings: list[Reject]


def split(data: bytes, header: Header, wanted: Sequence[int], first_line: int = 0) -> Rows:
    """The `wanted` columns of every row that has the header's width."""
    data = b"" if data.isspace() else data
    lines = _row_lines(data, header)
    if sound := _all_at_once(io.BytesIO(data), lines, header, wanted, first_line):
        return sound
    warnings = []
    try:
        data.decode()
    except UnicodeDecodeError as error:
        line = first_line + data.count(header.newline, 0, error.start)
        warnings.append(Reject("", line, STRAY_BYTES))
        if sound := _all_at_once(_text(data, header), lines, header, wanted, first_line):
            return sound._replace(warnings=warnings)
    rows, starts, rejects = [], [], []
    for line, row in _one_by_one(data, header):
        if isinstance(row, str):
            rejects.append(Reject("", first_line + line, row))
            if len(rejects) > limits.REJECTS_PER_BLOCK:
                break
        else:
            rows.append(row)
            starts.append(first_line + line)
    columns = [[row[index] for row in rows] for index in wanted]
    return Rows(columns, np.array(starts, np.int64), rejects, warnings)


def _all_at_once(
    source: Any,
    lines: NDArray[np.int64] | None,
    header: Header,
    wanted: Sequence[int],
    first_line: int,
) -> Rows | None:
    """numpy's parser builds only the cells that are wanted, but gives up at the first fault."""
    if lines is None or not len(lines):
        return None
    cells = [("", "O" if index in wanted else "U0") for index in range(len(header.names))]
    try:
        table = np.loadtxt(
            source,
            np.dtype(cells),
            comments=None,
            delimiter=header.delimiter,
            quotechar='"',
            encoding="utf-8",
            ndmin=1,
        )
    except ValueError:
        return None
    if len(table) != len(lines):
        return None
    return Rows([table[f"f{index}"].tolist() for index in wanted], lines + first_line, [], [])


def last_cut(data: bytes, header: Header) -> int:
    """Where a row starts near the end of `data`, which itself starts with one; 0 if nowhere.

    An even number of quotes before a line end proves it in a sound file. One stray quote reverses
    that proof, so the line after the cut must also begin a whole row.
    """
    quotes, end = int(np.count_nonzero(np.frombuffer(data, np.uint8) == _QUOTE)), len(data)
    last = data.rfind(header.newline) + 1
    quoted, whole_row, even = quotes > 0, 0, 0
    for _ in range(limits.LINES_PER_ROW if quoted else 0):
        if not (cut := data.rfind(header.newline, 0, max(end - 1, 0)) + 1):
            break
        quotes, end = quotes - data.count(b'"', cut, end), cut
        if quotes % 2 and whole_row:
            continue
        if _starts_row(data[cut : min(last, cut + _ROW_BYTES)], header):
            if quotes % 2 == 0:
                return cut
            whole_row = cut
        elif quotes % 2 == 0:
            even = even or cut
    return whole_row or even or (last if not quoted or len(data) > _ROW_BYTES else 0)


def _starts_row(data: bytes, header: Header) -> bool:
    lines = _text(data, header)
    reader = _reader(lines, header)
    try:
        row: list[str] = next(reader, [])
    except csv.Error:
        return False
    raw = data.split(header.newline, reader.line_num)[: reader.line_num]
    return len(row) == len(header.names) and sum(line.count(b'"') for line in raw) % 2 == 0


def _row_lines(data: bytes, header: Header) -> NDArray[np.int64] | None:
    """The line on which each row starts; None unless every quote is where CSV allows one."""
    if header.padded or header.newline != b"\n" or not data.endswith(b"\n"):
        return None
    chars = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(chars == ord("\n"))
    lines = np.arange(len(ends))
    if b'"' in data:
        quotes = np.flatnonzero(chars == _QUOTE)
        beside = np.zeros(256, bool)
        beside[list(f'"\r\n{header.delimiter}'.encode())] = True
        opening, closing = chars.take(quotes[::2] - 1), chars.take(quotes[1::2] + 1)
        if len(quotes) % 2 or not (beside.take(opening).all() and beside.take(closing).all()):
            return None
        last_lines = np.flatnonzero(quotes.searchsorted(ends) % 2 == 0)
        ends, lines = ends[last_lines], np.concatenate([[0], last_lines[:-1] + 1])
    return lines[np.diff(ends, prepend=-1) > 2]  # numpy skips blank lines


def _one_by_one(data: bytes, header: Header) -> Iterator[tuple[int, list[str] | str]]:
    """Each row, or the reason why a line starts none. A bad row costs only its own lines."""
    lines = list(_text(data, header))
    width, start = len(header.names), 0
    while start < len(lines):
        first, window = start, lines[start : start + limits.LINES_PER_ROW]
        reader = _reader(window, header)
        try:
            for row in reader:
                end = first + reader.line_num
                if len(row) >= width and not "".join(row[width:]).strip():
                    yield start, row
                elif "".join(row).strip():
                    yield start, f"the row has {len(row)} cells where the header has {width}"
                start = end
        except csv.Error as error:
            if start == first or reader.line_num < len(window):
                yield start, _alone(lines[start], header, error)
                start += 1


def _alone(line: str, header: Header, error: csv.Error) -> list[str] | str:
    """A line whose quotes break the rules may still be a row, as with "a \\"quoted\\" word"."""
    if "field limit" in str(error):
        return f"a cell is over the limit of {csv.field_size_limit():,} characters"
    if line.count('"') % 2 == 0:
        try:
            row = next(_reader([line.replace('\\"', '""')], header, strict=False))
        except csv.Error:
            return "a line break stands outside quotes"
        if len(row) == len(header.names):
            return row
    return "a quoted cell is cut short, or holds a quote that is not doubled"


def _text(data: bytes, header: Header) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", "replace", header.newline.decode())


def _reader(lines: Iterable[str], header: Header, *, strict: bool = True) -> Any:
    return csv.reader(
        lines, delimiter=header.delimiter, skipinitialspace=header.padded, strict=strict
    )


def count_lines(data: bytes, newline: bytes = b"\n") -> int:
    chars = np.frombuffer(data, np.uint8)
    step = 1 << 18  # so that the comparison stays in the cache
    parts = (chars[at : at + step] == newline[0] for at in range(0, len(chars), step))
    return sum(map(int, map(np.count_nonzero, parts)))
