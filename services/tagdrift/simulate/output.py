"""Runs a simulation into a file, standard output or an iterator."""

import bz2
import gzip
import lzma
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import msgspec
import zstandard

from tagdrift.errors import TagdriftError
from tagdrift.settings.simulation import Simulation
from tagdrift.simulate.formats import Writer
from tagdrift.simulate.templates import CSV_HEADER
from tagdrift.simulate.truth import Truth, truth_path
from tagdrift.simulate.world import World


def stream(settings: Simulation) -> Iterator[bytes]:
    """The posts in time order, as pieces of a few thousand whole lines."""
    return _pieces(World(settings), settings)


def write(out: str | Path, settings: Simulation, truth: Path | None = None) -> Truth:
    """Write the posts to `out` ("-" is standard output), and the truth to `truth` or beside it."""
    truth = truth or truth_path(out)
    if truth and truth.resolve() == Path(out).resolve():
        raise TagdriftError(f"{out} cannot hold both the posts and the truth")
    world = World(settings)
    with _open(out) as file:
        for piece in _pieces(world, settings):
            file.write(piece)
        file.flush()
    if truth:
        truth.parent.mkdir(parents=True, exist_ok=True)
        truth.write_bytes(msgspec.json.format(msgspec.json.encode(world.truth)) + b"\n")
    return world.truth


def _pieces(world: World, settings: Simulation) -> Iterator[bytes]:
    if settings.format == "csv":
        yield CSV_HEADER.encode()
    writer = Writer(world.stage, settings)
    for _ in range(settings.days):
        yield from writer.render(world.next_day())


def _open(out: str | Path) -> AbstractContextManager[Any]:
    """Each codec at its fastest: these files are large, and easy to make again."""
    if out == "-":
        return nullcontext(sys.stdout.buffer)
    path = Path(out)
    path.parent.mkdir(parents=True, exist_ok=True)
    match path.suffix.lower():
        case ".gz":
            return gzip.GzipFile(path, "wb", compresslevel=1, mtime=0)
        case ".bz2":
            return bz2.open(path, "wb", compresslevel=1)
        case ".xz":
            return lzma.open(path, "wb", preset=0)
        case ".zst":
            return zstandard.open(path, "wb", zstandard.ZstdCompressor(level=1))
    return path.open("wb")
