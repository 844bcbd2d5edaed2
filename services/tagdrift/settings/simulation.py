"""Settings for `tagdrift simulate`."""

from datetime import date
from typing import Annotated, Literal

from msgspec import Meta, Struct

from tagdrift.settings.rules import GeographyName


class Simulation(Struct, kw_only=True, frozen=True):
    """A simulated stream. The same settings always give the same bytes."""

    geography: GeographyName = "us"
    seed: Annotated[int, Meta(ge=0, description="Seed of the simulation.")] = 1
    days: Annotated[int, Meta(ge=1, le=3660, description="Whole days to simulate.")] = 14
    first_day: Annotated[date, Meta(description="The first of them.")] = date(2025, 3, 3)
    posts_per_day: Annotated[
        int, Meta(ge=1, le=20_000_000, description="Posts on each simulated day.")
    ] = 15_000
    still: Annotated[bool, Meta(description="Plant no movement; the decoys remain.")] = False
    wobble: Annotated[
        float, Meta(ge=0, le=1, description="Daily noise in each area's share of a hashtag.")
    ] = 0.05
    format: Annotated[
        Literal["v1", "v2", "csv", "flat"], Meta(description="Form of the simulated posts.")
    ] = "v1"
    tweet_bytes: Annotated[
        int, Meta(ge=0, le=20_000, description="Mean size of a v1 tweet; the least is about 730.")
    ] = 3000

    def __post_init__(self) -> None:
        # Tweet ids count milliseconds from November 2010, and have room for 69 years.
        if not 2011 <= self.first_day.year <= 2060:
            raise ValueError("first_day: must be in the years 2011 to 2060")
