"""Alerts and stories as they are listed. A card holds no post, so it may be kept."""

from collections.abc import Iterable
from datetime import date

from msgspec import Struct

from tagdrift.geo.regions import Tree
from tagdrift.movement import Flow
from tagdrift.pipeline.alert import Count, Episode, Windows
from tagdrift.pipeline.records import StoredAlert
from tagdrift.pipeline.topic import Topic
from tagdrift.web.places import Places


class AlertCard(Struct):
    id: str
    story: str
    kind: str
    topic: Topic
    hashtag: str | None
    related: list[Topic]
    span: str
    window: Windows
    day: date
    previous_day: date
    text: str
    count: Count
    shift: float
    p_value: float
    hours: list[int]
    episode: Episode
    flows: list[Flow]
    regions: dict[str, list[int]]  # counts before and after, where flows end or much changed

    @classmethod
    def of(cls, stored: StoredAlert, places: Places) -> "AlertCard":
        alert = stored.alert
        before, after = (frame.dense(places.tree.leaf_count) for frame in stored.frames)
        shared = {name: getattr(alert, name) for name in cls.__struct_fields__ if name != "regions"}
        return cls(**shared, regions=places.changed(before, after, _ends(alert.flows)))

    def touches(self, tree: Tree, region: str) -> bool:
        """Whether the region changed much, or an end of some flow lies in it or holds it."""
        node = tree.index[region]
        ends = [tree.index[end] for end in _ends(self.flows) if end in tree.index]
        return region in self.regions or any(
            node in _lineage(tree, end) or end in _lineage(tree, node) for end in ends
        )


class Story(Struct):
    id: str
    alerts: list[AlertCard]  # in time order


def newest_first(cards: Iterable[AlertCard]) -> list[AlertCard]:
    """Of those known at one time, the whole stream's, and then the largest shift."""
    return sorted(
        cards, key=lambda c: (c.window.after.end, c.topic.kind == "stream", c.shift), reverse=True
    )


def stories_of(cards: Iterable[AlertCard]) -> list[Story]:
    """In the order in which `cards` first has each."""
    told: dict[str, list[AlertCard]] = {}
    for card in cards:
        told.setdefault(card.story, []).append(card)
    return [Story(id_, sorted(own, key=lambda c: c.window.after.end)) for id_, own in told.items()]


def _ends(flows: list[Flow]) -> set[str]:
    return {end.id for flow in flows for end in (flow.from_, flow.to)}


def _lineage(tree: Tree, node: int) -> list[int]:
    return [node, *_lineage(tree, int(tree.parent[node]))] if node >= 0 else []
