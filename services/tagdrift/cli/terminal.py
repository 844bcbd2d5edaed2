"""What replays and backtests print for a person."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from tagdrift.pipeline import Alert

MAX_ALERT_ROWS = 100


def plain(text: str) -> str:
    """Text with nothing in it that a terminal would obey."""
    return "".join(c if c.isprintable() else " " for c in text)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """The last column wraps; a heading that starts with '>' is aligned right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        right, last = heading.startswith(">"), heading == headings[-1]
        table.add_column(
            heading.lstrip(">"),
            justify="right" if right else "left",
            no_wrap=not last,
            overflow="fold",
        )
    for row in rows:
        table.add_row(*(Text(plain(str(cell))) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def print_alerts(alerts: Sequence["Alert"]) -> None:
    if not alerts:
        click.echo("No alerts.")
        return
    surest = {alert.id for alert in sorted(alerts, key=lambda a: a.p_value)[:MAX_ALERT_ROWS]}
    rows = [
        (
            a.day,
            f"{a.count.before:,} → {a.count.after:,}",
            f"{a.shift:.0%}",
            f"{a.p_value:.0e}",
            a.text,
        )
        for a in alerts
        if a.id in surest
    ]
    print_table(("Day", ">Count", ">Shift", ">p", "Movement"), rows)
    if len(rows) < len(alerts):
        click.echo(f"These are the {len(rows)} surest of {len(alerts):,} alerts.")


def print_totals(totals: dict[str, Any]) -> None:
    outcomes = ("located", "unlocated", "duplicate", "rejected", "control")
    parts = ", ".join(f"{totals[name]:,} {name}" for name in outcomes if totals[name])
    span = f"{totals['first_day']} to {totals['last_day']}"
    click.echo(f"\nRead {totals['read']:,} records, {span}: {parts}.")
    click.echo(f"Day-to-day pairs compared: {totals['pairs']:,}. Alerts: {totals['alerts']:,}.")


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """A bar on standard error, when that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda stage, done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    # No refresh thread: the replay forks.
    with Progress(console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task("Starting", total=None)
        shown = None

        def update(stage: str, done: int, total: int) -> None:
            nonlocal shown
            if shown != (shown := (stage, 100 * done // total if total else done)):
                bar.update(
                    task, description=stage, completed=done, total=total or None, refresh=True
                )

        yield update
