"""Settings of the live services."""

from typing import Annotated

from msgspec import Meta, Struct


class Closing(Struct, kw_only=True):
    """When live hours and days close."""

    grace_s: Annotated[
        float,
        Meta(ge=0, le=86_400, description="Seconds past the end of an hour to wait for its posts."),
    ] = 300
    idle_s: Annotated[
        float, Meta(gt=0, description="Seconds with no record before a partition holds no hour.")
    ] = 30
    silence_s: Annotated[
        float, Meta(gt=0, description="Seconds with no record at all before the clock closes days.")
    ] = 1800


class Publishing(Struct, kw_only=True):
    """What scorers publish and keep."""

    publish_text: Annotated[
        bool, Meta(description="Put post text on the alert topic, beside ids and links.")
    ] = False
    keep_days: Annotated[
        int, Meta(ge=31, le=36_500, description="Days of frames, scores and alerts kept in Redis.")
    ] = 35


class Membership(Struct, kw_only=True):
    """How workers share partitions."""

    session_timeout_s: Annotated[
        float, Meta(ge=1, le=300, description="Seconds until a dead worker's share is handed on.")
    ] = 20
