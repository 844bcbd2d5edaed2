"""snscrape's `--jsonl` output, and twscrape's, which copies it."""

from tagdrift.posts.records.collector import Collector, Row, Scalar
from tagdrift.posts.records.shapes import Shape


class User(Shape):
    id: Scalar | None = None
    username: str | None = None
    location: str | None = None


class Coordinates(Shape):
    longitude: float
    latitude: float


class Place(Shape):
    fullName: str | None = None
    type: str | None = None


class Original(Shape):
    rawContent: str | None = None
    content: str | None = None  # its name before 2022
    hashtags: tuple[str, ...] | None = None


class Tweet(Original, kw_only=True):
    id: Scalar
    date: Scalar
    user: User | None = None
    retweetedTweet: Original | None = None
    coordinates: Coordinates | None = None
    place: Place | None = None


def read(tweet: Tweet, into: Collector) -> Row:
    if place := tweet.place:
        into.place(place.type, place.fullName, None)
    # Where a tweet has only a place, snscrape passes off a corner of its box as the point.
    if tweet.coordinates and not (place and place.type in ("admin", "country")):
        into.point(tweet.coordinates.longitude, tweet.coordinates.latitude)
    user, body = tweet.user or User(), tweet.retweetedTweet or tweet
    return (
        tweet.id,
        tweet.date,
        user.id or user.username or "",
        body.rawContent or body.content or "",
        tweet.retweetedTweet is not None,
        into.names(body.hashtags),
        user.location or "",
    )
