"""`report.html`: the front end, with the API's answers for one replay written into it.

The limits below bound its size, and the time to write it, however large the replay.
The page says what they left out.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import groupby
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from tagdrift.pipeline.archive import Archive
from tagdrift.pipeline.topic import Topic
from tagdrift.settings.rules import Rules
from tagdrift.web import page
from tagdrift.web.cards import AlertCard
from tagdrift.web.history import TopicDay, was_counted
from tagdrift.web.places import geography_document
from tagdrift.web.ranking import TopicCard, TopicFilter
from tagdrift.web.read_model import Document, ReadModel, about_replay, topic_document

MOST_ALERTS = 2_000
MOST_ALERT_BYTES = 24_000_000  # of alerts with their frames
MOST_QUIET_TOPICS = 200  # those that never alerted
MOST_ALERTED_DAYS = 20_000  # shared evenly between the topics that alerted
MOST_QUIET_DAYS = 10_000  # and between the rest
MAP_BYTES = 1_500_000  # of the topics' daily maps, with
MAP_BYTES_PER_ALERT = 6_000  # a little more for each alert
HOUR_BYTES = 500_000  # of hourly maps


def write_report(
    archive: Archive, path: Path, *, title: str, totals: Mapping[str, Any], simulated: bool = False
) -> None:
    """Write one self-contained page. `totals` is what `totals.json` holds."""
    about = about_replay(title, totals, simulated)
    model = ReadModel(archive, Rules(), about)
    all_cards = model.cards()
    cards, documents = _newest_alerts(model, all_cards)
    shown, alerted = {card.topic for card in cards}, {card.topic for card in all_cards}
    listed = model.topics(TopicFilter(), len(alerted) + MOST_QUIET_TOPICS)
    listed["topics"] = [own for own in listed["topics"] if own.topic in shown or not own.alerts]
    left_out = {
        "alerts": len(all_cards) - len(cards),
        "topics": listed["total"] - len(listed["topics"]),
    }
    documents |= _histories(model, listed["topics"], cards) | _hours(model, cards)
    documents |= {
        "overview": model.overview() | {"left_out": left_out},
        "geography": geography_document(archive.geography),
        "alerts": {"alerts": cards},
        "topics": listed,
    }
    path.write_bytes(page.render(f"{about['title']} · tagdrift", documents))


def _newest_alerts(model: ReadModel, cards: list[AlertCard]) -> tuple[list[AlertCard], Document]:
    kept: list[AlertCard] = []
    documents: Document = {}
    size = 0
    for day, own in groupby(cards[:MOST_ALERTS], lambda card: card.day):
        alerts = {alert.id: alert for alert in model.archive.alerts(day)}
        pairs = model.archive.pairs(day)
        for card in own:
            if size > MOST_ALERT_BYTES:
                return kept, documents
            kept.append(card)
            views = {
                f"/{name}": view for name, view in model.pair_documents(pairs[card.id]).items()
            }
            for suffix, document in {"": alerts[card.id], **views}.items():
                documents[f"alerts/{card.id}{suffix}"] = encoded = _encoded(document)
                size += len(encoded)
    return kept, documents


def _hours(model: ReadModel, cards: list[AlertCard]) -> Document:
    """The days of the newest hourly alerts, hour by hour."""
    hourly = (card for card in cards if card.span == "hours")
    documents, room = {}, HOUR_BYTES
    for topic, day in dict.fromkeys(
        (c.topic, day) for c in hourly for day in (c.day, c.previous_day)
    ):
        documents[f"hours/{day}/{_address(topic)}"] = encoded = _encoded(model.hours(topic, day))
        if (room := room - len(encoded)) < 0:
            break
    return documents


def _histories(model: ReadModel, listed: list[TopicCard], cards: list[AlertCard]) -> Document:
    """Each topic's days. Those earlier in `listed` have first call on the room for maps."""
    days, topics = model.archive.days(), [own.topic for own in listed]
    used = _days_used(model.archive, days, topics)
    windows = _windows(used, {card.topic: card.day for card in reversed(cards)})
    wanted = defaultdict(list)
    for topic, window in windows.items():
        for day in window:
            wanted[day].append(topic)

    rows: dict[Topic, list[TopicDay]] = {topic: [] for topic in topics}
    keys = {topic: topic.key for topic in topics}
    maps = _Maps(topics, MAP_BYTES + MAP_BYTES_PER_ALERT * len(cards))
    for day in sorted(wanted):  # day by day, as the archive caches
        frames, verdicts = model.archive.frames(day), model.verdicts(day)
        for topic in wanted[day]:
            frame = frames[keys[topic]]
            row = model.mapped(verdicts.row(topic, frame.size), frame, in_full=topic in maps.rows)
            rows[topic].append(row)
            if row.frame:
                maps.add(topic, row)

    documents = {}
    for topic, own in zip(topics, listed, strict=True):
        document = topic_document(topic, rows[topic], own.count, days[0])
        if (window := windows[topic]) != used[topic]:
            document["only"] = window[0], window[-1]
        documents[f"topics/{_address(topic)}"] = document
    return documents


def _days_used(
    archive: Archive, days: Sequence[date], topics: list[Topic]
) -> dict[Topic, list[date]]:
    by_key = {topic.key: topic for topic in topics}
    keys = np.array(list(by_key), np.uint64)
    used: dict[Topic, list[date]] = {topic: [] for topic in topics}
    for day in days:
        for key in np.intersect1d(keys, archive.frames(day).keys, assume_unique=True).tolist():
            if was_counted(archive, by_key[key], day):
                used[by_key[key]].append(day)
    return used


def _windows(
    used: Mapping[Topic, list[date]], last_alert: Mapping[Topic, date]
) -> dict[Topic, list[date]]:
    """The days to show of each topic: all if there is room, else those up to its last alert."""
    windows = {}
    for topic, days in used.items():
        if topic in last_alert:
            length = max(MOST_ALERTED_DAYS // len(last_alert), 2)
        else:
            length = max(MOST_QUIET_DAYS // (len(used) - len(last_alert)), 2)
        end = bisect_right(days, last_alert.get(topic, date.max)) + length // 4
        end = max(min(end, len(days)), length)
        windows[topic] = days[end - length : end]
    return windows


class _Maps:
    """Keeps the maps within a budget, by dropping all those of the topic that ranks last."""

    _LEAF_BYTES = len('"48201":1,')

    def __init__(self, topics: list[Topic], budget_bytes: int) -> None:
        self.rows: dict[Topic, list[TopicDay]] = {topic: [] for topic in topics}
        self._room = budget_bytes // self._LEAF_BYTES

    def add(self, topic: Topic, row: TopicDay) -> None:
        self.rows[topic].append(row)
        self._room -= len(row.frame or ())
        while self._room < 0:
            for dropped in self.rows.popitem()[1]:
                self._room += len(dropped.frame or ())
                dropped.frame = None


def _address(topic: Topic) -> str:
    return topic.kind if topic.kind == "stream" else f"{topic.kind}/{topic.name}"


def _encoded(document: object) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(document))
