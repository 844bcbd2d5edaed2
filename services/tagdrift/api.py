"""tagdrift for notebooks: geotag, build frames, measure, summarise, replay.

Functions take the command line's settings as keywords, such as `geography="world"`.
"""

import json
import os
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any, Protocol, overload

import msgspec
import numpy as np
import pyarrow as pa

from tagdrift import movement
from tagdrift.errors import TagdriftError
from tagdrift.export import tables
from tagdrift.export.regions import regions_of
from tagdrift.geo import Geography, Region, load_geography
from tagdrift.movement import Counts, Scores, Summary
from tagdrift.pipeline import Alert
from tagdrift.posts import Reject
from tagdrift.posts.tables.columnar import is_table, to_arrow
from tagdrift.posts.tables.layout import NO_AUTHOR
from tagdrift.replay import outputs
from tagdrift.replay.driver import Replay, replaying
from tagdrift.settings import loading
from tagdrift.settings.reading import Reading
from tagdrift.settings.rules import Rules

__all__ = ["Frame", "Replayed", "frames", "geotag", "measure", "open_replay", "replay", "summarise"]


class Table(Protocol):
    """A pandas, polars or Arrow table."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


File = str | os.PathLike[str]
Inputs = File | Table | Iterable[File | Table]
Frame = Mapping[str, int]
"""Authors, or posts, by the id of their smallest known region: in `us`, a county's FIPS code."""


@dataclass(frozen=True)
class Replayed:
    """A finished replay. Its tables are Arrow's: see their `to_pandas`, or `polars.from_arrow`."""

    alerts: list[Alert]
    totals: dict[str, Any]
    folder: Path
    notes: list[str] = field(default_factory=list)  # the formats and columns that were taken

    def alerts_table(self) -> pa.Table:
        return tables.alerts(self.alerts)

    def scores_table(self) -> pa.Table:
        """Every topic's comparison with the day before."""
        return tables.scores(self.folder / outputs.SCORES)

    def counts_table(self, min_count: int = 1) -> pa.Table:
        """Authors by topic, day and region, as `tagdrift export` writes them."""
        parts = tables.counts(outputs.open_replay(self.folder)[0], min_count)
        return pa.concat_tables([tables.COUNTS.empty_table(), *parts])


@overload
def geotag(
    locations: str, *, strict: bool = ..., geography: File = ..., coarse: bool | None = ...
) -> Region | None: ...
@overload
def geotag(
    locations: Iterable[Any],
    *,
    strict: bool = ...,
    geography: File = ...,
    coarse: bool | None = ...,
) -> list[Region | None]: ...
def geotag(
    locations: Any, *, strict: bool = False, geography: File = "us", coarse: bool | None = None
) -> Any:
    """The region of each profile string or (longitude, latitude) point; or of one string.

    With `coarse`, which is the default outside `us`, "Texas" gives that state and not None.
    """
    if isinstance(locations, str):
        return geotag([locations], strict=strict, geography=geography, coarse=coarse)[0]
    if is_table(locations) and len(getattr(locations, "shape", ())) == 2:
        columns = [column.to_pylist() for column in to_arrow(locations).columns]
        locations = columns[0] if len(columns) == 1 else zip(*columns, strict=True)
    given = [at.as_py() if isinstance(at, pa.Scalar) else at for at in locations]
    loaded = _load(geography)
    geotagger = loaded.geotagger(strict=strict)
    profiles = [at if isinstance(at, str) else "" for at in given]
    by_profile = geotagger.profiles(profiles, _is_coarse(loaded, coarse))
    return regions_of(loaded, np.maximum(geotagger.points(list(map(_point, given))), by_profile))


def frames(
    files: Inputs, *, min_count: int = 1, coarse: bool | None = None, **settings: Any
) -> dict[tuple[str, date], Frame]:
    """Each hashtag's and group's frame on each day, if it has at least `min_count`.

    With `coarse`, which is the default outside `us`, a frame also holds the authors who are known
    only to be in some state or country, under its id.
    """
    rules, reading = _checked(settings | {"topics": ["hashtags"], "spans": ["day"]})
    with (
        tempfile.TemporaryDirectory() as out,
        replaying(_listed(files), Path(out), rules, reading, 1, frames_only=True) as done,
    ):
        _warn(done)
        archive, found = done.archive, {}
        geography, tree = archive.geography, archive.geography.tree
        kept = tree.leaf_count if _is_coarse(geography, coarse) else tree.exact_count
        names = [region.id for region in regions_of(geography, range(kept)) if region]
        for day in archive.days():
            of_day = archive.frames(day)
            for _, topic in of_day.topics(min_count):
                counts = of_day[topic.key].counts()[:kept]
                frame: Frame = {names[at]: int(counts[at]) for at in np.flatnonzero(counts)}
                if topic.hashtag and frame and counts.sum() >= min_count:
                    found[topic.name, day] = frame
        return found


