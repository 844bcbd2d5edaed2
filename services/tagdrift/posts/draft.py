"""What a format says about some posts, and the rules that all formats share from there on."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from tagdrift.posts import hashtags, identity, limits, times
from tagdrift.posts.batch import Batch, Places, Posts, Reject, pick
from tagdrift.posts.escapes import without_entities
from tagdrift.posts.hashtags import Hashtags

Pair = tuple[float, float]
Box = tuple[float, float, float, float]
Floats = NDArray[np.float64]

NO_BOX = (np.nan, np.nan, np.nan, np.nan)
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
    """Columns as the records spell them. Ids and times may be numbers; "" is a missing one."""

    id: list[Any]
    time: list[Any] | NDArray[np.int64]
    author: list[Any] | None
    text: list[str]
    retweet: Sequence[bool]
    hashtags: Listed | None
    point: Floats
    places: Tagged | None
    profile: list[str]
    escaped: bool = True  # whether the text has X's &amp;
    edits: Sequence[int] = ()  # rows whose id is already that of an earlier version
    identity: Sequence[str] | None = None  # what tells posts apart, if their ids cannot
    posts_per_record: Sequence[int] | None = None  # if not one each


def listed(lists: Sequence[Sequence[Any] | None], names: list[str]) -> Listed:
    return Listed(names, [-1 if entities is None else len(entities) for entities in lists])


def points(pairs: Sequence[Pair | None]) -> Floats:
    column = np.full((len(pairs), 2), np.nan)
    rows = [row for row, pair in enumerate(pairs) if pair]
    column[rows] = np.fromiter(chain.from_iterable(filter(None, pairs)), float).reshape(-1, 2)
    return column


def boxes(given: Sequence[Box | None]) -> Floats:
    return np.fromiter(chain.from_iterable(box or NO_BOX for box in given), float).reshape(-1, 4)


def boxes_around(rings: Sequence[Sequence[Pair] | None]) -> Floats:
    """The box around each ring of (longitude, latitude) corners."""
    filled = [ring or [NO_BOX[:2]] for ring in rings]
    corners = np.fromiter(chain.from_iterable(chain.from_iterable(filled)), float).reshape(-1, 2)
    starts = np.cumsum([0, *map(len, filled)])[:-1]
    return np.hstack([np.minimum.reduceat(corners, starts), np.maximum.reduceat(corners, starts)])


def finish(draft: Draft, position: NDArray[np.int64], clock: times.Clock) -> Batch:
    """Check and normalise a draft. A reject's line is the `position` of its record."""
    if draft.posts_per_record is not None:
        position = position.repeat(draft.posts_per_record)
    faults: dict[int, str] = {}
    ids, profile = _strings(draft.id), _cut(draft.profile)
    time_ms = _times(draft.time, clock, faults)
    text = without_entities(draft.text) if draft.escaped else draft.text
    tags = _hashtags(draft.hashtags, text)
    point, warnings = _points(draft.point, position)

    key, vague = identity.keys(ids if draft.identity is None else draft.identity)
    author, anonymous = _authors(draft.author, profile)
    for row in vague:
        by = "" if anonymous[row] else str(author[row])
        where = f"{point[row, 0]} {point[row, 1]} {profile[row]}"
        key[row] = identity.hashed(ids[row], str(time_ms[row]), by, text[row], where)
    if vague or draft.identity is not None:
        ids = [given.strip() or str(own) for given, own in zip(ids, key.tolist(), strict=True)]
    author[anonymous] = identity.own_authors(key[anonymous])
    for row in draft.edits:
        time_ms[row] = identity.first_version_ms(int(key[row]), int(time_ms[row]))

    _refuse_long(ids, limits.ID_CHARS, "id", faults)
    _refuse_long(text, limits.TEXT_CHARS, "text", faults)
    for row in np.flatnonzero(np.bincount(tags.rows) > limits.HASHTAGS_PER_POST).tolist():
        faults[row] = f"the post is over the limit of {limits.HASHTAGS_PER_POST} hashtags"

    retweet = np.frombuffer(bytearray(draft.retweet), bool)
    places = _places(draft.places)
    posts = Posts(ids, key, time_ms, author, text, retweet, *tags, point, places, profile, position)
    if faults:
        posts = posts.take(np.delete(np.arange(len(posts)), list(faults)))
    rejects = [Reject("", int(position[row]), faults[row]) for row in sorted(faults)]
    return Batch(posts, 0, [], rejects, warnings)


def _strings(values: list[Any]) -> list[str]:
    try:
        "".join(values)  # the quickest check that they all are strings
    except TypeError:
        return list(map(str, values))
    return values


def _cut(names: list[str]) -> list[str]:
    if any(names) and max(map(len, names)) > limits.LOCATION_CHARS:
        return [name[: limits.LOCATION_CHARS] for name in names]
    return names


def _refuse_long(values: list[str], limit: int, name: str, faults: dict[int, str]) -> None:
    if max(map(len, values), default=0) > limit:
        reason = f"the {name} is over the limit of {limit:,} characters"
        faults.update({row: reason for row, value in enumerate(values) if len(value) > limit})


def _times(
    given: list[Any] | NDArray[np.int64], clock: times.Clock, faults: dict[int, str]
) -> NDArray[np.int64]:
    time_ms = times.parse(_strings(given), clock) if isinstance(given, list) else given
    for row in np.flatnonzero(time_ms == times.UNREADABLE).tolist():
        faults[row] = times.why_unreadable(str(given[row]), clock)
    return time_ms


def _authors(
    given: list[Any] | None, profile: list[str]
) -> tuple[NDArray[np.uint64], NDArray[np.bool_]]:
    """Each post's author, and whether it has none."""
    if given is None or not any(given):
        return np.zeros(len(profile), np.uint64), np.ones(len(profile), bool)
    names = _strings(given)
    author, vague = identity.keys(names)
    anonymous = np.zeros(len(names), bool)
    for row in vague:
        if names[row].strip():  # a rounded id: the profile tells most of its owners apart
            author[row] = identity.hashed(names[row], profile[row])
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
    usable = (lon <= 180) & (lat <= 90) & (lon + lat > 0)  # devices with no fix report 0, 0
    point[~usable] = np.nan
    return point, [Reject("", int(at), reason) for at in wrong[:1]]


def _places(tagged: Tagged | None) -> Places:
    """Those of city size or smaller: a state must never land in the county at its centre."""
    if tagged is None or not len(tagged.rows):
        return Places(np.empty(0, np.intp), np.empty((0, 4)), [])
    box = tagged.boxes
    boxed = (np.abs(box) <= (180, 90, 180, 90)).all(axis=1) & box.any(axis=1)
    box[~boxed] = np.nan
    names = _cut([name or "" for name in tagged.names])
    wide = {kind for kind in set(tagged.kinds) if kind and kind.strip().lower() in _WIDE_KINDS}
    small = np.array([kind not in wide for kind in tagged.kinds])
    if not all(tagged.kinds):
        large = (np.abs(box[:, 2:] - box[:, :2]) > _CITY_DEGREES).any(axis=1)
        small &= ~large | np.array(list(map(bool, tagged.kinds)))
    kept = np.flatnonzero(small & (boxed | np.array(list(map(bool, names)))))
    return Places(np.array(tagged.rows, np.intp)[kept], box[kept], pick(names, kept))
