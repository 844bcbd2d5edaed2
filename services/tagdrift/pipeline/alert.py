"""The alert, as subscribers receive it. `schemas/alert.json` is generated from these structs."""

from datetime import date
from typing import Annotated, Literal

from msgspec import Meta, Struct, structs

from tagdrift.movement import Flow, Scores, Summary
from tagdrift.settings.rules import Rules


class Count(Struct):
    """The size of the two frames, over the hours compared."""

    before: int
    after: int


class Unusualness(Struct):
    """Where this day's EMD_log stands among the hashtag's own in the 28 days before."""

    history_days: Annotated[int, Meta(description="Earlier days on which it was scored.")]
    percentile: Annotated[
        float | None,
        Meta(description="Percent of those days that scored lower; null with too little history."),
    ]
    text: str


class Episode(Struct):
    """A run of alerts for one hashtag on consecutive days."""

    status: Literal["opens", "continues"]
    since: date


class AlertPost(Struct, omit_defaults=True):
    """A post from a region that gained."""

    id: str
    url: Annotated[str | None, Meta(description="Null where the id is not one of X's.")]
    terms: Annotated[list[str], Meta(description="Top terms of the cluster it stands for.")]
    text: Annotated[str | None, Meta(description="Absent on the topic unless enabled.")] = None


class Alert(Struct, kw_only=True):
    """A hashtag, or the whole stream, moved between two days."""

    schema_version: Literal[1]
    id: Annotated[str, Meta(description="The same on every run; deduplicate by it.")]
    kind: Literal["movement", "stream_shift"]
    hashtag: Annotated[str | None, Meta(description="Folded, no '#'. Null for a stream shift.")]
    day: date
    previous_day: date
    hours: Annotated[list[int], Meta(description="Local hours that both days cover.")]
    count: Count
    p_value: float
    shift: Annotated[float, Meta(description="Largest significant change in a region's share.")]
    scores: Scores
    flows: Annotated[list[Flow], Meta(description="Largest first.")]
    summary: Summary
    text: Annotated[str, Meta(description="The movement in one sentence.")]
    unusual: Unusualness
    episode: Episode
    posts: list[AlertPost]
    settings: Rules

    def without_text(self) -> "Alert":
        """The form that may be passed to third parties: post ids and links only."""
        return structs.replace(self, posts=[structs.replace(p, text=None) for p in self.posts])
