"""What a simulation planted. It comes from the maps that posts are drawn from, not the posts."""

from datetime import date
from pathlib import Path
from typing import Literal

import msgspec

from tagdrift.errors import TagdriftError
from tagdrift.geo import Region
from tagdrift.settings.simulation import Simulation

Kind = Literal["tour", "storm", "split", "spread", "word", "onset", "drift", "sudden", "weekly"]
Phase = Literal["starts", "continues", "ends"]
DecoyKind = Literal["spammer", "cascade", "ring", "petition", "spike", "broadcast", "weekly"]
_SUFFIXES = {".gz", ".bz2", ".xz", ".zst", ".jsonl", ".json", ".ndjson", ".csv"}


class Movement(msgspec.Struct, frozen=True, kw_only=True):
    """A day on which a topic's map differs from the day before, however slightly."""

    hashtag: str | None
    word: str | None = None
    day: date
    hour: int = 0  # of that day, at which the map changed
    kind: Kind
    phase: Phase
    to: Region | None  # the city or area that gained most; null if the gain is diffuse
    shift: float  # the largest change in the share of a region or a window


class Decoy(msgspec.Struct, frozen=True):
    """A burst of posts that is not movement."""

    hashtag: str
    day: date
    kind: DecoyKind
    posts: int


class Truth(msgspec.Struct):
    """Any topic and day not among the `movements` did not move, but for the `words`."""

    settings: Simulation
    movements: list[Movement]
    decoys: list[Decoy]
    words: list[str] = []  # in which events are told, and which move with them
    day_start_utc_hours: int = 0


def truth_path(posts: str | Path) -> Path | None:
    """posts.jsonl.gz has its truth in posts.truth.json. Pipes and devices have no place for it."""
    path = Path(posts)
    if str(posts) == "-" or (path.exists() and not path.is_file()):
        return None
    while path.suffix.lower() in _SUFFIXES:
        path = path.with_suffix("")
    return path.with_name(f"{path.name}.truth.json")


def read_truth(path: Path) -> Truth:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Truth)
    except msgspec.DecodeError as error:
        raise TagdriftError(f"{path} is not a truth file of `tagdrift simulate`: {error}") from None
