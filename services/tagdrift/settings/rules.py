"""The settings that decide what is counted and what alerts. Live and replay share them."""

import unicodedata
from collections.abc import Iterable
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec import Meta, Struct


def _fold(name: str) -> str:
    return unicodedata.normalize("NFKC", name.strip()).casefold()


class Rules(Struct, kw_only=True, forbid_unknown_fields=True):
    """What is counted and what alerts."""

    timezone: Annotated[str, Meta(description="IANA zone whose midnight ends a day.")] = "UTC"
    count: Annotated[
        Literal["authors", "posts"], Meta(description="Count each author once a day, or each post.")
    ] = "authors"
    retweets: Annotated[bool, Meta(description="Count retweets, at the retweeter.")] = True
    strict_profiles: Annotated[
        bool, Meta(description='Place only profiles of the form "City, State", as the paper does.')
    ] = False
    groups: Annotated[
        dict[str, list[str]],
        Meta(description="Hashtags and keywords tracked as one: NAME=#tag,#tag,keyword."),
    ] = {}
    watch: Annotated[list[str], Meta(description="Score only these hashtags, and groups.")] = []
    ignore: Annotated[list[str], Meta(description="Never score these hashtags.")] = []
    min_count: Annotated[
        int, Meta(ge=2, description="Size that both days' frames need to be compared.")
    ] = 30
    alpha: Annotated[float, Meta(gt=0, lt=1, description="Significance level of the test.")] = 0.001
    min_shift: Annotated[
        float, Meta(ge=0, le=1, description="Least change in a region's share that alerts.")
    ] = 0.10
    summary_size: Annotated[
        int, Meta(ge=1, le=64, description="Regions in a summary, besides the country.")
    ] = 8
    unnormalised_emd: Annotated[
        bool, Meta(description="Run EMD on counts, as the paper does, instead of on shares.")
    ] = False

    def __post_init__(self) -> None:
        try:
            ZoneInfo(self.timezone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(
                f"timezone: {self.timezone!r} is not an IANA zone such as America/Chicago"
            ) from None
        self.watch = _hashtags("watch", self.watch)
        self.ignore = _hashtags("ignore", self.ignore)
        groups = {}
        for name, members in self.groups.items():
            folded = sorted({_fold(member) for member in members})
            if not folded or not all(member.lstrip("#") for member in folded):
                raise ValueError(f"groups: {name!r} is empty or has an empty member")
            _hashtags("groups", [member for member in folded if member.startswith("#")])
            groups[_hashtags("groups", [name])[0]] = folded
        self.groups = dict(sorted(groups.items()))
        if both := set(self.ignore) & {*self.watch, *self.groups}:
            raise ValueError(f"ignore: {min(both)!r} is also watched")

    def wanted(self, hashtags: Iterable[str]) -> set[str]:
        """Those that the watchlist and the ignore list let be scored."""
        watched = (
            {*self.watch, *self.groups}.intersection(hashtags) if self.watch else set(hashtags)
        )
        return watched.difference(self.ignore)

    def frame_shape(self) -> dict[str, Any]:
        """The settings that stored frames depend on, and that cannot change once there are any."""
        names = ("timezone", "count", "retweets", "strict_profiles", "groups")
        return {name: getattr(self, name) for name in names}


def _hashtags(setting: str, names: list[str]) -> list[str]:
    folded = sorted({_fold(name).removeprefix("#") for name in names})
    for name in folded:
        if len(name.split()) != 1 or "#" in name or "," in name:
            raise ValueError(f"{setting}: {name!r} is not a hashtag")
    return folded
