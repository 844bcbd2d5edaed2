"""Settings for reading archive files."""

from typing import Annotated, Literal

from msgspec import Meta, Struct


class Reading(Struct, kw_only=True):
    """How archive files are read."""

    column: Annotated[
        dict[str, str], Meta(description="The CSV column that plays a role: ROLE=NAME.")
    ] = {}
    date_order: Annotated[
        Literal["auto", "day-first", "month-first"],
        Meta(description="How to read dates such as 1/2/2015; auto refuses a file left in doubt."),
    ] = "auto"
