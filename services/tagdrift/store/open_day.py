"""When a day closes, as pure functions of the ledger, the broker's end offsets and the time.

A day closes once every partition has passed a `DayEnd` marker for it. `feed` writes its own
markers; for live posts the closer writes them when `open_day` says that they are due.
"""

from collections.abc import Mapping
from datetime import date
from typing import Literal

from msgspec import Struct

from tagdrift.pipeline.calendar import Calendar
from tagdrift.settings.stream import Closing
from tagdrift.store.ledger import LiveState, Progress

FEED_KEY = b"tagdrift.feed"  # the record key of posts whose days only their sender may end
MAX_AHEAD_MS = 3_600_000  # a post dated further ahead of its record is rejected


class OpenDay(Struct):
    """The earliest day that has posts and is not closed, and what holds it."""

    day: date | None
    reason: Literal["nothing_open", "lagging", "stream_time", "markers", "closing"]
    partitions: list[int]
    text: str
    due: date | None = None  # the day whose marker every partition should have


def open_day(
    state: LiveState,
    end_offsets: Mapping[int, int],
    closing: Closing,
    now_ms: int,
    watched_since_ms: int = 0,
) -> OpenDay:
    """Quiet before `watched_since_ms` may have been an outage of ours, and does not count."""
    if not state.open_days:
        return OpenDay(None, "nothing_open", [], "no posts are waiting for their day to close")
    day, calendar = state.open_days[0], Calendar(state.timezone or "UTC")
    partitions = {number: state.partitions.get(number, Progress()) for number in end_offsets}
    lagging = [number for number, own in partitions.items() if own.offset < end_offsets[number]]
    quiet_s = {
        number: 0 if number in lagging else (now_ms - max(own.progress_ms, watched_since_ms)) / 1000
        for number, own in partitions.items()
    }
    reached_ms = {number: own.stream_ms or 0 for number, own in partitions.items()}
    active = [number for number in partitions if quiet_s[number] < closing.idle_s]
    is_live = any(own.last_post_ms is not None and not own.fed for own in partitions.values())

    if not is_live:
        stream_ms = 0
    elif min(quiet_s.values()) >= closing.silence_s:
        stream_ms = now_ms
    else:
        stream_ms = min((reached_ms[number] for number in active), default=max(reached_ms.values()))

    def over_at_ms(day: date) -> float:
        return calendar.end_ms(day) + closing.grace_s * 1000

    over = [day for day in state.open_days if over_at_ms(day) <= min(stream_ms, now_ms)]
    marked = {number: own.marker_day or date.min for number, own in partitions.items()}
    # One marker speaks for the whole topic: its writer may have died, or a partition be new.
    due = max([*over, *marked.values()])
    if due >= day:
        holding = [number for number in partitions if marked[number] < day]
    elif is_live:
        holding = [number for number in active if reached_ms[number] < over_at_ms(day)]
    else:
        holding = list(partitions)

    due_day = due if due > date.min else None
    if behind := sorted(set(holding) & set(lagging)):
        return OpenDay(day, "lagging", behind, f"ingest is behind on {_named(behind)}", due_day)
    if due >= day:
        return OpenDay(day, "closing", holding, "the day is over, and is being closed", due_day)
    if not is_live:
        return OpenDay(day, "markers", holding, "the feed has not ended the day yet", due_day)
    where = f" on {_named(holding)}" if holding else ""
    text = f"posts{where} have not passed midnight plus {closing.grace_s:g} s of grace"
    return OpenDay(day, "stream_time", holding, text, due_day)


def cutoffs(state: LiveState, partitions: list[int], day: date) -> dict[int, int] | None:
    """Each partition's offset of the marker that ended the day; None until all have passed one."""
    offsets = {}
    for number in partitions:
        markers = state.partitions.get(number, Progress()).markers
        if not (passed := [offset for ended, offset in markers if ended >= day]):
            return None
        offsets[number] = passed[0]
    return offsets


def _named(partitions: list[int]) -> str:
    return f"partition{'s' * (len(partitions) > 1)} {', '.join(map(str, partitions))}"
