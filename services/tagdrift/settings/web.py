"""Where the dashboard listens."""

from typing import Annotated

from msgspec import Meta, Struct

HostName = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_.-]+$")]


class Web(Struct, kw_only=True):
    """The dashboard."""

    host: Annotated[
        str,
        Meta(min_length=1, description="Address of the dashboard. It has no login of its own."),
    ] = "127.0.0.1"
    port: Annotated[
        int, Meta(ge=0, le=65535, description="Port of the dashboard; 0 takes a free one.")
    ] = 8080
    allowed_hosts: Annotated[
        list[HostName],
        Meta(
            description="Names, without a port, that the dashboard answers to besides localhost "
            "and IP addresses."
        ),
    ] = []
