"""What a format says about some posts, and the rules that all formats share from there on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from msgspec import Struct
from numpy.typing import NDArray

from tagdrift.posts import hashtags, identity, limits, times
from tagdrift.posts.batch import Batch, Places, Posts, Reject, pick
from tagdrift.posts.escapes import without_entities
from tagdrift.posts.hashtags import Hashtags

Pair = tuple[float, float]
Box = tuple[float, float, float, float]
Floats = NDArray[np.float64]

# Columns are made for this many posts at a time. Each takes a pass over the records, and a pass is
# several times quicker while they are in the processor's cache.
STEP_POSTS = 1500
_WIDE_KINDS = frozenset({"admin", "country", "state", "region", "province"})
_CITY_DEGREES = 1.0  # Houston's box is 0.8 degrees wide


class Listed(NamedTuple):
    """The hashtags that records list. A post whose count is -1 has no list: read its text."""

    names: list[str]
    counts: Sequence[int]


class Tagged(NamedTuple):
    """The places that posts were tagged with, of any size."""

    rows: Sequence[int]
    kinds: Sequence[str | None]
    names: Sequence[str | None]
    boxes: Floats


class Draft(Struct, kw_only=True):
    """Columns as the records spell them. A missing value is ""."""

    id: list[str]
    time: list[str] | NDArray[np.int64]
    author: list[str] | None
    text: list[str]
    retweet: Sequence[bool]
    hashtags: Listed | None
    point: Floats
    places: Tagged | None
    profile: list[str]
    country: list[str] | None = None
    escaped: bool = True  # whether the text has X's &amp;
    edits: Sequence[int] = ()  # rows whose id is already that of an earlier version
    identity: Sequence[str] | None = None  # what tells posts apart, if their ids cannot
    posts_per_record: Sequence[int] | None = None  # if not one each


def finish(draft: Draft, position: NDArray[np.int64], clock: times.Clock) -> Batch:
    """Check and normalise a draft. A reject's line is the `position` of its record."""
    empty_pages = 0
    if draft.posts_per_record is not None:
        empty_pages = draft.posts_per_record.count(0)
        position = position.repeat(draft.posts_per_record)
    faults: dict[int, str] = {}
    ids, profile = draft.id, draft.profile
    time_ms = _times(draft.time, clock, faults)
    text = without_entities(draft.text) if draft.escaped else draft.text
    tags = _hashtags(draft.hashtags, text)
    point, warnings = _points(draft.point, position)

    key, vague = identity.keys(ids if draft.identity is None else draft.identity)
    author, anonymous = _authors(draft.author, profile)
    stated = identity.keys(ids)[0] if draft.identity is not None else key.copy()
    for row in vague:
        by = "" if anonymous[row] else str(author[row])
        where = f"{point[row, 0]} {point[row, 1]} {profile[row]}"
        key[row] = identity.hashed(ids[row], str(time_ms[row]), by, text[row], where)
    if vague or draft.identity is not None:
        ids = [given.strip() or str(own) for given, own in zip(ids, key.tolist(), strict=True)]
    author[anonymous] = identity.own_authors(key[anonymous])
    for row in draft.edits:
        time_ms[row] = identity.first_version_ms(int(key[row]), int(time_ms[row]))

    _refuse_long(text, faults)
    for row in np.flatnonzero(np.bincount(tags.rows) > limits.HASHTAGS_PER_POST).tolist():
        faults[row] = f"the post is over the limit of {limits.HASHTAGS_PER_POST} hashtags"

    retweet = np.frombuffer(bytearray(draft.retweet), bool)
    places = _places(draft.places)
    posts = Posts(
        pa.array(ids, pa.string()),
        (key == stated) & identity.fits_x(key, time_ms),
        key,
        time_ms,
        author,
        ~anonymous,
        pa.array(text, pa.string()),
        retweet,
        pa.array(tags.names, pa.string()),
        tags.rows,
        point,
        places,
        pa.array(profile, pa.string()),
        pa.array(draft.country or [""] * len(ids), pa.string()),
        position,
    )
    if faults:
        posts = posts.take(np.delete(np.arange(len(posts)), list(faults)))
    rejects = [Reject("", int(position[row]), faults[row]) for row in sorted(faults)]
    return Batch(posts, empty_pages, [], rejects, warnings)


