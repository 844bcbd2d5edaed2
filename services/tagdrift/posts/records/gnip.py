"""GNIP's Activity Streams, as PowerTrack and the Decahose delivered them."""

from typing import Literal

from tagdrift.posts.records.collector import Collector, Row, Scalar
from tagdrift.posts.records.shapes import (
    EditHistory,
    Entities,
    Point,
    Polygon,
    Shape,
    add_hashtags,
    ring,
)


class Location(Shape):
    displayName: str | None = None


class Place(Location):
    twitter_place_type: str | None = None
    geo: Polygon | None = None


class Actor(Shape):
    id: str | None = None
    location: Location | None = None


class Long(Shape):
    body: str | None = None
    twitter_entities: Entities | None = None


class Original(Long):
    long_object: Long | None = None


class Activity(Original, kw_only=True):
    id: str
    postedTime: Scalar
    verb: Literal["post", "share"]
    actor: Actor | None = None
    object: Original | None = None
    geo: Point | None = None  # latitude first
    location: Place | None = None
    edit_history: EditHistory | None = None


def number(uri: str) -> str:
    """The id at the end of `tag:search.twitter.com,2005:123`."""
    return uri.rpartition(":")[2]


def read(post: Activity, into: Collector) -> Row:
    if post.geo and post.geo.coordinates:
        into.point(*post.geo.coordinates[::-1])
    if place := post.location:
        into.place(place.twitter_place_type, place.displayName, ring(place.geo))
    actor, shared = post.actor or Actor(), post.verb == "share"
    original = post.object if shared and post.object and post.object.body else post
    body = original.long_object or original
    first = post.edit_history.initial_tweet_id if post.edit_history else None
    return (
        into.first_id(number(post.id), first),
        post.postedTime,
        number(actor.id or ""),
        body.body or "",
        shared,
        add_hashtags(body.twitter_entities, into),
        (actor.location.displayName or "") if actor.location else "",
    )
