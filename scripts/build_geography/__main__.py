"""python -m scripts.build_geography PATH [--out DIR]"""

from pathlib import Path

import click
import msgspec
import zstandard

from scripts.build_geography.gazetteer import build_gazetteer
from scripts.build_geography.grid import build_boundaries, build_grid
from scripts.build_geography.regions import build_tree
from scripts.build_geography.sources import Sources
from scripts.build_geography.topology import build_topology
from tagdrift.geo.bundle import DATA


@click.command()
@click.argument("path", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), default=DATA)
def main(path: Path, out: Path) -> None:
    """Build the bundled geography from the Census and GeoNames files in PATH."""
    try:
        sources = Sources(path)
    except FileNotFoundError as error:
        raise click.ClickException(f"{error.filename} is missing") from None
    files = {
        "regions.json": msgspec.json.encode(build_tree(sources)),
        "counties.topo.json": msgspec.json.encode(build_topology(sources.counties)),
        "boundaries.msgpack.zst": packed(build_boundaries(sources.shapes)),
        "grid.msgpack.zst": packed(build_grid(sources.shapes)),
        "gazetteer.msgpack.zst": packed(build_gazetteer(sources)),
    }
    out.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (out / name).write_bytes(content)
        click.echo(f"{len(content):>10,} bytes  {name}")


def packed(stored: msgspec.Struct) -> bytes:
    return zstandard.compress(msgspec.msgpack.encode(stored, order="deterministic"), 19)


if __name__ == "__main__":
    main()
