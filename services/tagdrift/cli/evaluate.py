import os
from pathlib import Path

import click

from tagdrift.cli import terminal
from tagdrift.cli.options import replay_folder


@click.command()
@replay_folder
@click.option(
    "--truth",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The truth that `simulate` wrote; adds recall and false alerts.",
)
@click.option(
    "--pairs",
    type=click.IntRange(min=1),
    default=300,
    show_default=True,
    metavar="N",
    help="Most pairs to summarise, evenly spaced through the replay.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def command(folder: Path, truth: Path | None, pairs: int, as_json: bool) -> None:
    """Run the paper's experiments on a replay.

    Prints how far the six measures agree and how well each strategy summarises, and draws score
    against rank into DIR.
    """
    import msgspec

    from tagdrift.replay.evaluation import evaluate, tables
    from tagdrift.replay.outputs import PLOT
    from tagdrift.simulate import read_truth

    evaluation = evaluate(folder, pairs, read_truth(truth) if truth else None)
    if as_json:
        click.echo(msgspec.json.encode(evaluation))
        return
    for caption, headings, rows in tables(evaluation):
        click.echo(f"{caption}\n")
        terminal.print_table(headings, rows)
        click.echo()
    drawn = folder / PLOT if os.access(folder, os.W_OK) else f"not drawn; {folder} is read-only"
    click.echo(f"Score against rank: {drawn}")
