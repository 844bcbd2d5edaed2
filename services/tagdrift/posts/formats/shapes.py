"""Pieces that several formats share."""

from msgspec import Struct

from tagdrift.posts.draft import Pair

Scalar = str | int | float  # an id or a time, which exporters write either way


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


def use_first_ids(ids: list[Scalar], first_ids: dict[int, Scalar | None]) -> list[int]:
    """Give each edit the id of its first version, and return the rows that are edits."""
    edits = {row: first for row, first in first_ids.items() if first and first != ids[row]}
    for row, first in edits.items():
        ids[row] = first
    return list(edits)
