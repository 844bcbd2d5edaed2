"""The documents that the front end shows. The live API and the report both come from here."""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from msgspec import Struct

from tagdrift.geo import tree
from tagdrift.movement import Flow
from tagdrift.pipeline import SHARDS, Alert, Archive
from tagdrift.pipeline.alert import Count, Episode
from tagdrift.pipeline.layout import TAIL_SIZE
from tagdrift.settings.rules import Rules
from tagdrift.web.history import HashtagDay, by_fips, closed_day

Document = dict[str, Any]

_RANKED_DAYS = 366
_LISTED_IN_FULL = 50_000  # past this many frames, newest first, the long tail is left unread


class AlertCard(Struct):
    """An alert as it is listed. It holds no post, so it may be kept."""

    id: str
    kind: str
    hashtag: str | None
    day: date
    text: str
    count: Count
    shift: float
    p_value: float
    hours: list[int]
    episode: Episode
    flows: list[Flow]

    @classmethod
    def of(cls, alert: Alert) -> "AlertCard":
        return cls(*(getattr(alert, name) for name in cls.__struct_fields__))

    def touches(self, node: int) -> bool:
        """Whether an end of some flow lies in the region, or holds it."""
        ends = {tree().index.get(end.id) for flow in self.flows for end in (flow.from_, flow.to)}
        return any(
            node in _lineage(end) or end in _lineage(node) for end in ends if end is not None
        )


class HashtagCard(Struct):
    hashtag: str
    count: int  # summed over the days listed
    alerts: int


class ReadModel:
    """`rules` stands in until a day has closed; `about` is added to the overview."""

    def __init__(self, archive: Archive, rules: Rules, about: Document) -> None:
        self.archive = archive
        self._first_rules, self._about = rules, about
        self._cards: dict[date, list[AlertCard]] = {}
        self._volumes: Counter[str] = Counter()
        self._volume_days: list[date] = []

    def overview(self) -> Document:
        open_days = self.archive.store.open_days()
        days = [*self.archive.days(), *open_days]
        return self._about | {
            "first_day": min(days, default=None),
            "last_day": max(days, default=None),
            "open_days": open_days,
            "settings": self.archive.rules() or self._first_rules,
        }

    def alerts_of(self, day: date) -> list[Alert]:
        """Largest shift first, after any stream shift. Read anew: text expires, posts go."""
        return sorted(self.archive.alerts(day), key=lambda a: (a.hashtag is not None, -a.shift))

    def cards(self) -> list[AlertCard]:
        """Every alert, newest first."""
        return [card for day in reversed(self.archive.days()) for card in self._cards_of(day)]

    def alert(self, alert_id: str) -> Alert | None:
        days = (card.day for card in self.cards() if card.id == alert_id)
        return next((a for day in days for a in self.archive.alerts(day) if a.id == alert_id), None)

    def frames(self, alert: Alert) -> Document:
        """The two frames, on the hours that were compared."""
        before, after = self.archive.pair(alert.hashtag, alert.day)
        return {"before": by_fips(before), "after": by_fips(after)}

    def volumes(self) -> tuple[date | None, Counter[str]]:
        """Each hashtag's count summed over the latest closed days, and the first of those."""
        days = self.archive.days()[-_RANKED_DAYS:]
        if days != self._volume_days:
            self._volumes, self._volume_days = self._summed(days), days
        return min(days, default=None), self._volumes

    def history(self, hashtag: str) -> list[HashtagDay]:
        """The days on which the hashtag was used, with any open day as it stands."""
        # Open days are read first: one that closes meanwhile is then found among the closed.
        rows = {}
        for day in self.archive.store.open_days():
            if (frame := self.archive.open_frame(hashtag, day)).size:
                rows[day] = HashtagDay(day, frame.size, "open", frame=by_fips(frame.counts()))
        for day in self.archive.days():
            if (frame := self.archive.frame(hashtag, day)).size:
                rows[day] = row = closed_day(self.archive, hashtag, day, frame)
                row.frame = by_fips(frame.counts())
                for card in self._cards_of(day) if row.reason == "moved" else ():
                    if card.hashtag == hashtag:
                        row.alert, row.text = card.id, card.text
        return [rows[day] for day in sorted(rows)]

    def _summed(self, days: Sequence[date]) -> Counter[str]:
        volumes: Counter[str] = Counter()
        frames = 0
        for day in reversed(days):
            if (tally := self.archive.tally(day)) is None:  # pruned meanwhile
                continue
            frames += tally.hashtags
            least = 1 if frames <= _LISTED_IN_FULL else TAIL_SIZE
            for shard in (shard for shard in range(SHARDS) if tally.largest[shard] >= least):
                volumes.update(self.archive.sizes(day, shard, least))
        return volumes

    def _cards_of(self, day: date) -> list[AlertCard]:
        if day in self._cards:
            return self._cards[day]
        is_final = all(self.archive.is_scored(day, shard) for shard in range(SHARDS))
        cards = [AlertCard.of(alert) for alert in self.alerts_of(day)]
        if is_final:
            self._cards[day] = cards
        return cards


def ranked_hashtags(
    volumes: Counter[str], cards: Iterable[AlertCard], limit: int, prefix: str = ""
) -> tuple[int, list[HashtagCard]]:
    """How many hashtags match, and the first of them: those that alerted, then the most used."""
    alerts = Counter(card.hashtag for card in cards if card.hashtag)
    names = [name for name in volumes.keys() | alerts.keys() if name.startswith(prefix)]
    first = heapq.nsmallest(limit, names, key=lambda n: (n not in alerts, -volumes[n], n))
    return len(names), [HashtagCard(name, volumes[name], alerts[name]) for name in first]


def readable(file_name: str) -> str:
    """A file's name may hold bytes that are not text, which JSON cannot carry."""
    return file_name.encode(errors="replace").decode()


def _lineage(node: int) -> list[int]:
    return [node, *_lineage(int(tree().parent[node]))] if node >= 0 else []
