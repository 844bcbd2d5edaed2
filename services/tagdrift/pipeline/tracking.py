"""Which topics were being counted. Settings may change while a namespace lives."""

from collections.abc import Iterable

from msgspec import Struct

from tagdrift.pipeline.topic import Topic
from tagdrift.settings.rules import Rules


class Tracking(Struct):
    """What was counted alike throughout some stretch of time, and so can be compared within it."""

    kinds: list[str]
    groups: dict[str, list[str]]
    grouped: list[str]  # hashtags that were in a group for some of it, and so not counted alone
    coarse: bool = True  # authors who name only a state or a country were counted

    @classmethod
    def of(cls, rules: Rules) -> "Tracking":
        # The whole stream is always counted, since other topics are judged against it.
        kinds = {"stream", *(tracked.removesuffix("s") for tracked in rules.topics)}
        members = {member for members in rules.groups.values() for member in members}
        grouped = sorted(member[1:] for member in members if member.startswith("#"))
        return cls(sorted(kinds), rules.groups, grouped)

    @classmethod
    def common(cls, stretches: Iterable["Tracking"]) -> "Tracking":
        first, *others = stretches
        return cls(
            [kind for kind in first.kinds if all(kind in other.kinds for other in others)],
            {
                name: members
                for name, members in first.groups.items()
                if all(other.groups.get(name) == members for other in others)
            },
            sorted({hashtag for stretch in (first, *others) for hashtag in stretch.grouped}),
            all(stretch.coarse for stretch in (first, *others)),
        )

    def covers(self, topic: Topic) -> bool:
        if topic.kind == "group":
            return topic.name in self.groups
        return topic.kind in self.kinds and not (
            topic.kind == "hashtag" and topic.name in self.grouped
        )


def is_wanted(topic: Topic, rules: Rules) -> bool:
    """Whether the settings ask for this topic to be tested."""
    if topic.kind == "group":
        return True
    if topic.kind == "stream":
        return "stream" in rules.topics and not rules.watch
    watched = not rules.watch or topic.name in rules.watch
    return f"{topic.kind}s" in rules.topics and watched and topic.name not in rules.ignore