def _refuse_long(text: list[str], faults: dict[int, str]) -> None:
    if max(map(len, text), default=0) > limits.TEXT_CHARS:
        reason = f"the text is over the limit of {limits.TEXT_CHARS:,} characters"
        faults.update({row: reason for row, one in enumerate(text) if len(one) > limits.TEXT_CHARS})


def _times(
    given: list[str] | NDArray[np.int64], clock: times.Clock, faults: dict[int, str]
) -> NDArray[np.int64]:
    time_ms = times.parse(given, clock) if isinstance(given, list) else given
    for row in np.flatnonzero(time_ms == times.UNREADABLE).tolist():
        faults[row] = times.why_unreadable(str(given[row]), clock)
    return time_ms


def _authors(
    given: list[str] | None, profile: list[str]
) -> tuple[NDArray[np.uint64], NDArray[np.bool_]]:
    """Each post's author, and whether it has none."""
    if given is None or not any(given):
        return np.zeros(len(profile), np.uint64), np.ones(len(profile), bool)
    author, vague = identity.keys(given)
    anonymous = np.zeros(len(given), bool)
    for row in vague:
        if given[row].strip():  # a rounded id: the profile tells most of its owners apart
            author[row] = identity.hashed(given[row], profile[row])
        else:
            anonymous[row] = True
    return author, anonymous


def _hashtags(given: Listed | None, text: list[str]) -> Hashtags:
    if given is None:
        return hashtags.from_texts(text)
    counts = np.fromiter(given.counts, np.intp, len(text))
    rows = np.arange(len(text)).repeat(np.maximum(counts, 0))
    known = hashtags.from_entities(Hashtags(given.names, rows))
    unlisted = np.flatnonzero(counts < 0)
    if not len(unlisted):
        return known
    found = hashtags.from_texts(pick(text, unlisted))
    return hashtags.combine(known, Hashtags(found.names, unlisted[found.rows]))


def _points(point: Floats, position: NDArray[np.int64]) -> tuple[Floats, list[Reject]]:
    lon, lat = np.abs(point[:, 0]), np.abs(point[:, 1])
    reason = "the coordinates are not a longitude and a latitude, so the post has no point"
    wrong = position[(lon > 180) | (lat > 90)]
    point[~_on_earth(lon, lat)] = np.nan
    return point, [Reject("", int(at), reason) for at in wrong[:1]]


def _places(tagged: Tagged | None) -> Places:
    if tagged is None or not tagged.rows:
        return Places(np.empty(0, np.intp), np.empty((0, 4)), [], np.empty(0, bool))
    one, other = tagged.boxes[:, :2], tagged.boxes[:, 2:]
    box = np.hstack([np.minimum(one, other), np.maximum(one, other)])
    names = [name or "" for name in tagged.names]
    west, south, east, north = box.T
    lon, lat = np.maximum(abs(west), abs(east)), np.maximum(abs(south), abs(north))
    boxed = _on_earth(lon, lat)
    box[~boxed] = np.nan
    kept = boxed if boxed.all() else boxed | np.array(list(map(bool, names)))
    large = np.maximum(east - west, north - south) > _CITY_DEGREES
    kinds = set(tagged.kinds)
    coarse = np.zeros(len(names), bool)
    if wide := {kind for kind in kinds if kind and kind.strip().lower() in _WIDE_KINDS}:
        coarse |= np.frombuffer(bytes(map(wide.__contains__, tagged.kinds)), bool)
    if not all(kinds):
        coarse |= large & ~np.array(list(map(bool, tagged.kinds)))
    rows = np.flatnonzero(kept)
    return Places(
        np.fromiter(tagged.rows, np.intp)[rows], box[rows], pick(names, rows), coarse[rows]
    )


def _on_earth(lon: Floats, lat: Floats) -> NDArray[np.bool_]:
    """For degrees without their signs. Devices that have no fix report 0, 0."""
    return (lon <= 180) & (lat <= 90) & ((lon > 0) | (lat > 0))
