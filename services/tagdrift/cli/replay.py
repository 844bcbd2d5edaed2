from collections.abc import Callable, Sequence
from pathlib import Path

import click

from tagdrift.cli import terminal
from tagdrift.cli.options import Command, input_files, with_settings
from tagdrift.settings.reading import Reading
from tagdrift.settings.rules import Rules


def out_folder(default: str) -> Callable[[Command], Command]:
    return click.option(
        "--out",
        type=click.Path(path_type=Path, file_okay=False),
        default=default,
        show_default=True,
        metavar="DIR",
        help="Folder for the alerts, scores, report and frames.",
    )


@click.command()
@input_files
@out_folder("out/replay")
@click.option(
    "--workers",
    type=click.IntRange(0, 16),
    default=0,
    metavar="N",
    help="Processes to use.  [default: one a core, on large input]",
)
@with_settings(rules=Rules, reading=Reading)
def command(files: Sequence[str], out: Path, workers: int, rules: Rules, reading: Reading) -> None:
    """Find the movements in archive files, with no server."""
    title = ", ".join(Path(file).name for file in files[:3]) + (", …" if files[3:] else "")
    replay_and_print(files, out, rules, reading, workers, title=title)


def replay_and_print(
    files: Sequence[str],
    out: Path,
    rules: Rules,
    reading: Reading,
    workers: int = 0,
    *,
    title: str,
    simulated: bool = False,
) -> None:
    from tagdrift.replay import outputs
    from tagdrift.replay.advice import advice
    from tagdrift.replay.driver import replaying
    from tagdrift.web.report import write_report

    about = {"title": title.encode(errors="replace").decode(), "simulated": simulated}
    with (
        terminal.progress_bar() as progress,
        replaying(files, out, rules, reading, workers, progress, about=about) as done,
    ):
        report = done.folder / outputs.REPORT
        write_report(done.archive, report, title=title, totals=done.totals, simulated=simulated)
        advised = advice(done.archive, rules, done.totals)
    for note in (*done.archive.geography.repairs, *(() if simulated else done.notes)):
        click.echo(terminal.plain(note), err=True)
    for warning in done.warnings:
        click.echo(f"warning: {warning}", err=True)
    terminal.print_stories(done.alerts)
    terminal.print_totals(done.totals)
    for line in advised:
        click.echo(terminal.plain(line))
    if done.totals["rejected"]:
        click.echo(f"Each rejected record's place and reason: {out / outputs.REJECTS}")
    click.echo(f"Maps: {out / outputs.REPORT}")
