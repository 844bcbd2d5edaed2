"""What a format says about some posts, and the rules that all formats share from there on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct
from numpy.typing import NDArray

from tagdrift.posts import arrays, hashtags, ids, limits, times
from tagdrift.posts.arrays import Floats, Mask, Rows, Strings
from tagdrift.posts.batch import Batch, Places, Posts, Reject
from tagdrift.posts.escapes import without_entities
from tagdrift.posts.hashtags import Hashtags

_COARSE_KINDS = {"admin", "country", "state", "region", "province"}
_CITY_DEGREES = 1.0  # Houston's box is 0.8 degrees wide
_EDIT_WINDOW_MS = 2 * times.HOUR_MS  # X allows edits for an hour
_OFF_EARTH = "the coordinates are not a longitude and a latitude, so the post has no point"
_LONG_LOCATION = f"a location of over {limits.LOCATION_BYTES:,} bytes was left out"


class RawPlaces(NamedTuple):
    rows: Rows
    kinds: Strings
    names: Strings
    boxes: Floats  # any two opposite corners


class RawPosts(Struct, kw_only=True):
    """Columns as the records spell them. A missing string is ""."""

    id: Strings
    time: pa.Array  # strings or timestamps
    author: Strings
    text: Strings
    retweet: Mask
    hashtags: Hashtags  # those that the records list
    listed: Mask  # the others' hashtags are to be found in their text
    point: Floats
    places: RawPlaces
    profile: Strings
    country: Strings
    edits: Sequence[int] | Rows = ()  # rows whose id is already that of an earlier version
    key: Strings | None = None  # what tells a post from others, where its id does not
    vague_ids: bool = False  # the ids are rounded, or are row numbers
    other_cells: Sequence[Strings] = ()  # these too tell apart posts that no id does
    verbatim: bool = False  # the text has none of X's escapes, and the hashtags none of its stumps


def normalise(raw: RawPosts, position: NDArray[np.int64], clock: times.Clock) -> Batch:
    """Check the posts and give them their one form. A reject's line is its record's `position`."""
    text = raw.text if raw.verbatim else without_entities(raw.text)
    tags = _hashtags(raw, text)
    point, off_earth = _points(raw.point)
    post_id = ids.tidy(raw.id)
    key, vague = ids.keys(post_id)
    time_ms = _times(raw, _made_ms(post_id, key, vague), clock)
    author, has_author = _authors(raw)

    vague |= raw.vague_ids
    has_x_id = ids.fits_x(key, time_ms) & ~vague
    if vague.any():
        cells = [column.filter(vague) for column in (post_id, text, raw.profile, *raw.other_cells)]
        key[vague] = ids.hashed(cells, [time_ms[vague], author[vague], point[vague]])
        post_id = arrays.either(post_id, pa.array(key).cast(pa.string()))
    if raw.key is not None:
        keyed = arrays.sizes(raw.key) > 0
        key[keyed], has_x_id[keyed] = ids.keys(raw.key)[0][keyed], False

    posts = Posts(
        id=post_id,
        has_x_id=has_x_id,
        key=key,
        time_ms=time_ms,
        author=np.where(has_author, author, ids.own_authors(key)),
        has_author=has_author,
        text=text,
        retweet=raw.retweet,
        hashtags=tags.names,
        hashtag_rows=tags.rows,
        point=point,
        places=_places(raw.places),
        profile=_short(raw.profile),
        country=_short(raw.country),
        position=position,
    )
    faults = _faults(posts, raw.time, clock)
    long = arrays.sizes(raw.profile) > limits.LOCATION_BYTES
    damage = {_OFF_EARTH: position[off_earth], _LONG_LOCATION: position[long]}
    return Batch(
        posts.take(np.delete(np.arange(len(posts)), list(faults))) if faults else posts,
        rejects=[Reject("", int(position[row]), faults[row]) for row in sorted(faults)],
        warnings=[Reject("", int(at[0]), reason) for reason, at in damage.items() if len(at)],
    )


def _faults(posts: Posts, written: pa.Array, clock: times.Clock) -> dict[int, str]:
    """Why some rows cannot be kept."""
    faults = {}
    if len(timeless := np.flatnonzero(posts.time_ms < 0)):
        values, which = arrays.distinct(written.take(timeless).cast(pa.string()).fill_null(""))
        reasons = [times.why_unreadable(value, clock) for value in values]
        faults = dict(zip(timeless.tolist(), map(reasons.__getitem__, which), strict=True))
    for row in np.flatnonzero(np.bincount(posts.hashtag_rows) > limits.HASHTAGS_PER_POST).tolist():
        faults[row] = f"the post is over the limit of {limits.HASHTAGS_PER_POST} hashtags"
    for name, limit in (("text", limits.TEXT_CHARS), ("id", limits.ID_CHARS)):
        column = getattr(posts, name)
        for row in np.flatnonzero(arrays.sizes(column) > limit).tolist():
            if len(column[row].as_py()) > limit:
                faults[row] = f"the {name} is over the limit of {limit:,} characters"
    return faults


def clock_ms(post_id: Strings) -> times.Numbers:
    """When X made each id; negative where an id holds no clock."""
    post_id = ids.tidy(post_id)
    return _made_ms(post_id, *ids.keys(post_id))


def _made_ms(post_id: Strings, key: ids.Keys, vague: Mask) -> times.Numbers:
    number = key * (arrays.content(post_id).isdigit() or arrays.mask(pc.ascii_is_decimal(post_id)))
    if vague.any():  # a float keeps enough of an id to tell its time
        floats = arrays.matching(post_id, r"^\d\.\d{9,}[eE]\+?1[0-8]$")
        number[floats] = post_id.filter(floats).cast(pa.float64()).to_numpy()
    return ids.made_ms(number)


def _times(raw: RawPosts, made_ms: times.Numbers, clock: times.Clock) -> times.Numbers:
    time_ms = times.parse(raw.time, clock, made_ms)
    edits = np.asarray(raw.edits, np.intp)
    first_ms = made_ms[edits] // 1000 * 1000  # as X states times
    later_ms = time_ms[edits] - first_ms
    dated = (first_ms >= 0) & (later_ms >= 0) & (later_ms <= _EDIT_WINDOW_MS)
    time_ms[edits[dated]] = first_ms[dated]
    return time_ms


def _authors(raw: RawPosts) -> tuple[ids.Keys, Mask]:
    given = ids.tidy(raw.author)
    author, vague = ids.keys(given)
    named = arrays.sizes(given) > 0
    if (rounded := vague & named).any():  # the profile tells most owners of a rounded id apart
        author[rounded] = ids.hashed([given.filter(rounded), raw.profile.filter(rounded)])
    return author, named


def _hashtags(raw: RawPosts, text: Strings) -> Hashtags:
    if not raw.listed.any():
        return hashtags.from_texts(text)
    known = hashtags.from_lists(raw.hashtags)
    known = known if raw.verbatim else hashtags.without_cut(known, text)
    if not len(unlisted := np.flatnonzero(~raw.listed)):
        return known
    found = hashtags.from_texts(text.take(unlisted))
    return hashtags.combine(known, Hashtags(found.names, unlisted[found.rows]))


def _points(point: Floats) -> tuple[Floats, Mask]:
    lon, lat = abs(point[:, 0]), abs(point[:, 1])
    return np.where(_on_earth(lon, lat)[:, None], point, np.nan), (lon > 180) | (lat > 90)


def _places(raw: RawPlaces) -> Places:
    if not len(raw.rows):
        return Places(raw.rows, np.empty((0, 4)), [], np.empty(0, bool))
    one, other = raw.boxes[:, :2], raw.boxes[:, 2:]
    box = np.hstack([np.minimum(one, other), np.maximum(one, other)])
    west, south, east, north = box.T
    boxed = _on_earth(np.maximum(abs(west), abs(east)), np.maximum(abs(south), abs(north)))
    box[~boxed] = np.nan
    kinds, which = arrays.distinct(raw.kinds)
    coarse = np.array([kind.strip().lower() in _COARSE_KINDS for kind in kinds])[which]
    large = np.maximum(east - west, north - south) > _CITY_DEGREES
    coarse |= large & (arrays.sizes(raw.kinds) == 0)
    names = _short(raw.names)
    kept = boxed | (arrays.sizes(names) > 0)
    values, which = arrays.distinct(names.filter(kept))
    return Places(raw.rows[kept], box[kept], np.array(values, object)[which].tolist(), coarse[kept])


def _short(locations: Strings) -> Strings:
    return arrays.rewrite(locations, arrays.sizes(locations) > limits.LOCATION_BYTES, lambda _: "")


def _on_earth(lon: Floats, lat: Floats) -> Mask:
    """For degrees without their signs. Devices that have no fix report 0, 0."""
    return (lon <= 180) & (lat <= 90) & ((lon > 0) | (lat > 0))
