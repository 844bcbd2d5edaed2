"""Where ingest stands on each partition. It is stored with each batch, and rolls back with it."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

import msgspec

from tagdrift.pipeline.store import Writes
from tagdrift.store.redis import append_script
from tagdrift.store.slots import MAIN, Script, Slots, partition_slot

Reason = Literal["unreadable", "future", "late", "lost"]
REASONS: tuple[Reason, ...] = get_args(Reason)  # of dead letters
OUTCOMES = ("located", "unlocated", "late", "rejected", "control")  # duplicates show at the close

_ADVANCE = """
if mark('progress') ~= take() then return 0 end
local after = take()
{append}
redis.call('HSET', marks, 'progress', after)
return 1
"""

_JOIN = """
local partitions, partition = key(), take()
redis.call('HSETNX', partitions, partition, string.match(mark('record'), '%d+') or 0)
return redis.call('HGET', partitions, partition)
"""


class Passed(NamedTuple):
    """A marker that ingest has passed. Its time tells one reading of the log from another."""

    period: int
    at_ms: int


class Arrival(NamedTuple):
    """A live post's own time, and its Kafka record's."""

    time_ms: int
    stamp_ms: int


class Loss(NamedTuple):
    """Records that were never read. The gap's end is known when a record follows."""

    start_ms: int | None  # None: from the day of that record
    is_certain: bool  # False where the topic was deleted, perhaps with nothing unread


class Progress(msgspec.Struct, frozen=True, omit_defaults=True):
    """One partition of the posts topic."""

    offset: int = 0  # the next to read
    topic_id: str = ""  # the life of the topic that the offset belongs to; empty if not yet known
    earlier_topic_ids: tuple[str, ...] = ()
    progress_ms: int = 0  # wall clock when the offset last moved
    record_ms: int = 0  # the same, but not for markers
    arrivals: tuple[Arrival, ...] = ()  # the latest live posts, unless a fed one came after them
    fed: bool = False  # the last post came from `feed`
    markers: tuple[Passed, ...] = ()
    loss: Loss | None = None
    lost_ms: int = 0  # wall clock of the latest loss to retention
    refused_in_a_row: int = 0  # records, since the last post that was counted
    counts: dict[str, int] = {}  # outcome:NAME, method:NAME, dead_letter:REASON, lost_offsets

    @property
    def ended(self) -> int:
        """The number of the last period that has ended here; 0 before the first."""
        return self.markers[-1].period if self.markers else 0

    def passed_ms(self, period: int) -> int | None:
        """When the marker that ended this period was passed."""
        return next((marker.at_ms for marker in self.markers if marker.period >= period), None)


class Standing(NamedTuple):
    progress: Progress
    stored: bytes  # what `advance` compares; empty for a partition that has not been read
    closed: int  # the ordinal of the last day whose chunks were dropped


def decode_progress(stored: bytes | None) -> Progress:
    return msgspec.json.decode(stored or b"{}", type=Progress)


def standings(slots: Slots, partitions: Iterable[int]) -> list[Standing]:
    keys = (slots.key(partition_slot(partition), "marks") for partition in partitions)
    replies = slots.send(("HMGET", key, "progress", "closed") for key in keys)
    return [Standing(decode_progress(own), own or b"", int(day or 0)) for own, day in replies]


def join(slots: Slots, partition: int) -> Progress:
    """Makes a partition known to readers, and gives the progress that it starts with.

    Periods that were closed before it existed have ended on it. That is fixed once, so a
    partition that was rolled back to nothing is read again as it was the first time.
    """
    [ended] = slots.run(Script(MAIN, _JOIN, ["partitions"], [partition]))
    return Progress(markers=(Passed(int(ended), 0),) if int(ended) else ())


def advance(slots: Slots, partition: int, seen: bytes, after: Progress, writes: Writes) -> bool:
    """Stores a batch with its progress, if the stored progress is still `seen`."""
    script = append_script(partition, writes)
    arguments = [seen, msgspec.json.encode(after), *script.arguments]
    [stored] = slots.run(
        script._replace(lua=_ADVANCE.format(append=script.lua), arguments=arguments)
    )
    return bool(stored)
