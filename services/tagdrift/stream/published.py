"""Which alerts are on the topic already, and the form in which one goes there.

Kafka, not Redis, holds the last published period, as the metadata of the scorers' committed offset
for shard 0. So it changes in one transaction with the alerts, and no rollback of Redis can undo it.
"""

import zlib
from collections.abc import Iterator, Sequence
from datetime import date

import msgspec
from msgspec.structs import replace

from tagdrift.pipeline.alert import Alert
from tagdrift.pipeline.calendar import Period

MAX_ALERT_BYTES = 900_000  # under Kafka's default limit on a record
_SHORT_TEXT = 5000
_SHORT_LIST = 100


class Published:
    """Format 1 published by shard, and left each shard's last day where the period now is."""

    def __init__(self, metadata: Sequence[str]) -> None:
        days, _, periods = zip(*(text.partition("/") for text in metadata), strict=True)
        self._format_1_days = [date.fromisoformat(day) if day else date.min for day in days]
        self.period = int(periods[0] or 0)

    def has(self, period: Period, alert: Alert) -> bool:
        days = self._format_1_days
        if period.number <= self.period or period.day <= min(days):
            return True
        is_of_format_1 = alert.span == "day" and alert.topic.kind != "word"
        shard = zlib.crc32(alert.topic.name.encode()) % len(days)
        return is_of_format_1 and alert.kind != "onset" and period.day <= days[shard]

    def metadata(self, period: int) -> str:
        """Shard 0's, once alerts are out through this period."""
        return f"{self._format_1_days[0]}/{period}"


def encode(alert: Alert, with_text: bool) -> bytes:
    """As JSON that Kafka will take, whatever the posts held."""
    for form in _ever_smaller(alert if with_text else alert.without_text()):
        if len(encoded := msgspec.json.encode(form)) <= MAX_ALERT_BYTES:
            break
    return encoded


def _ever_smaller(alert: Alert) -> Iterator[Alert]:
    yield alert
    posts = [
        replace(post, text=f"{post.text[:_SHORT_TEXT]}…")
        if post.text and len(post.text) > _SHORT_TEXT
        else post
        for post in alert.posts
    ]
    yield replace(alert, posts=posts)
    settings = replace(alert.settings, groups={}, watch=[], ignore=[])
    alert = replace(alert, posts=posts, related=alert.related[:_SHORT_LIST], settings=settings)
    yield alert
    yield replace(alert, posts=[])
