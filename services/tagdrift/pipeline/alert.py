"""The alert, as subscribers receive it. `schemas/alert.json` is generated from these structs."""

from datetime import date, datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct, structs

from tagdrift.movement import Flow, Scores, Summary
from tagdrift.pipeline.topic import Topic
from tagdrift.settings.rules import Rules, Span


class Count(Struct):
    """The size of the two frames, over the hours compared."""

    before: int
    after: int


class Window(Struct):
    """A stretch of time, from `start` up to `end`."""

    start: datetime
    end: datetime


class Windows(Struct):
    """The two stretches that were compared. The alert was knowable at `after.end`."""

    before: Window
    after: Window


class Unusualness(Struct):
    """Where this day's EMD_log stands among the topic's own in the 28 days before."""

    history_days: Annotated[int, Meta(description="Earlier days on which it was scored.")]
    percentile: Annotated[
        float | None,
        Meta(description="Percent of those days that scored lower; null with too little history."),
    ]
    text: str


class Episode(Struct):
    """A run of one topic's alerts, hourly or not. It ends when the usual map comes back."""

    status: Literal["opens", "continues", "ends"]
    since: date


class AlertPost(Struct, omit_defaults=True):
    """A post from a region that gained."""

    id: str
    url: Annotated[str | None, Meta(description="Null where the id is not one of X's.")]
    terms: Annotated[list[str], Meta(description="Top terms of the cluster it stands for.")]
    text: Annotated[str | None, Meta(description="Absent on the topic unless enabled.")] = None


class Alert(Struct, kw_only=True):
    """A topic moved, or broke out, between two windows of time."""

    schema_version: Literal[2]
    id: Annotated[str, Meta(description="The same on every run; deduplicate by it.")]
    story: Annotated[str, Meta(description="Shared by all alerts about one happening.")]
    kind: Literal["movement", "onset", "stream_shift"]
    topic: Topic
    hashtag: Annotated[str | None, Meta(description="A hashtag's or group's name; else null.")]
    related: Annotated[list[Topic], Meta(description="Words that moved with it, in its posts.")]
    span: Span
    window: Windows
    day: Annotated[date, Meta(description="The day of `window.after`.")]
    previous_day: Annotated[date, Meta(description="The day on which `window.before` starts.")]
    hours: Annotated[list[int], Meta(description="Local hours of `window.after` that count.")]
    count: Count
    p_value: float
    shift: Annotated[float, Meta(description="Largest significant change in a region's share.")]
    scores: Scores
    flows: Annotated[list[Flow], Meta(description="Largest first.")]
    net_of_stream: Annotated[
        bool, Meta(description="The test and the flows leave out that day's stream shift.")
    ] = False
    one_retweet: Annotated[
        bool, Meta(description="Where it gained, most posts are retweets of one post.")
    ] = False
    summary: Summary
    text: Annotated[str, Meta(description="The movement in one sentence.")]
    unusual: Unusualness
    episode: Episode
    posts: list[AlertPost]
    settings: Rules

    def without_text(self) -> "Alert":
        """The form that may be passed to third parties: post ids and links only."""
        return structs.replace(self, posts=[structs.replace(p, text=None) for p in self.posts])
