"""States of a namespace, written out by hand."""

from datetime import date

from tagdrift.pipeline.calendar import Calendar, Period
from tagdrift.settings.rules import Rules
from tagdrift.store.state import STEP_SHARDS, LiveState, Mark

DAY = date(2024, 5, 1)
CALENDAR = Calendar(Rules(day_start=0), 0)
NOON = Period(DAY, 11)  # the hour that ends then
NOON_MS = CALENDAR.end_ms(NOON)


def state_of(*partitions, told=NOON.number - 1, **fields):
    blank = dict.fromkeys(LiveState.__dataclass_fields__, 0)
    known = {
        "calendar": CALENDAR,
        "partitions": dict(enumerate(partitions)),
        "partition_count": len(partitions),
        "open_days": [DAY],
        "dropped": {},
        "closed_at_ms": {},
        "marks": {(step, s): Mark(told) for step, own in STEP_SHARDS.items() for s in own},
        "watched_since_ms": 1,
        "doing": "",
    }
    return LiveState(**blank | known | fields)
