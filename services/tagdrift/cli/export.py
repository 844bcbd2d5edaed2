from pathlib import Path

import click

from tagdrift.cli.options import replay_folder


@click.command("export")
@replay_folder
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="A name that ends in .csv, .parquet or .geojson.",
)
@click.option(
    "--min-count",
    type=click.IntRange(1),
    default=1,
    metavar="N",
    help="Leave a topic's counts out of a day on which it had fewer authors.",
)
def command(folder: Path, out: Path, min_count: int) -> None:
    """Write a replay's counts as a table, or its alerts as a map.

    CSV and Parquet hold authors by topic, day and region. GeoJSON holds all alerts' flows and
    regions.
    """
    from tagdrift.export.files import export

    click.echo(f"Wrote {export(folder, out, min_count)} to {click.format_filename(out)}")