def measure(
    before: Frame, after: Frame, *, unnormalised: bool = False, geography: File = "us"
) -> Scores:
    """The six measures of movement between two frames."""
    loaded = _load(geography)
    return movement.measure(
        loaded, _dense(before, loaded), _dense(after, loaded), unnormalised=unnormalised
    )


def summarise(before: Frame, after: Frame, size: int = 8, *, geography: File = "us") -> Summary:
    """The `size` regions that best tell where it was and what changed, weighted by population."""
    size, loaded = loading.build(Rules, {"summary_size": size}).summary_size, _load(geography)
    population = loaded.tree.population[: loaded.tree.leaf_count]
    pair = _dense(before, loaded), _dense(after, loaded)
    return movement.summarise(loaded, *pair, population / population.sum(), size)


def replay(files: Inputs, out: File, *, workers: int = 1, **settings: Any) -> Replayed:
    """What `tagdrift replay` does, but for the HTML report."""
    with replaying(_listed(files), Path(out), *_checked(settings), workers) as done:
        return Replayed(done.alerts, done.totals, Path(out), done.notes)


def open_replay(folder: File) -> Replayed:
    """A replay that was made earlier, here or on the command line."""
    outputs.open_replay(path := Path(folder))  # for its errors
    alerts = msgspec.json.Decoder(Alert).decode_lines((path / outputs.ALERTS).read_bytes())
    return Replayed(alerts, json.loads((path / outputs.TOTALS).read_bytes()), path)


def _listed(files: Any) -> list[Any]:
    """A column of paths is several inputs, though it speaks Arrow's protocol as a table does."""
    column = len(getattr(files, "shape", ())) == 1
    several = column or (
        isinstance(files, Iterable) and not (isinstance(files, str) or is_table(files))
    )
    given = files if several else [files]
    return [os.fspath(each) if isinstance(each, os.PathLike) else each for each in given]


def _checked(settings: Mapping[str, Any]) -> tuple[Rules, Reading]:
    loading.refuse_unknown(settings, [Rules, Reading])
    settings = {
        key: os.fspath(v) if isinstance(v, os.PathLike) else v for key, v in settings.items()
    }
    if isinstance(column := settings.get("column"), Mapping):  # positions may be numbers
        settings["column"] = {role: str(name) for role, name in column.items()}
    return loading.build(Rules, settings), loading.build(Reading, settings)


def _load(geography: File) -> Geography:
    return load_geography(os.fspath(geography))


def _is_coarse(geography: Geography, coarse: bool | None) -> bool:
    return geography.kind != "us" if coarse is None else coarse


def _point(location: Any) -> tuple[float, float]:
    """NaN for a string, or for a missing value."""
    if location is None or isinstance(location, str) or str(location) in ("nan", "<NA>"):
        return np.nan, np.nan
    try:
        lon, lat = np.array(location, float)
        return float(lon), float(lat)
    except (TypeError, ValueError):
        raise TagdriftError(
            f"{location!r:.60} is neither a string nor a (longitude, latitude) pair"
        ) from None


def _warn(done: Replay) -> None:
    """Of what frames alone would not show."""
    troubles = [note for note in done.notes if NO_AUTHOR in note]
    if rejected := done.totals["rejected"]:
        with (done.folder / outputs.REJECTS).open("rb") as rejects:
            first = msgspec.json.decode(rejects.readline(), type=Reject)
        troubles.append(f"{rejected:,} records could not be read, starting with {first}")
    for trouble in troubles:
        warnings.warn(trouble, stacklevel=3)


def _dense(frame: Frame, geography: Geography) -> Counts:
    tree = geography.tree
    coarse = {
        tree.regions[tree.parent[at]].id: at for at in range(tree.exact_count, tree.leaf_count)
    }
    counts = np.zeros(tree.leaf_count, np.int64)
    for region, count in frame.items():
        leaf = coarse.get(region, tree.index.get(region, len(counts)))
        if leaf >= len(counts):
            example = tree.regions[0].id
            raise TagdriftError(
                f"{region!r} is not the id of a smallest region, such as {example!r}"
            )
        if not (0 <= count < 2**53 and count == int(count)):
            raise TagdriftError(f"region {region} has the count {count!r}")
        counts[leaf] += count
    if not counts.any():
        raise TagdriftError("a frame is empty")
    return counts
