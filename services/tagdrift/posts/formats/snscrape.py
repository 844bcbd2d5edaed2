"""snscrape's `--jsonl` output, and twscrape's, which copies it."""

from tagdrift.posts.draft import Draft, Pair, Tagged, boxes, listed, points
from tagdrift.posts.formats.shapes import Scalar, Shape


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


def draft(tweets: list[Tweet]) -> Draft:
    bodies = [t.retweetedTweet or t for t in tweets]
    lists = [body.hashtags for body in bodies]
    users = [t.user or User() for t in tweets]
    places = {row: t.place for row, t in enumerate(tweets) if t.place}
    return Draft(
        id=[t.id for t in tweets],
        time=[t.date for t in tweets],
        author=[user.id or user.username or "" for user in users],
        text=[body.rawContent or body.content or "" for body in bodies],
        retweet=[t.retweetedTweet is not None for t in tweets],
        hashtags=listed(lists, [tag for tags in lists if tags for tag in tags]),
        point=points(list(map(_point, tweets))),
        places=Tagged(
            list(places),
            [place.type for place in places.values()],
            [place.fullName for place in places.values()],
            boxes([None] * len(places)),
        ),
        profile=[user.location or "" for user in users],
    )


def _point(tweet: Tweet) -> Pair | None:
    # Where a tweet has only a place, snscrape passes off a corner of its box as the point.
    if not tweet.coordinates or (tweet.place and tweet.place.type in ("admin", "country")):
        return None
    return tweet.coordinates.longitude, tweet.coordinates.latitude
