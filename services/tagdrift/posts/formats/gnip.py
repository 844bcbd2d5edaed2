"""GNIP's Activity Streams, as PowerTrack and the Decahose delivered them."""

from typing import Literal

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


def draft(posts: list[Activity]) -> Draft:
    originals = [p.object if p.verb == "share" and p.object and p.object.body else p for p in posts]
    bodies = [original.long_object or original for original in originals]
    lists = [body.twitter_entities.hashtags if body.twitter_entities else None for body in bodies]
    actors = [p.actor or Actor() for p in posts]
    places = {row: p.location for row, p in enumerate(posts) if p.location}
    ids: list[Scalar] = [number(p.id) for p in posts]
    edited = {r: p.edit_history.initial_tweet_id for r, p in enumerate(posts) if p.edit_history}
    return Draft(
        id=ids,
        edits=use_first_ids(ids, edited),
        time=[p.postedTime for p in posts],
        author=[number(actor.id or "") for actor in actors],
        text=[body.body or "" for body in bodies],
        retweet=[p.verb == "share" for p in posts],
        hashtags=listed(lists, [tag.text for tags in lists if tags for tag in tags]),
        point=points([p.geo.coordinates if p.geo else None for p in posts])[:, ::-1].copy(),
        places=Tagged(
            list(places),
            [place.twitter_place_type for place in places.values()],
            [place.displayName for place in places.values()],
            boxes_around([ring(place.geo) for place in places.values()]),
        ),
        profile=[(a.location.displayName or "") if a.location else "" for a in actors],
    )
