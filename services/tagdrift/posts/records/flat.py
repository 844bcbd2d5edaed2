"""The product's own post: one small JSON object, for producers that hold no tweets."""

from math import isnan
from typing import Annotated

import msgspec
import numpy as np
import pyarrow as pa
from msgspec import Meta

from tagdrift.posts import ids, times
from tagdrift.posts.batch import Posts
from tagdrift.posts.records.collector import Box, Collector, Pair, Row
from tagdrift.posts.records.shapes import Shape


class FlatPlace(Shape, omit_defaults=True):
    """A place that a post was tagged with."""

    name: Annotated[str, Meta(description='Such as "Tulsa, OK".')] = ""
    box: Annotated[Box | None, Meta(description="West, south, east, north, in degrees.")] = None
    coarse: Annotated[bool, Meta(description="It is a state, province or country.")] = False


class FlatPost(Shape, omit_defaults=True):
    """One post. It is placed by its point, or else its place, or else its profile."""

    id: Annotated[str | int, Meta(description="Posts with the same id are counted once.")]
    time_ms: Annotated[
        int, Meta(ge=0, lt=times.END_MS, description="When it was posted, in ms since 1970 UTC.")
    ]
    author: Annotated[
        str | int | None, Meta(description="Any stable id. A post with none is its own author.")
    ] = None
    text: str = ""
    hashtags: Annotated[
        tuple[str, ...] | None, Meta(description="If absent, they are taken from the text.")
    ] = None
    retweet: bool = False
    point: Annotated[Pair | None, Meta(description="Longitude, latitude.")] = None
    place: FlatPlace | None = None
    profile: Annotated[str, Meta(description="Where the author says that they live.")] = ""
    country: Annotated[str, Meta(description="The country's name or ISO code.")] = ""
    key: Annotated[
        str | None, Meta(description="What tells the post from others, if its id does not.")
    ] = None


def read(post: FlatPost, into: Collector) -> Row:
    if post.point:
        into.point(*post.point)
    if place := post.place:
        into.place(
            "admin" if place.coarse else "city",
            place.name,
            place.box and (place.box[:2], place.box[2:]),
        )
    if post.country:
        into.countries[len(into)] = post.country
    if post.key:
        into.keys[len(into)] = post.key
    author = "" if post.author is None else post.author
    hashtags = into.names(post.hashtags)
    return post.id, post.time_ms, author, post.text, post.retweet, hashtags, post.profile


def encode_flat(posts: Posts) -> list[bytes]:
    """Each post as a flat post, from which `decode_records` gives the same columns again."""
    places: list[FlatPlace | None] = [None] * len(posts)
    tagged = posts.places
    for row, name, box, coarse in zip(
        tagged.rows.tolist(), tagged.name, tagged.box.tolist(), tagged.coarse.tolist(), strict=True
    ):
        places[row] = FlatPlace(name, None if isnan(box[0]) else box, coarse)
    keys: list[str | None] = [None] * len(posts)
    from_id, vague = ids.keys(posts.id)
    misleading = ids.fits_x(from_id, posts.time_ms) != posts.has_x_id
    for row in np.flatnonzero(vague | misleading | (from_id != posts.key)).tolist():
        keys[row] = str(posts.key[row])
    flat = map(
        FlatPost,
        posts.id.to_pylist(),
        posts.time_ms.tolist(),
        pa.array(posts.author, mask=~posts.has_author).cast(pa.string()).to_pylist(),
        posts.text.to_pylist(),
        map(tuple, posts.hashtags_by_post()),
        posts.retweet.tolist(),
        [None if isnan(point[0]) else point for point in posts.point.tolist()],
        places,
        posts.profile.to_pylist(),
        posts.country.to_pylist(),
        keys,
    )
    return list(map(msgspec.json.encode, flat))
