"""`report.html`: the front end, with the API's answers for one replay written into it.

The limits below bound its size, and the time to write it, however large the replay.
The page says what they left out.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import msgspec

from tagdrift.pipeline import Archive
from tagdrift.settings.rules import Rules
from tagdrift.web import page
from tagdrift.web.history import HashtagDay, by_fips, closed_day
from tagdrift.web.read_model import AlertCard, Document, ReadModel, ranked_hashtags, readable

MOST_ALERTS = 2_000
MOST_ALERT_BYTES = 24_000_000  # of alerts with their frames
MOST_QUIET_HASHTAGS = 200  # those that never alerted
MOST_HASHTAG_DAYS = 30_000  # shared evenly between the hashtags
MAP_BYTES = 2_000_000  # of the hashtags' daily maps, with
MAP_BYTES_PER_ALERT = 6_000  # a little more for each alert


def write_report(
    archive: Archive, path: Path, *, title: str, totals: Mapping[str, Any], simulated: bool = False
) -> None:
    """Write one self-contained page. `totals` is what `totals.json` holds."""
    about = {"title": readable(title), "simulated": simulated, "totals": totals}
    model, days = ReadModel(archive, Rules(), about), archive.days()
    cards, documents = _newest_alerts(model, days)
    since, volumes = model.volumes()
    limit = len({card.hashtag for card in cards if card.hashtag}) + MOST_QUIET_HASHTAGS
    ranked, hashtags = ranked_hashtags(volumes, cards, limit)
    most_in_a_day = max((t.hashtags for t in map(archive.tally, days[-7:]) if t), default=0)
    left_out = {
        "alerts": max(totals.get("alerts", 0) - len(cards), 0),
        "hashtags": max(ranked, most_in_a_day) - len(hashtags),  # at least
    }
    documents |= _histories(archive, [card.hashtag for card in hashtags], cards) | {
        "overview": model.overview() | {"left_out": left_out},
        "alerts": {"alerts": cards},
        "hashtags": {"since": since, "hashtags": hashtags},
    }
    path.write_bytes(page.render(f"{about['title']} · tagdrift", documents))


def _newest_alerts(model: ReadModel, days: Sequence[date]) -> tuple[list[AlertCard], Document]:
    cards: list[AlertCard] = []
    documents: Document = {}
    size = 0
    for alert in (alert for day in reversed(days) for alert in model.alerts_of(day)):
        if len(cards) == MOST_ALERTS or size > MOST_ALERT_BYTES:
            break
        cards.append(AlertCard.of(alert))
        for suffix, document in (("", alert), ("/frames", model.frames(alert))):
            documents[f"alerts/{alert.id}{suffix}"] = encoded = _encoded(document)
            size += len(encoded)
    return cards, documents


def _histories(archive: Archive, hashtags: list[str], cards: list[AlertCard]) -> Document:
    """Each hashtag's days. Those earlier in `hashtags` have first call on the room for maps."""
    days = archive.days()
    windows = _windows(days, hashtags, cards)
    wanted = defaultdict(list)
    for hashtag, window in windows.items():
        for day in window:
            wanted[day].append(hashtag)

    card_of = {(card.hashtag, card.day): card for card in cards}
    rows: dict[str, list[HashtagDay]] = {hashtag: [] for hashtag in hashtags}
    maps = _Maps(hashtags, MAP_BYTES + MAP_BYTES_PER_ALERT * len(cards))
    for day in sorted(wanted):  # day by day, as the archive caches
        for hashtag, frame in archive.frames_of(wanted[day], day).items():
            rows[hashtag].append(row := closed_day(archive, hashtag, day, frame))
            if card := card_of.get((hashtag, day)):
                row.alert, row.text = card.id, card.text
            if hashtag in maps.rows:
                row.frame = by_fips(frame.counts())
                maps.add(hashtag, row)
    return {
        f"hashtags/{hashtag}": {
            "hashtag": hashtag,
            "days": rows[hashtag],
            "only": (window[0], window[-1]) if len(window) < len(days) else None,
        }
        for hashtag, window in windows.items()
    }


def _windows(
    days: list[date], hashtags: list[str], cards: list[AlertCard]
) -> dict[str, list[date]]:
    """The days to show of each hashtag: all if there is room, else those up to its last alert."""
    length = max(MOST_HASHTAG_DAYS // max(len(hashtags), 1), 2)
    last_alert = {card.hashtag: card.day for card in reversed(cards)}
    windows = {}
    for hashtag in hashtags:
        end = bisect_right(days, last_alert.get(hashtag, date.max)) + length // 4
        end = max(min(end, len(days)), length)
        windows[hashtag] = days[end - length : end]
    return windows


class _Maps:
    """Keeps the maps within a budget, by dropping all those of the hashtag that ranks last."""

    _COUNTY_BYTES = len('"48201":1,')

    def __init__(self, hashtags: list[str], budget_bytes: int) -> None:
        self.rows: dict[str, list[HashtagDay]] = {hashtag: [] for hashtag in hashtags}
        self._room = budget_bytes // self._COUNTY_BYTES

    def add(self, hashtag: str, row: HashtagDay) -> None:
        self.rows[hashtag].append(row)
        self._room -= len(row.frame or ())
        while self._room < 0:
            for dropped in self.rows.popitem()[1]:
                self._room += len(dropped.frame or ())
                dropped.frame = None


def _encoded(document: object) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(document))
