"""When hours and days end, as pure functions of the state, the broker's offsets and the time.

A period closes once every partition has passed a marker for it. `feed` writes its own markers; for
live posts the closer writes them when `due_period` says so.
"""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from statistics import median_low
from typing import Literal, NamedTuple, Protocol

from msgspec import Struct

from tagdrift.pipeline.calendar import Period
from tagdrift.settings.stream import Closing
from tagdrift.store.progress import Arrival, Progress
from tagdrift.store.state import LiveState, last_day

FEED_KEY = b"tagdrift.feed"  # the record key of posts whose days only their sender may end
MAX_AHEAD_MS = 3_600_000  # a post dated further ahead of its record is rejected
ARRIVALS = 31  # how many of a partition's latest posts tell its time
BEHIND_MS = 10_000  # ingest itself waits up to two seconds for a batch to fill

_RECENT_MS = 10_000
_LEAP_MS = 86_400_000

Reason = Literal[
    "nothing_open", "no_ingest", "no_scorer", "lagging", "stream_time", "markers", "closing"
]


class Backlog(Protocol):
    """A partition as the broker sees it."""

    @property
    def end_offset(self) -> int: ...
    @property
    def records(self) -> int: ...
    @property
    def oldest_ms(self) -> int | None: ...


class OpenDay(Struct):
    """The earliest day that has posts and is not closed, and what holds it."""

    day: date | None
    reason: Reason
    partitions: list[int]
    text: str
    due: date | None = None  # the last day whose marker every partition should have


class _Clock(NamedTuple):
    time_ms: int  # how far the stream has come
    active_ms: dict[int, int]  # how far each partition has come that is not idle


def is_behind(backlog: Backlog, now_ms: int) -> bool:
    """A busy partition always has unread records. It is behind when one of them has waited."""
    return backlog.oldest_ms is not None and now_ms - backlog.oldest_ms > BEHIND_MS


def due_period(
    state: LiveState, end_offsets: Mapping[int, int], closing: Closing, now_ms: int
) -> int:
    """The number of the period whose marker every partition should have."""
    # One marker speaks for the whole topic: its writer may have died, or a partition be new.
    due = max((own.ended for own in state.partitions.values()), default=0)
    over_ms = _clock(state, end_offsets, closing, now_ms).time_ms - int(closing.grace_s * 1000)
    if state.calendar and state.open_days and over_ms > 0:
        over = state.calendar.hour_of(over_ms).number - 1
        if over >= Period(state.open_days[0], 0).number:
            due = max(due, min(over, Period(state.open_days[-1]).number))
    return due


def open_day(
    state: LiveState,
    backlogs: Mapping[int, Backlog],
    closing: Closing,
    now_ms: int,
    down: Collection[str] = (),
) -> OpenDay:
    """`down` names the services, of "ingest" and "score", that have no worker."""
    end_offsets = {number: own.end_offset for number, own in backlogs.items()}
    day = next((day for day in state.open_days if day.toordinal() > state.closed), None)
    due = due_period(state, end_offsets, closing, now_ms)
    due_day = date.fromordinal(last_day(due)) if due else None
    unread = sum(own.records for own in backlogs.values())
    behind = [number for number, own in backlogs.items() if is_behind(own, now_ms)]

    def held(reason: Reason, partitions: Sequence[int], text: str) -> OpenDay:
        return OpenDay(day, reason, list(partitions), text, due_day)

    is_over = day is not None and due >= Period(day).number
    ended = {number: state.partitions.get(number, Progress()).ended for number in backlogs}
    unmarked = [number for number in ended if day and ended[number] < Period(day).number]
    if "ingest" in down and (unread or unmarked) and not (is_over and not unmarked):
        waiting = f", and {unread:,} records are waiting for it" if unread else ""
        return held("no_ingest", behind, f"no ingest worker is running{waiting}")
    if behind := [number for number in behind if not is_over or number in unmarked]:
        return held("lagging", behind, f"ingest is behind on {_named(behind)}")
    if day is None or state.calendar is None:
        text = f"{unread:,} records are being read" if unread else "no posts are waiting"
        return held("nothing_open", [], text)
    if "score" in down:
        text = "the day is over, but" if is_over else "its hours cannot close:"
        return held("no_scorer", [], f"{text} no scorer is running")
    if is_over:
        doing = f" ({state.doing})" if state.doing and not unmarked else ""
        return held("closing", unmarked, f"the day is over, and is being closed{doing}")
    if not takes_live_posts(state):
        return held("markers", unmarked, "the feed has not ended the day yet")
    over_ms = state.calendar.end_ms(day) + closing.grace_s * 1000
    active_ms = _clock(state, end_offsets, closing, now_ms).active_ms
    holding = [number for number, reached_ms in active_ms.items() if reached_ms < over_ms]
    if holding and len(holding) < len(active_ms) and not any(map(active_ms.get, holding)):
        text = f"waiting {closing.idle_s:g} s to be sure of no posts on {_named(holding)}"
        return held("stream_time", holding, text)
    where = f" on {_named(holding)}" if holding and len(holding) < len(backlogs) else ""
    text = f"posts{where} have not passed the day's end plus {closing.grace_s:g} s of grace"
    return held("stream_time", holding, text)


def takes_live_posts(state: LiveState) -> bool:
    return any(own.arrivals for own in state.partitions.values())


def _clock(
    state: LiveState, end_offsets: Mapping[int, int], closing: Closing, now_ms: int
) -> _Clock:
    if not takes_live_posts(state):
        return _Clock(0, {})
    partitions = {number: state.partitions.get(number, Progress()) for number in end_offsets}
    # Quiet before the closer began to watch may have been an outage of ours.
    watched_ms = state.watched_since_ms or now_ms
    quiet_s = {
        number: (now_ms - max(own.record_ms, watched_ms)) / 1000
        if own.offset >= end_offsets[number]
        else 0
        for number, own in partitions.items()
    }
    if min(quiet_s.values(), default=0) >= closing.silence_s:
        return _Clock(now_ms, {})
    active_ms = {
        number: _usual_ms(own.arrivals)
        for number, own in partitions.items()
        if quiet_s[number] < closing.idle_s
    }
    at_rest_ms = max((_last_ms(own.arrivals) for own in partitions.values()), default=0)
    return _Clock(min(min(active_ms.values(), default=at_rest_ms), now_ms), active_ms)


def _usual_ms(arrivals: Sequence[Arrival]) -> int:
    """The middle time of the posts that came last, so that a few misdated ones move nothing."""
    if len(arrivals) < 2:
        return 0
    recent = [post for post in arrivals[:-2] if arrivals[-1].stamp_ms - post.stamp_ms < _RECENT_MS]
    return median_low(post.time_ms for post in (*recent, *arrivals[-2:]))


def _last_ms(arrivals: Sequence[Arrival]) -> int:
    """Where an idle partition stopped: at its last two posts, unless those are strays."""
    if len(arrivals) < 2:
        return 0
    last_ms = min(post.time_ms for post in arrivals[-2:])
    usual_ms = median_low(post.time_ms for post in arrivals)
    return max(last_ms, _usual_ms(arrivals)) if last_ms - usual_ms < _LEAP_MS else usual_ms


def _named(partitions: Sequence[int]) -> str:
    return f"partition{'s' * (len(partitions) > 1)} {', '.join(map(str, partitions))}"
