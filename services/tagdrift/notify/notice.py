"""What a notifier reads of an alert. The topic may hold alerts of schema 1 and of schema 2."""

import re
from datetime import date

import msgspec
from msgspec import Struct, field

from tagdrift.geo import ELSEWHERE
from tagdrift.pipeline.alert import Count, Episode, Windows
from tagdrift.pipeline.topic import STREAM, Topic


class Place(Struct):
    id: str
    name: str


class _Flow(Struct):
    from_: Place = field(name="from")
    to: Place


class _Settings(Struct):
    count: str = "authors"


class Notice(Struct, kw_only=True):
    id: str
    text: str
    day: date
    previous_day: date
    count: Count
    flows: list[_Flow]
    episode: Episode
    settings: _Settings
    hashtag: str | None
    # Schema 1 has none of these.
    story: str = ""
    topic: Topic = STREAM
    related: list[Topic] = []
    span: str = "day"
    window: Windows | None = None

    def __post_init__(self) -> None:
        if not self.story:
            self.topic = Topic("hashtag", self.hashtag) if self.hashtag else STREAM
            self.story = f"{self.topic} {self.episode.since}"

    def reached(self) -> list[Place]:
        """The named regions that gained, largest flow first."""
        return _named([flow.to for flow in self.flows])

    def touched(self) -> list[Place]:
        return _named([end for flow in self.flows for end in (flow.from_, flow.to)])


def read_notice(alert: bytes) -> Notice:
    """Raises `ValueError` if it is no alert."""
    try:
        notice = msgspec.json.decode(alert, type=Notice)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from None
    if not re.fullmatch(r"[!-~]{1,100}", notice.id):  # it goes into a header and a link
        raise ValueError("its id is not an alert's")
    return notice


def _named(places: list[Place]) -> list[Place]:
    return list({place.id: place for place in places if place.id != ELSEWHERE.id}.values())
