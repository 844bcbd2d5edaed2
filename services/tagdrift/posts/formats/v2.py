"""X API v2: pages and stream lines with `includes`, and tweets that twarc has flattened.

X's documentation spells several fields with "tweet" in one place and "post" in another.
"""

from tagdrift.posts.draft import Box, Draft, Tagged, boxes, listed, points
from tagdrift.posts.formats.shapes import Point, Scalar, Shape, use_first_ids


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


def draft_responses(responses: list[Response]) -> Draft:
    """Each response is joined with its own `includes` alone, so batching changes nothing."""
    tweets: list[PageTweet] = []
    for response in responses:
        data, includes = response.data, response.includes
        if isinstance(data, list):
            tweets += data
            if includes:
                _flatten(data, includes)
            continue
        tweets.append(data)
        if not includes:
            continue
        users = includes.users
        if includes.places or includes.tweets or includes.posts or not users or len(users) > 1:
            _flatten([data], includes)
        elif users[0].id == data.author_id:  # most stream lines: nothing to look up
            data.author = users[0]
    columns = draft(tweets)
    columns.posts_per_record = [len(r.data) if isinstance(r.data, list) else 1 for r in responses]
    return columns


def _flatten(tweets: list[PageTweet], includes: Includes) -> None:
    """Copy into each tweet what `includes` says of its author, place and original."""
    users = {user.id: user for user in includes.users or ()}
    places = {place.id: place for place in includes.places} if includes.places else None
    included = includes.tweets or includes.posts
    others = {other.id: other for other in included} if included else None
    for tweet in tweets:
        if tweet.author_id:
            tweet.author = users.get(tweet.author_id)
        if places and (geo := tweet.geo) and (place := places.get(geo.place_id)):
            geo.place_type, geo.full_name, geo.geo = place.place_type, place.full_name, place.geo
        if not others:
            continue
        for reference in tweet.referenced_tweets or tweet.referenced_posts or ():
            if other := others.get(reference.id):
                reference.note_tweet = other.note_tweet or other.note_post or other
        history = tweet.edit_history_tweet_ids or tweet.edit_history_post_ids
        if history and (first := others.get(history[0])):
            tweet.created_at = first.created_at or tweet.created_at


def draft(tweets: list[PageTweet]) -> Draft:
    bodies = [t.note_tweet or t.note_post or t for t in tweets]
    retweet = [False] * len(tweets)
    histories = {}
    for row, tweet in enumerate(tweets):
        for reference in tweet.referenced_tweets or tweet.referenced_posts or ():
            if reference.type in ("retweeted", "reposted"):
                retweet[row] = True
                original = reference.note_tweet or reference.note_post or reference
                if original.text:
                    bodies[row] = original
        history = tweet.edit_history_tweet_ids or tweet.edit_history_post_ids
        if history and len(history) > 1:
            histories[row] = history[0]
    lists = [body.entities.hashtags if body.entities else None for body in bodies]
    geos = {row: t.geo for row, t in enumerate(tweets) if t.geo}
    ids = [t.id or "" for t in tweets]
    return Draft(
        id=ids,
        edits=use_first_ids(ids, histories),
        time=[t.created_at or "" for t in tweets],
        author=[t.author_id or (t.author and t.author.id) or "" for t in tweets],
        text=[body.text or "" for body in bodies],
        retweet=retweet,
        hashtags=listed(lists, [tag.tag or tag.text for tags in lists if tags for tag in tags]),
        point=points(
            [t.geo.coordinates.coordinates if t.geo and t.geo.coordinates else None for t in tweets]
        ),
        places=Tagged(
            list(geos),
            [geo.place_type for geo in geos.values()],
            [geo.full_name for geo in geos.values()],
            boxes([geo.geo.bbox if geo.geo else None for geo in geos.values()]),
        ),
        profile=[(t.author.location or "") if t.author else "" for t in tweets],
    )
