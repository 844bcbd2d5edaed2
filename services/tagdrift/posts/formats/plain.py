"""A table saved as JSON, one object a row, as pandas and databases write it."""

from tagdrift.posts.formats.shapes import Shape
from tagdrift.posts.gathering import Gathering, Row, Scalar


class Post(Shape):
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


def read(post: Post, into: Gathering) -> Row:
    lon, lat = post.longitude or post.lon or post.lng, post.latitude or post.lat
    if lon and lat:
        into.point(lon, lat)
    return (
        "" if post.id is None else post.id,
        post.created_at or post.timestamp or post.date or "",
        post.author_id or post.user_id or post.author or post.user or post.username or "",
        post.text or post.content or "",
        bool(post.is_retweet),
        into.names(post.hashtags),
        post.user_location or post.location or "",
    )
