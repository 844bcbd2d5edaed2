"""Settings for reading archive files."""

from typing import Annotated, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec import Meta, Struct


class Reading(Struct, kw_only=True):
    """How archive files are read."""

    column: Annotated[
        dict[str, str],
        Meta(description="The column that plays a role: ROLE=NAME, or ROLE=POSITION from 1."),
    ] = {}
    date_order: Annotated[
        Literal["auto", "day-first", "month-first"],
        Meta(description="How to read dates such as 1/2/2015; auto refuses a file left in doubt."),
    ] = "auto"
    input_timezone: Annotated[
        str,
        Meta(
            description="IANA zone of times that state none, if not --timezone. "
            "An epoch column or the post's id overrules it."
        ),
    ] = ""

    def __post_init__(self) -> None:
        try:
            ZoneInfo(self.input_timezone or "UTC")
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(
                f"input_timezone: {self.input_timezone!r} is not an IANA zone such as Asia/Tokyo"
            ) from None
