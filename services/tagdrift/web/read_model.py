"""The documents that the front end shows. The API and the report both come from here."""

import math
from collections.abc import Mapping
from datetime import date
from typing import Any
from zoneinfo import ZoneInfo

from cachetools.func import ttl_cache

from tagdrift.movement import Pair
from tagdrift.pipeline.alert import Alert
from tagdrift.pipeline.archive import Archive
from tagdrift.pipeline.frames import Frame
from tagdrift.pipeline.topic import Topic
from tagdrift.settings.rules import Rules
from tagdrift.web.cards import AlertCard, newest_first
from tagdrift.web.history import TopicDay, Verdicts, was_counted
from tagdrift.web.places import Places
from tagdrift.web.ranking import TopicFilter, Totals

Document = dict[str, Any]

_OPEN_FRAME_S = 2


class ReadModel:
    """`rules` stands in until a day has closed; `about` is added to the overview.

    Topics are ranked over all closed days, or over the newest that hold `ranked_posts`.
    """

    def __init__(
        self, archive: Archive, rules: Rules, about: Document, ranked_posts: float = math.inf
    ) -> None:
        self.archive, self.places = archive, Places(archive.geography.tree)
        self._first_rules, self._about, self._ranked_posts = rules, about, ranked_posts
        self._cards: dict[date, list[AlertCard]] = {}
        # It takes a fold of the day so far, and a topic's page asks for it twice at once.
        self._open_frame = ttl_cache(16, _OPEN_FRAME_S)(archive.open_frame)
        self._totals: tuple[list[date], Totals] | None = None

    def rules(self) -> Rules:
        return self.archive.rules() or self._first_rules

    def overview(self) -> Document:
        open_days, rules = self.archive.store.open_days(), self.rules()
        days = [*self.archive.days(), *open_days]
        begins = self.archive.calendar(rules).instant(max(days, default=date.today()))
        return self._about | {
            "first_day": min(days, default=None),
            "last_day": max(days, default=None),
            "open_days": open_days,
            "day_begins": f"{begins.astimezone(ZoneInfo(rules.timezone)):%H:%M} ({rules.timezone})",
            "geography": self.archive.geography.fingerprint,
            "settings": rules,
        }

    def cards(self) -> list[AlertCard]:
        """Every alert, newest first."""
        # Open days are read first: one that closes meanwhile is then found among the closed.
        by_day = {day: self._read_cards(day) for day in self.archive.store.open_days()}
        by_day |= {day: self.closed_cards(day) for day in self.archive.days()}
        return [card for day in sorted(by_day, reverse=True) for card in by_day[day]]

    def closed_cards(self, day: date) -> list[AlertCard]:
        if day not in self._cards:
            self._cards[day] = self._read_cards(day)
        return self._cards[day]

    def alert(self, alert_id: str) -> Alert | None:
        """Read anew each time: text expires, and posts are deleted."""
        days = (card.day for card in self.cards() if card.id == alert_id)
        return next((a for day in days for a in self.archive.alerts(day) if a.id == alert_id), None)

    def pair_documents(self, pair: Pair) -> Mapping[str, Document]:
        """An alert's two frames, and their top places."""
        views = {"frames": self.places.frame, "places": self.places.top}
        return {name: {"before": of(pair[0]), "after": of(pair[1])} for name, of in views.items()}

    def topics(self, wanted: TopicFilter, limit: int) -> Document:
        days = self._ranked_days()
        if self._totals is None or self._totals[0] != days:
            self._totals = days, Totals.of(self.archive, days)
        total, cards = self._totals[1].ranked((card.topic for card in self.cards()), wanted, limit)
        return {"total": total, "since": min(days, default=None), "topics": cards}

    def history(self, topic: Topic) -> Document:
        """The days on which the topic was used, with any open day as it stands."""
        rows = {}
        for day in self.archive.store.open_days():
            if (frame := self._open_frame(topic, day)).size:
                rows[day] = self.mapped(TopicDay(day, frame.size, "open"), frame)
        for day in self.archive.days():
            frame = self.archive.frame(topic, day)
            if frame.size and was_counted(self.archive, topic, day):
                rows[day] = self.mapped(self.verdicts(day).row(topic, frame.size), frame)
        ranked = self._ranked_days()
        total = sum(rows[day].count for day in ranked if day in rows)
        days = [rows[day] for day in sorted(rows)]
        return topic_document(topic, days, total, min(ranked, default=None))

    def verdicts(self, day: date) -> Verdicts:
        return Verdicts(self.archive, day, self.closed_cards(day))

    def mapped(self, row: TopicDay, frame: Frame, *, in_full: bool = True) -> TopicDay:
        """The row with its top places and, `in_full`, its whole frame."""
        counts = frame.counts()
        row.places = self.places.top(counts)
        row.frame = self.places.frame(counts) if in_full else None
        return row

    def hours(self, topic: Topic, day: date) -> Document:
        """Those who were active in each hour, placed as for the day. An open day stops at now."""
        is_open = day in self.archive.store.open_days()
        frame = self._open_frame(topic, day) if is_open else self.archive.frame(topic, day)
        count = int(frame.hours.max(initial=0)).bit_length() if is_open or not frame.size else 24
        hours = [frame.counts(1 << hour) for hour in range(count)]
        calendar = self.archive.calendar(self.rules())
        return {
            "starts": [calendar.instant(day, hour) for hour in range(count)],
            "hours": [self.places.frame(counts) for counts in hours],
            "places": [self.places.top(counts) for counts in hours],
        }

    def _ranked_days(self) -> list[date]:
        days, posts = self.archive.days(), 0
        for at in reversed(range(len(days))):
            posts += tally.located if (tally := self.archive.tally(days[at])) else 0
            if posts > self._ranked_posts:
                return days[at:]
        return days

    def _read_cards(self, day: date) -> list[AlertCard]:
        stored = self.archive.stored_alerts(day)
        return newest_first(AlertCard.of(alert, self.places) for _, alert in stored)


def topic_document(topic: Topic, days: list[TopicDay], total: int, since: date | None) -> Document:
    """`total` and `since` are as in the list of topics."""
    return {"topic": topic, "hashtag": topic.hashtag, "total": total, "since": since, "days": days}


def about_replay(title: str, totals: Mapping[str, Any], simulated: bool) -> Document:
    # A file's name may hold bytes that are not text, which JSON cannot carry.
    readable = title.encode(errors="replace").decode()
    return {"title": readable, "simulated": simulated, "totals": {**totals, "title": readable}}
