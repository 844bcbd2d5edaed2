from pathlib import Path

import click

from tagdrift.cli.options import with_settings
from tagdrift.settings.simulation import Simulation


@click.command()
@click.option(
    "--out",
    required=True,
    metavar="FILE",
    help="Where the posts go, or - for standard output. .gz, .bz2, .xz and .zst compress.",
)
@click.option(
    "--truth",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Where the truth goes.  [default: beside the posts, as NAME.truth.json]",
)
@with_settings(simulation=Simulation)
def command(out: str, truth: Path | None, simulation: Simulation) -> None:
    """Write a seeded stream with known movements, and the truth beside it."""
    from tagdrift.simulate import truth_path, write

    planted = write(out, simulation, truth).movements
    posts = simulation.days * simulation.posts_per_day
    truth = truth or truth_path(out)
    where = f"listed in {truth}" if truth else "which --truth FILE would list"
    click.echo(f"Simulated {posts:,} posts, with {len(planted):,} movements, {where}", err=True)
