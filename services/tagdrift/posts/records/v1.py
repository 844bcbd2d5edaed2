"""Twitter API v1.1, from the streaming and the REST endpoints."""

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


class User(Shape):
    id_str: Scalar | None = None
    id: Scalar | None = None
    screen_name: str | None = None
    location: str | None = None


class Place(Shape):
    place_type: str | None = None
    full_name: str | None = None
    bounding_box: Polygon | None = None


class Extended(Shape):
    text: str | None = None
    full_text: str | None = None
    entities: Entities | None = None


class Original(Extended):
    extended_tweet: Extended | None = None


class Tweet(Original, kw_only=True):
    created_at: Scalar
    id: Scalar | None = None
    id_str: Scalar | None = None
    user: User | None = None
    geo: Point | None = None  # latitude first, unlike `coordinates`
    coordinates: Point | None = None
    place: Place | None = None
    retweeted_status: Original | None = None
    edit_history: EditHistory | None = None


_NOBODY = User()


def read(tweet: Tweet, into: Collector) -> Row:
    if tweet.coordinates and tweet.coordinates.coordinates:
        into.point(*tweet.coordinates.coordinates)
    elif tweet.geo and tweet.geo.coordinates:
        into.point(*tweet.geo.coordinates[::-1])
    if place := tweet.place:
        into.place(place.place_type, place.full_name, ring(place.bounding_box))
    own = tweet.id_str or tweet.id or ""
    user = tweet.user or _NOBODY
    body = _fullest(tweet) if tweet.retweeted_status or tweet.extended_tweet else tweet
    return (
        into.first_id(own, tweet.edit_history.initial_tweet_id) if tweet.edit_history else own,
        tweet.created_at,
        user.id_str or user.id or user.screen_name or "",
        body.full_text or body.text or "",
        tweet.retweeted_status is not None,
        add_hashtags(body.entities, into),
        user.location or "",
    )


def _fullest(tweet: Tweet) -> Extended:
    """A retweet is cut short, and so is any tweet with an extended form."""
    original = tweet.retweeted_status or tweet
    for body in (original.extended_tweet, original, tweet.extended_tweet):
        if body and (body.full_text or body.text):
            return body
    return tweet
