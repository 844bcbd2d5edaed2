"""python -m scripts.build_geography PATH [--out DIR]"""

from pathlib import Path

import click
import msgspec
import numpy as np
import zstandard

from scripts.build_geography.gazetteer.columns import build_gazetteer
from scripts.build_geography.grid import build_boundaries, build_us_grid, build_world_grid
from scripts.build_geography.provinces import read_world
from scripts.build_geography.regions import build_tree
from scripts.build_geography.sources import Sources
from scripts.build_geography.topology import build_topology, build_world_topology
from scripts.build_geography.world import build_world_tree
from tagdrift.geo.bundle import DATA
from tagdrift.geo.grid import US, WORLD


@click.command()
@click.argument("path", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), default=DATA)
def main(path: Path, out: Path) -> None:
    """Build the bundled geographies from the Census, GeoNames and Natural Earth files in PATH."""
    try:
        sources = Sources(path)
        countries, provinces = read_world(sources)
    except FileNotFoundError as error:
        raise click.ClickException(f"{error.filename} is missing") from None
    world_shapes = np.array([province.shape for province in provinces])
    files = {
        "regions.json": msgspec.json.encode(build_tree(sources)),
        "counties.topo.json": build_topology(sources.counties),
        "boundaries.msgpack.zst": packed(build_boundaries(US, sources.shapes)),
        "grid.msgpack.zst": packed(build_us_grid(sources.shapes)),
        "world-regions.msgpack.zst": packed(build_world_tree(sources, countries, provinces)),
        "world.topo.json": build_world_topology(provinces),
        "world-boundaries.msgpack.zst": packed(build_boundaries(WORLD, world_shapes)),
        "world-grid.msgpack.zst": packed(build_world_grid(world_shapes)),
        **build_gazetteer(sources),
    }
    (out / "gazetteer").mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (out / name).write_bytes(content)
        click.echo(f"{len(content):>10,} bytes  {name}")


def packed(stored: msgspec.Struct) -> bytes:
    return zstandard.compress(msgspec.msgpack.encode(stored, order="deterministic"), 19)


if __name__ == "__main__":
    main()
