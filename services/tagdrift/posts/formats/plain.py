"""A table saved as JSON, one object a row, as pandas and databases write it."""

import numpy as np

from tagdrift.posts.draft import Draft, listed
from tagdrift.posts.formats.shapes import Scalar, Shape


class Row(Shape):
    id: Scalar | None = None
    created_at: Scalar | None = None
    timestamp: Scalar | None = None
    date: Scalar | None = None
    author_id: Scalar | None = None
    user_id: Scalar | None = None
    author: Scalar | None = None
    user: Scalar | None = None
    username: str | None = None
    text: str | None = None
    content: str | None = None
    hashtags: tuple[str, ...] | None = None
    is_retweet: bool | None = None
    latitude: float | None = None
    longitude: float | None = None
    lat: float | None = None
    lon: float | None = None
    lng: float | None = None
    location: str | None = None
    user_location: str | None = None


def draft(rows: list[Row]) -> Draft:
    lists = [r.hashtags for r in rows]
    lon = [r.longitude or r.lon or r.lng or 0 for r in rows]
    lat = [r.latitude or r.lat or 0 for r in rows]
    point = np.column_stack([lon, lat]).astype(float)
    point[~point.all(axis=1)] = np.nan  # half a point is none
    return Draft(
        id=["" if r.id is None else r.id for r in rows],
        time=[r.created_at or r.timestamp or r.date or "" for r in rows],
        author=[r.author_id or r.user_id or r.author or r.user or r.username or "" for r in rows],
        text=[r.text or r.content or "" for r in rows],
        retweet=[bool(r.is_retweet) for r in rows],
        hashtags=listed(lists, [tag for tags in lists if tags for tag in tags]),
        point=point,
        places=None,
        profile=[r.user_location or r.location or "" for r in rows],
    )
