from pathlib import Path

import click

from tagdrift.cli import terminal
from tagdrift.cli.options import replay_folder


@click.command()
@replay_folder
@click.option("--alpha", multiple=True, metavar="A,B", help="Significance levels to try.")
@click.option("--min-shift", multiple=True, metavar="A,B", help="Least changes in share to try.")
@click.option("--min-count", multiple=True, metavar="A,B", help="Least frame sizes to try.")
@click.option("--json", "as_json", is_flag=True, help="Print every alert as a JSON line.")
def command(folder: Path, as_json: bool, **thresholds: tuple[str, ...]) -> None:
    """Show a replay's alerts under other thresholds, without replaying.

    Every combination is tried; a threshold left out keeps the replay's value. With none given,
    a grid of alpha and min-shift is tried.
    """
    import msgspec

    from tagdrift.replay.sweep import DEFAULT_GRID, sweep

    grid = {name: ",".join(given).split(",") for name, given in thresholds.items() if given}
    rows = []
    for rules, alerts in sweep(folder, grid or DEFAULT_GRID):
        if as_json:
            click.echo(msgspec.json.Encoder().encode_lines(alerts), nl=False)
        stories, topics = {a.story for a in alerts}, {a.topic for a in alerts}
        episodes = sum(alert.episode.status == "opens" for alert in alerts)
        counts = len(alerts), episodes, len(stories), len(topics)
        rows.append((rules.alpha, rules.min_shift, rules.min_count, *counts))
    if as_json:
        return
    if len(rows) == 1:
        terminal.print_stories(alerts)
        click.echo()
    terminal.print_table(
        (">alpha", ">min-shift", ">min-count", ">Alerts", ">Episodes", ">Stories", ">Topics"), rows
    )
