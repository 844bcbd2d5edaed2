"""The settings that decide what is counted and what alerts. Live and replay share them."""

from typing import Annotated, Any, Literal, get_args
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec import Meta, Struct, field

from tagdrift.spelling import fold

Span = Literal["day", "hours", "drift"]
Tracked = Literal["hashtags", "words", "stream"]
GeographyName = Annotated[
    str, Meta(description="The map: us, world, a country's ISO code, or a GeoJSON file.")
]


class Rules(Struct, kw_only=True, forbid_unknown_fields=True):
    """What is counted and what alerts."""

    geography: GeographyName = "us"
    topics: Annotated[
        list[Tracked], Meta(description="What is tracked, besides groups: hashtags, words, stream.")
    ] = field(default_factory=lambda: list(get_args(Tracked)))
    spans: Annotated[
        list[Span], Meta(min_length=1, description="Which comparisons are made: day, hours, drift.")
    ] = field(default_factory=lambda: list(get_args(Span)))
    timezone: Annotated[
        str, Meta(description="IANA zone of --day-start's hour, and of an alert's hours.")
    ] = "UTC"
    day_start: Annotated[
        float | str,
        Meta(description="Hours after midnight at which a day begins; auto is the map's night."),
    ] = "auto"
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
    watch: Annotated[
        list[str], Meta(description="Score only these hashtags or words, and groups.")
    ] = []
    ignore: Annotated[list[str], Meta(description="Never score these hashtags or words.")] = []
    min_count: Annotated[int, Meta(ge=2, description="Size that a frame needs to be compared.")] = (
        30
    )
    alpha: Annotated[float, Meta(gt=0, lt=1, description="Significance level of the test.")] = 0.001
    min_shift: Annotated[
        float, Meta(ge=0, le=1, description="Least change in a region's share that alerts.")
    ] = 0.10
    summary_size: Annotated[
        int, Meta(ge=1, le=64, description="Regions in a summary, besides the country.")
    ] = 8
    measures: Annotated[
        Literal["all", "alerts"],
        Meta(description="Measure each day's pair of every hashtag and group, or only alerts."),
    ] = "all"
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
        self.day_start = _day_start(self.day_start)
        self.topics = [kind for kind in get_args(Tracked) if kind in self.topics]
        self.spans = [span for span in get_args(Span) if span in self.spans]
        self.watch = _hashtags("watch", self.watch)
        self.ignore = _hashtags("ignore", self.ignore)
        groups = {}
        for name, members in self.groups.items():
            folded = sorted({_member(member) for member in members})
            if not folded or not all(member.lstrip("#") for member in folded):
                raise ValueError(f"groups: {name!r} is empty or has an empty member")
            _hashtags("groups", [member for member in folded if member.startswith("#")])
            groups[_hashtags("groups", [name])[0]] = folded
        self.groups = dict(sorted(groups.items()))
        if both := set(self.ignore) & {*self.watch, *self.groups}:
            raise ValueError(f"ignore: {min(both)!r} is also watched")

    @property
    def finds_onsets(self) -> bool:
        """Hashtags alone, by the day alone, is the paper's method, which compares and no more."""
        return (self.topics, self.spans) != (["hashtags"], ["day"])

    def frame_shape(self) -> dict[str, Any]:
        """The settings that stored frames depend on, and that cannot change once there are any."""
        names = ("timezone", "day_start", "count", "retweets", "strict_profiles")
        return {name: getattr(self, name) for name in names}


def _day_start(given: float | str) -> float | str:
    if str(given).strip().lower() == "auto":
        return "auto"
    try:
        hours = float(given)
    except ValueError:
        hours = -1
    if not 0 <= hours < 24 or hours % 0.25:
        raise ValueError(f"day_start: {given!r} is not auto, or hours such as 0, 4 or 4.5")
    return hours


def _member(member: str) -> str:
    return ("#" if member.lstrip().startswith(("#", "＃")) else "") + fold(member)


def _hashtags(setting: str, names: list[str]) -> list[str]:
    folded = sorted({fold(name) for name in names})
    for name in folded:
        if len(name.split()) != 1 or "#" in name or "," in name:
            raise ValueError(f"{setting}: {name!r} is not a hashtag")
    return folded
