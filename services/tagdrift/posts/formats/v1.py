"""Twitter API v1.1, from the streaming and the REST endpoints."""

from tagdrift.posts.draft import Draft, Tagged, boxes_around, listed, points
from tagdrift.posts.formats.shapes import (
    EditHistory,
    Entities,
    Point,
    Polygon,
    Scalar,
    Shape,
    ring,
    use_first_ids,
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


def draft(tweets: list[Tweet]) -> Draft:
    bodies = [_fullest(t) if t.retweeted_status or t.extended_tweet else t for t in tweets]
    lists = [body.entities.hashtags if body.entities else None for body in bodies]
    nobody = User()
    users = [t.user or nobody for t in tweets]
    places = {row: t.place for row, t in enumerate(tweets) if t.place}
    ids = [t.id_str or t.id or "" for t in tweets]
    edited = {r: t.edit_history.initial_tweet_id for r, t in enumerate(tweets) if t.edit_history}
    return Draft(
        id=ids,
        edits=use_first_ids(ids, edited),
        time=[t.created_at for t in tweets],
        author=[user.id_str or user.id or user.screen_name or "" for user in users],
        text=[body.full_text or body.text or "" for body in bodies],
        retweet=[t.retweeted_status is not None for t in tweets],
        hashtags=listed(lists, [tag.text for tags in lists if tags for tag in tags]),
        point=points(
            [
                (t.coordinates and t.coordinates.coordinates)
                or (t.geo.coordinates[::-1] if t.geo and t.geo.coordinates else None)
                for t in tweets
            ]
        ),
        places=Tagged(
            list(places),
            [place.place_type for place in places.values()],
            [place.full_name for place in places.values()],
            boxes_around([ring(place.bounding_box) for place in places.values()]),
        ),
        profile=[user.location or "" for user in users],
    )


def _fullest(tweet: Tweet) -> Extended:
    """A retweet is cut short, and so is any tweet with an extended form."""
    original = tweet.retweeted_status or tweet
    for body in (original.extended_tweet, original, tweet.extended_tweet):
        if body and (body.full_text or body.text):
            return body
    return tweet
