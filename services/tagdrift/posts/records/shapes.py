"""Pieces that several formats share."""

from msgspec import Struct

from tagdrift.posts.records.collector import UNLISTED, Collector, Pair, Scalar


class Shape(Struct, gc=False):
    """Part of a record. Fields not declared are skipped unread, which is most of the speed."""


class Point(Shape):
    coordinates: Pair | None = None


class Polygon(Shape):
    coordinates: tuple[tuple[Pair, ...], ...] | None = None


class Hashtag(Shape):
    text: str = ""


class Entities(Shape):
    hashtags: tuple[Hashtag, ...] | None = None


class EditHistory(Shape):
    initial_tweet_id: Scalar | None = None


def ring(polygon: Polygon | None) -> tuple[Pair, ...] | None:
    return polygon.coordinates[0] if polygon and polygon.coordinates else None


def add_hashtags(entities: Entities | None, into: Collector) -> int:
    """Returns the count for the post's row."""
    if entities is None or entities.hashtags is None:
        return UNLISTED
    for hashtag in entities.hashtags:
        into.hashtags.append(hashtag.text)
    return len(entities.hashtags)
