"""What replays and backtests print for a person."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

import click

if TYPE_CHECKING:
    from tagdrift.pipeline import Alert

MAX_STORY_ROWS = 100
_MOST_TOPICS = 4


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


def print_stories(alerts: Sequence["Alert"]) -> None:
    """One row for each story, in order of time, told by its surest alert."""
    if not alerts:
        click.echo("No alerts.")
        return
    stories: dict[str, list[Alert]] = {}
    for alert in sorted(alerts, key=lambda alert: alert.window.after.end):
        stories.setdefault(alert.story, []).append(alert)
    main = {
        story: min(told, key=lambda a: (a.episode.status == "ends", a.span != "day", a.p_value))
        for story, told in stories.items()
    }
    surest = set(sorted(main, key=lambda story: main[story].p_value)[:MAX_STORY_ROWS])
    rows = [
        (
            f"{told[0].window.after.end.astimezone(ZoneInfo(alert.settings.timezone)):%F %H:%M}",
            len(told),
            alert.day,
            f"{alert.count.before:,} → {alert.count.after:,}",
            f"{alert.p_value:.0e}",
            alert.text + _other_topics(alert, told),
        )
        for story, told in stories.items()
        if story in surest
        for alert in [main[story]]
    ]
    known = f"First known ({alerts[0].settings.timezone})"
    print_table((known, ">Alerts", "Day", ">Count", ">p", "Story"), rows)
    if len(rows) < len(stories):
        click.echo(f"These are the {len(rows)} surest of {len(stories):,} stories.")


def _other_topics(main: "Alert", told: Sequence["Alert"]) -> str:
    topics = dict.fromkeys(topic for alert in told for topic in (alert.topic, *alert.related))
    names = [str(topic) for topic in topics if topic.name and str(topic) not in main.text]
    more = f" and {len(names) - _MOST_TOPICS} more" if len(names) > _MOST_TOPICS else ""
    return f" (also {', '.join(names[:_MOST_TOPICS])}{more})" if names else ""


def print_totals(totals: dict[str, Any]) -> None:
    outcomes = ("located", "unlocated", "duplicate", "rejected", "control")
    parts = ", ".join(f"{totals[name]:,} {name}" for name in outcomes if totals[name])
    span = f"{totals['first_day']} to {totals['last_day']}"
    click.echo(f"\nRead {totals['read']:,} records, {span}: {parts}.")
    found = f"Alerts: {totals['alerts']:,}. Stories: {totals['stories']:,}."
    click.echo(f"Day-to-day pairs compared: {totals['pairs']:,}. {found}")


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
