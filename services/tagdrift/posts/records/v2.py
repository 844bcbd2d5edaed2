"""X API v2: pages and stream lines with `includes`, and tweets that twarc has flattened.

X's documentation spells several fields with "tweet" in one place and "post" in another.
"""

from collections.abc import Mapping

from tagdrift.posts.records.collector import UNLISTED, Box, Collector, Row, Scalar
from tagdrift.posts.records.shapes import Point, Shape


class Hashtag(Shape):
    tag: str = ""
    text: str = ""  # a v1.1 tweet that has lost all its telling keys


class Entities(Shape):
    hashtags: tuple[Hashtag, ...] | None = None


class User(Shape):
    id: Scalar | None = None
    location: str | None = None


class Bounds(Shape):
    bbox: Box | None = None


class Geo(Shape):
    """A tweet's `geo`, a place in `includes`, or the two merged by flattening."""

    id: Scalar | None = None
    place_id: Scalar | None = None
    coordinates: Point | None = None
    place_type: str | None = None
    full_name: str | None = None
    geo: Bounds | None = None


class Note(Shape):
    text: str | None = None
    entities: Entities | None = None


class Included(Note):
    """A tweet that another refers to."""

    id: Scalar | None = None
    created_at: Scalar | None = None
    note_tweet: Note | None = None
    note_post: Note | None = None


class Reference(Included):
    type: str | None = None


class PageTweet(Included):
    """Nothing is required here, so that one bad tweet cannot cost its page."""

    author_id: Scalar | None = None
    author: User | None = None
    geo: Geo | None = None
    referenced_tweets: tuple[Reference, ...] | None = None
    referenced_posts: tuple[Reference, ...] | None = None
    edit_history_tweet_ids: tuple[Scalar, ...] | None = None
    edit_history_post_ids: tuple[Scalar, ...] | None = None


class Tweet(PageTweet, kw_only=True):
    id: Scalar
    text: str | None


class Includes(Shape):
    users: tuple[User, ...] | None = None
    places: tuple[Geo, ...] | None = None
    tweets: tuple[Included, ...] | None = None
    posts: tuple[Included, ...] | None = None


class Response(Shape):
    data: Tweet | list[PageTweet]
    includes: Includes | None = None


_NO_INCLUDES = Includes()


def read_response(response: Response, into: Collector) -> Row | tuple[()]:
    """Each response is joined with its own `includes` alone, so batching changes nothing."""
    data, includes = response.data, response.includes or _NO_INCLUDES
    included = includes.tweets or includes.posts
    if not isinstance(data, list):
        into.posts_per_record.append(1)
        if includes.users and includes.users[0].id == data.author_id:
            data.author = includes.users[0]
            if not (included or includes.places):  # as on most lines of a stream
                return read(data, into)
    users, places, others = {}, {}, {}
    for user in includes.users or ():  # comprehensions cost more to start than these to finish
        users[user.id] = user
    for place in includes.places or ():
        places[place.id] = place
    for other in included or ():
        others[other.id] = other
    if not isinstance(data, list):
        return read(data, into, users, places, others)
    into.posts_per_record.append(len(data))
    for tweet in data:
        into.cells += read(tweet, into, users, places, others)
    return ()


def read(
    tweet: PageTweet,
    into: Collector,
    users: Mapping[Scalar | None, User] = {},
    places: Mapping[Scalar | None, Geo] = {},
    others: Mapping[Scalar | None, Included] = {},
) -> Row:
    geo = tweet.geo
    if geo and geo.coordinates and geo.coordinates.coordinates:
        into.point(*geo.coordinates.coordinates)
    if geo and (geo.place_id or geo.full_name):
        place = places.get(geo.place_id or "", geo)
        box = place.geo.bbox if place.geo else None
        into.place(place.place_type, place.full_name, box and (box[:2], box[2:]))

    body, retweet = tweet.note_tweet or tweet.note_post or tweet, False
    if references := tweet.referenced_tweets or tweet.referenced_posts:
        for reference in references:
            if reference.type in ("retweeted", "reposted"):
                original = others.get(reference.id or "", reference)
                full = original.note_tweet or original.note_post or original
                body, retweet = full if full.text else body, True
    listed = UNLISTED
    if (entities := body.entities) and (hashtags := entities.hashtags) is not None:
        listed = len(hashtags)
        for hashtag in hashtags:
            into.hashtags.append(hashtag.tag or hashtag.text)

    own, time = tweet.id or "", tweet.created_at
    history = tweet.edit_history_tweet_ids or tweet.edit_history_post_ids
    if history and history[0] != own:
        if (first := others.get(history[0])) and first.created_at:
            own, time = history[0], first.created_at
        else:
            own = into.first_id(own, history[0])

    user = tweet.author or users.get(tweet.author_id or "")
    return (
        own,
        time or "",
        tweet.author_id or (user and user.id) or "",
        body.text or "",
        retweet,
        listed,
        (user.location or "") if user else "",
    )
