"""tagdrift for notebooks: geotag, build frames, measure, summarise, replay.

Functions take the command line's settings as keywords, such as `timezone="America/Chicago"`.
"""

import os
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from tagdrift import movement
from tagdrift.errors import TagdriftError
from tagdrift.geo import Geotagger, Region, load_geography, tree
from tagdrift.movement import Counts, Scores, Summary
from tagdrift.pipeline import Alert
from tagdrift.replay.driver import replaying
from tagdrift.settings import loading
from tagdrift.settings.reading import Reading
from tagdrift.settings.rules import Rules

__all__ = ["Frame", "Replayed", "frames", "geotag", "measure", "replay", "summarise"]

File = str | os.PathLike[str]
Frame = Mapping[str, int]
"""Authors, or posts, by county FIPS code."""


@dataclass(frozen=True)
class Replayed:
    alerts: list[Alert]
    totals: dict[str, Any]
    folder: Path


def geotag(
    locations: Iterable[str | tuple[float, float] | None], *, strict: bool = False
) -> list[Region | None]:
    """The county of each profile string or (longitude, latitude) point."""
    given = list(locations)
    geotagger = Geotagger(strict=strict)
    points = np.array(
        [at if isinstance(at, tuple | list) else (np.nan,) * 2 for at in given], float
    )
    by_profile = geotagger.profiles([at if isinstance(at, str) else "" for at in given])
    counties = np.maximum(geotagger.points(points.reshape(-1, 2)), by_profile)
    return [tree().regions[county] if county >= 0 else None for county in counties.tolist()]


def frames(files: File | Iterable[File], **settings: Any) -> dict[tuple[str, date], Frame]:
    """Every hashtag's frame on every day. Here `min_count`, if given, leaves out smaller ones."""
    min_count = settings.get("min_count", 1)
    rules, reading = _checked(settings | {"min_count": 2**31})  # so that nothing is scored
    with (
        tempfile.TemporaryDirectory() as out,
        replaying(_names(files), Path(out), rules, reading, workers=1) as done,
    ):
        return {
            (hashtag, day): _sparse(frame.counts())
            for day in done.archive.days()
            for hashtag, frame in done.archive.frames(day)
            if frame.size >= min_count
        }


def measure(before: Frame, after: Frame, *, unnormalised: bool = False) -> Scores:
    """The six measures of movement between two frames."""
    return movement.measure(
        load_geography(), _dense(before), _dense(after), unnormalised=unnormalised
    )


def summarise(before: Frame, after: Frame, size: int = 8) -> Summary:
    """The `size` regions that best tell where it was and what changed, weighted by population."""
    size = loading.build(Rules, {"summary_size": size}).summary_size
    population = tree().population[: tree().leaf_count]
    return movement.summarise(
        load_geography(), _dense(before), _dense(after), population / population.sum(), size
    )


def replay(
    files: File | Iterable[File], out: File, *, workers: int = 1, **settings: Any
) -> Replayed:
    """What `tagdrift replay` does, but for the HTML report."""
    with replaying(_names(files), Path(out), *_checked(settings), workers) as done:
        return Replayed(done.alerts, done.totals, Path(out))


def _names(files: File | Iterable[File]) -> list[str]:
    return [
        os.fspath(file) for file in ([files] if isinstance(files, str | os.PathLike) else files)
    ]


def _checked(settings: Mapping[str, Any]) -> tuple[Rules, Reading]:
    loading.refuse_unknown(settings, [Rules, Reading])
    return loading.build(Rules, settings), loading.build(Reading, settings)


def _sparse(counts: Counts) -> Frame:
    return {tree().regions[at].id: int(counts[at]) for at in np.flatnonzero(counts).tolist()}


def _dense(frame: Frame) -> Counts:
    counts = np.zeros(tree().leaf_count, np.int64)
    for fips, count in frame.items():
        county = tree().index.get(fips, len(counts))
        if county >= len(counts):
            raise TagdriftError(f"{fips!r} is not a county's five-digit FIPS code")
        if not (count >= 0 and count == int(count)):
            raise TagdriftError(f"county {fips} has the count {count!r}")
        counts[county] = count
    if not counts.any():
        raise TagdriftError("a frame is empty")
    return counts
