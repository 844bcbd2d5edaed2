"""Settings for reading archive files."""

from typing import Annotated

from msgspec import Meta, Struct


class Reading(Struct, kw_only=True):
    """How archive files are read."""

    column: Annotated[
        dict[str, str], Meta(description="The CSV column that plays a role: ROLE=NAME.")
    ] = {}
