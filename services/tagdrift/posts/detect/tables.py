"""Samples a table, to learn its layout and the order of its days and months."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import pyarrow as pa
from msgspec.structs import replace

from tagdrift.errors import TagdriftError
from tagdrift.posts import arrays, chunks, times
from tagdrift.posts.detect.plan import HEAD_BYTES, SAMPLE_ROWS, NotPostsError, Plan, block_bytes
from tagdrift.posts.tables import columnar, delimited, roles
from tagdrift.posts.tables.layout import Layout, infer

_PIPE_LOOKAHEAD_BYTES = 256 << 20


def inspect_delimited(plan: Plan, dialect: delimited.Dialect, head: bytes) -> None:
    each, body = plan.input, head[dialect.start :]
    if len(head) >= HEAD_BYTES:
        body = body[: delimited.last_cut(body, dialect)]
    sample = delimited.split(body, dialect, range(len(dialect.names)))
    plan.kind, plan.dialect = "CSV" if any(dialect.names) else "CSV with no header", dialect
    plan.block_bytes = block_bytes(len(body), len(sample.lines), columnar.BATCH_ROWS // 2)

    def all_times(index: int) -> Iterator[pa.Array]:
        pieces = each.first(_PIPE_LOOKAHEAD_BYTES) if each.piped else each.pieces()
        for chunk in chunks.cut(pieces, HEAD_BYTES, dialect):
            yield delimited.split(chunk.data, dialect, [index]).columns[0]

    lay_out(plan, dialect.names, [column[:SAMPLE_ROWS] for column in sample.columns], all_times)
    if not len(sample.lines) and len(head) < HEAD_BYTES:
        fault = "".join(f"; {reject.reason}" for reject in sample.rejects[:1])
        plan.lacks = f"holds no posts: no row follows its header{fault}"


def inspect_columnar(plan: Plan) -> None:
    try:
        if plan.input.table is not None:
            plan.input.table = columnar.to_arrow(plan.input.table)
        table = plan.open_columnar()
    except (pa.ArrowException, OSError, ValueError) as error:
        raise NotPostsError(
            f"seems to be {plan.kind}, but cannot be opened: {error!s:.200}"
        ) from None

    def sound(wanted: Sequence[int], size: int) -> Iterator[list[pa.Array]]:
        return (part.columns for part in table.batches(wanted, size) if not part.damage)

    def all_times(index: int) -> Iterator[pa.Array]:
        return (columnar.as_strings(columns[0]) for columns in sound([index], columnar.BATCH_ROWS))

    first = next(sound(range(len(table.names)), SAMPLE_ROWS), [arrays.blanks(0)] * len(table.names))
    lay_out(plan, table.names, list(map(columnar.as_strings, first)), all_times)
    if not len(first[0]):
        plan.lacks = "holds no posts: it has no rows that can be read"


def lay_out(
    plan: Plan,
    names: Sequence[str],
    sample: list[pa.Array],
    all_times: Callable[[int], Iterator[pa.Array]] | None = None,
) -> Layout:
    """`all_times` gives a column of the whole table, piece by piece.

    JSON has no such columns, and a location may be among the fields that only later rows have.
    """
    layout = infer(names, sample, plan.column, plan.clock)
    if lacks := layout.lacks(plan.column, located=plan.located and all_times is not None):
        # In a folder, a table whose names say that it holds posts must not be skipped.
        if {"time", "text"} <= roles.by_name(names, {})[1].keys():
            raise TagdriftError(f"{plan.input.source} seems to be {plan.kind}, but {lacks}")
        raise NotPostsError(f"seems to be {plan.kind}, but {lacks}")
    stamps = layout.cells([sample[at] for at in layout.roles.values()])["time"]
    if layout.clock.day_first is None and times.date_orders(stamps):
        columns = all_times(layout.roles["time"]) if all_times else [stamps]
        layout.clock = replace(layout.clock, day_first=_day_first(plan.input.source, columns))
    if len(stamps) and (times.parse(stamps, layout.clock) < 0).all():
        why = times.why_unreadable(stamps[0].as_py(), layout.clock)
        plan.lacks = f"holds no readable times: {why}; name another column with --column time=NAME"
    plan.layout = layout
    return layout


def _day_first(source: str, columns: Iterable[pa.Array]) -> bool | None:
    """Read on until a date such as 12/31/14 shows the order, and refuse a table with none."""
    orders: dict[str, str] = {}
    for stamps in columns:
        orders = times.date_orders(stamps) | orders
        if "day-first" in orders and "month-first" in orders:
            raise TagdriftError(
                f"{source} mixes dates that are day first ({orders['day-first']}) and month "
                f"first ({orders['month-first']}); set --date-order to read one kind"
            )
        if "day-first" in orders or "month-first" in orders:
            return "day-first" in orders
    if "unknown" in orders:
        raise TagdriftError(
            f"{source} has ambiguous dates: {orders['unknown']} could be day first or month "
            "first, and no row settles it; set --date-order day-first or month-first"
        )
    return None
