"""Looks into each input before any work starts: how is it laid out, and is it of any use?"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal

import numpy as np
from msgspec import Struct

from tagdrift.errors import TagdriftError
from tagdrift.posts import cutting, documents, header, identity, limits, rows, times
from tagdrift.posts.formats.tables import TABLES
from tagdrift.posts.header import Header
from tagdrift.posts.records import RecordReader
from tagdrift.posts.streams import Input, inputs
from tagdrift.posts.times import Clock
from tagdrift.settings.reading import Reading

_HEAD_BYTES = 1 << 18
_BLOCK_RECORDS = 10_000  # with many more, a batch no longer fits the cache
_PIPE_LOOKAHEAD_BYTES = 256 << 20
_OTHER_FILES = {
    rb"\xff\xfe|\xfe\xff|(?:[^\0]\0){4}": "is UTF-16; save it as UTF-8",
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "is a zip file or a workbook; unpack it, or save it as CSV",
    rb".{257}ustar[\0 ]": "is a tar file; unpack it",
    rb"PAR1": "is a Parquet file; export it as CSV or JSON lines",
}
_JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:(\[)\s*+[\[{\]]|\{)")
_JSON_LINE = re.compile(rb'^(?:\xef\xbb\xbf)?[ \t]*+\{ ?"[^\n]*\}[ \t\r,]*$', re.MULTILINE)
_JSON_OPENING = re.compile(rb'^(?:\[\s*+)?\{\s*+"', re.MULTILINE)
_LOCATION_KEY = re.compile(rb'"(?:coordinates|geo|place|location|point|profile)"\s*:')
# v2 leaves out a user's location when it is blank, as it may well be for every one of a few.
_FEW_POSTS, _V2_USER = 50, b'"username"'


class Plan(Struct):
    """How to read one input."""

    input: Input
    layout: Literal["lines", "documents", "table", "skip"] = "skip"
    clock: Clock = Clock()
    header: Header | None = None
    block_bytes: int = 0
    lacks: str | None = None  # why it would be of no use if it were the only input
    reported: bool = False  # whether skipping it deserves a reject


class _NotPostsError(Exception):
    """The file holds something other than posts."""


def survey(files: Sequence[str], reading: Reading, timezone: str, *, located: bool) -> list[Plan]:
    """A plan for each input, or an error that names the first that cannot be used."""
    chosen = header.checked_roles(reading.column)
    day_first = {"auto": None, "day-first": True, "month-first": False}[reading.date_order]
    plans = []
    for each in inputs(files):
        try:
            plans.append(_plan(each, chosen, Clock(timezone, day_first), located=located))
        except _NotPostsError as error:
            if each.named:
                raise TagdriftError(f"{each.source} {error}") from None
            plans.append(Plan(each, lacks=str(error), reported=each.looks_like_archive))
    if plans and all(plan.lacks for plan in plans):
        first = max(plans, key=lambda plan: (plan.layout != "skip", plan.reported))
        raise TagdriftError(f"{first.input.source} {first.lacks}")
    return plans


def _plan(each: Input, chosen: dict[str, str], clock: Clock, *, located: bool) -> Plan:
    head = b"".join(_up_to(each, _HEAD_BYTES))
    if not head.lstrip(b"\xef\xbb\xbf").strip():
        if each.damage:
            return Plan(each, lacks=f"holds no posts: {each.damage}", reported=True)
        return Plan(each, lacks="holds no posts: it is empty")
    for start, what in _OTHER_FILES.items():
        if re.match(start, head, re.DOTALL):
            raise _NotPostsError(what)
    opening = _JSON_START.match(head)
    found = None if opening else header.find(head, chosen)
    # A JSON file may open with a comment, or with the tail of a line that was cut.
    prefaced = (not found or found.lacks(located=False)) and _JSON_OPENING.search(head)
    if opening or (prefaced and (each.named or each.looks_like_archive or _is_lines(head))):
        array = opening and opening[1]
        if not array and head.count(b"\n") < 2:  # one page of tweets can outrun the head
            head = b"".join(_up_to(each, limits.RECORD_BYTES, lines=2))
        in_lines = not array and _is_lines(head)
        return _json_plan(each, "lines" if in_lines else "documents", clock, located=located)
    if not found:
        raise _NotPostsError("holds no posts: it is neither JSON nor CSV with a header")
    return _table_plan(each, found, head, chosen, clock, located=located)


def _is_lines(head: bytes) -> bool:
    """Whether most lines are whole objects; in a pretty-printed document few are."""
    lines = [line for line in head.split(b"\n", 200)[:-1] if line.strip(b"0123456789 \t\r")]
    whole = sum(1 for line in lines if _JSON_LINE.match(line) and b'}\r{"' not in line)
    indented = any(line.lstrip().startswith(b'"') for line in lines[1:3])
    return whole > 0 and (not indented or 2 * whole > len(lines))


def _json_plan(
    each: Input, layout: Literal["lines", "documents"], clock: Clock, *, located: bool
) -> Plan:
    pieces = _up_to(each, limits.SURVEY_BYTES)
    if layout == "lines":
        values: Iterator[bytes] = (
            line for cut in cutting.cut(pieces, 1) for line in cut.data.split(b"\n") if line
        )
    else:
        values = (found.value for found in documents.split(pieces))
    size = posts = control = rejects = 0
    reason, placed, users = "", not located, False
    while not (posts and placed) and rejects < 10_000 and (some := list(islice(values, 20))):
        reader = RecordReader(clock)
        reader.add(some)
        batch, text = reader.batch(), b"".join(some)
        size, posts, control = size + len(text), posts + len(batch.posts), control + batch.control
        rejects += len(batch.rejects)
        reason = reason or "".join(reject.reason for reject in batch.rejects[:1])
        placed = (
            placed or any(batch.posts.profile.to_pylist()) or not np.isnan(batch.posts.point).all()
        )
        placed = placed or _LOCATION_KEY.search(text) is not None
        users = users or _V2_USER in text
    plan = Plan(each, layout, clock, block_bytes=_block_bytes(size, posts + control + rejects))
    if not posts and rejects > control and not each.damage and "cut short" not in reason:
        counts = b'"tweet_count"' in text and b'"start"' in text
        raise _NotPostsError(f"holds no posts: {'it holds counts of tweets' if counts else reason}")
    if not posts:
        plan.lacks = (
            f"holds no posts: {reason or each.damage or 'it has only notices, if anything'}"
        )
    elif not placed and not (users and posts < _FEW_POSTS):
        plan.lacks = (
            "has no location fields: no coordinates, place or user location "
            "(in API v2, ask for the expansions author_id and geo.place_id)"
        )
    return plan


def _table_plan(
    each: Input, found: Header, head: bytes, chosen: dict[str, str], clock: Clock, *, located: bool
) -> Plan:
    absent = header.absent_column(found, chosen)
    if lacks := found.lacks(located=False):
        raise _NotPostsError(absent or lacks)
    if lacks := absent or found.lacks(located=located):
        raise TagdriftError(f"{each.source} {lacks}")
    body = head[found.size :]
    if len(head) >= _HEAD_BYTES:
        body = body[: rows.last_cut(body, found)]
    sample = rows.split(body, found, [found.roles["time"], found.roles.get("id", 0)])
    stamps, ids = sample.columns
    found.row_bytes = len(body) // max(len(stamps), 1)
    found.rounded_ids = "id" in found.roles and identity.all_rounded(ids)
    day_first = clock.day_first
    if day_first is None and times.date_orders(stamps):
        day_first = _day_first(each, found)
    clock = Clock("UTC" if TABLES[found.table].utc else clock.timezone, day_first)
    plan = Plan(each, "table", clock, found, _block_bytes(len(body), len(stamps)))
    if not any(stamps) and len(head) < _HEAD_BYTES:
        fault = "".join(f"; {reject.reason}" for reject in sample.rejects[:1])
        plan.lacks = f"holds no posts: no row follows its header{fault}"
    elif stamps and (times.parse(stamps, clock) == times.UNREADABLE).all():
        plan.lacks = f"holds no readable times: {times.why_unreadable(stamps[0], clock)}"
    return plan


def _day_first(each: Input, found: Header) -> bool | None:
    """Read on until a date such as 12/31/14 shows the order, and refuse a file with none."""
    pieces = each.pieces() if each.regular else _up_to(each, _PIPE_LOOKAHEAD_BYTES)
    orders: dict[str, str] = {}
    for cut in cutting.cut(pieces, _HEAD_BYTES, found):
        stamps = rows.split(cut.data, found, [found.roles["time"]]).columns[0]
        orders = times.date_orders(stamps) | orders
        if "day-first" in orders and "month-first" in orders:
            raise TagdriftError(
                f"{each.source} mixes dates that are day first ({orders['day-first']}) and month "
                f"first ({orders['month-first']}); set --date-order to read one kind"
            )
        if "day-first" in orders or "month-first" in orders:
            return "day-first" in orders
    if "unknown" in orders:
        raise TagdriftError(
            f"{each.source} has ambiguous dates: {orders['unknown']} could be day first or month "
            "first, and no row settles it; set --date-order day-first or month-first"
        )
    return None


def _block_bytes(size: int, records: int) -> int:
    return min(max(_BLOCK_RECORDS * size // max(records, 1), 1 << 20), 32 << 20)


def _up_to(each: Input, size: int, lines: int | None = None) -> Iterator[bytes]:
    """The input's first pieces, until they hold this many bytes or lines."""
    for piece in each.pieces():
        yield piece
        size -= len(piece)
        if size <= 0 or (lines is not None and (lines := lines - piece.count(b"\n")) <= 0):
            return
