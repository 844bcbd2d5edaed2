"""Puts the whole store back to the start of a day, after one node of a Cluster went back alone.

Most losses need nothing of this: a mark goes back with its step's results, and the step is done
again. It is needed when what remains no longer fits together.
"""

from itertools import chain

from tagdrift.store.progress import decode_progress
from tagdrift.store.redis import UNLINK, lane_keys
from tagdrift.store.slots import (
    MAIN,
    SHARD_SLOTS,
    RolledBackError,
    Script,
    Slots,
    pairs,
    partition_slot,
)
from tagdrift.store.state import STEP_SHARDS, LiveState, echo_name, last_day, last_period

_REWIND_PARTITION = f"""
local open, starts, seen, before, first = key(), key(), take(), take(), take()
if mark('progress') ~= seen then return 0 end
redis.call('HSET', marks, 'progress', before, 'closed', first - 1)
for _ = 1, take() do
    local day = take()
    redis.call('SREM', open, day)
    redis.call('HDEL', starts, day)
end
{UNLINK}
redis.call('DEL', fences)
return 1
"""

_REWIND_STEPS = f"""
local days, closed = key(), key()
for _ = 1, take() do
    local name, most = take(), take()
    if tonumber(string.match(mark(name), '%d+') or 0) > tonumber(most) then
        redis.call('HSET', marks, name, most)
    end
end
for _ = 1, take() do
    local day = take()
    redis.call('SREM', days, day)
    redis.call('ZREM', closed, day)
end
{UNLINK}
redis.call('DEL', fences)
"""


def broken_from(state: LiveState) -> int | None:
    """The ordinal of the first day whose results must be made again, if there is one."""
    closed = state.closed
    complete = last_day(min(state.done(step) for step in STEP_SHARDS if step != "measure"))
    if complete < closed:  # results are gone, and so are the chunks that they were made from
        first_kept = min(state.closed_at_ms).toordinal() if state.closed_at_ms else 1
        return min(max(complete + 1, first_kept), closed)
    for (step, shard), mark in state.marks.items():
        if step != "measure" and mark.period > last_period(closed):
            # Read again, posts fall into other batches, and results point into those batches.
            if state.basis(mark.period) not in (None, mark.basis):
                return closed + 1
            if shard is not None and state.echoes[step, shard] < mark.period:
                return closed + 1
    return None


def rewind(slots: Slots, state: LiveState, first_day: int) -> None:
    """Forgets all that was made of this day and later ones. It ends every scorer's turn.

    The main slot goes last, so that `broken_from` still finds a rewind that was cut short.
    """
    for partition, dropped in state.dropped.items():
        if dropped >= first_day:
            _rewind_partition(slots, partition_slot(partition), first_day)
    names = [*STEP_SHARDS, *(echo_name(*mark) for mark in state.marks)]
    limits = dict.fromkeys(names, last_period(first_day - 1)) | {"tidied": first_day - 1}
    for slot in (*SHARD_SLOTS, MAIN):
        held = {*map(int, slots.client.smembers(slots.key(slot, "days")))}
        held |= {day.toordinal() for day in state.closed_at_ms}
        days = [day for day in held if day >= first_day]
        keys = [f"{kind}:{day}" for day in days for kind in ("blobs", "texts")]
        arguments = [*pairs(limits), len(days), *days]
        slots.run(Script(slot, _REWIND_STEPS, ["days", "closed", *keys], arguments))


def _rewind_partition(slots: Slots, slot: str, first_day: int) -> None:
    """Ingest then reads the posts of those days from Kafka again."""
    seen = slots.client.hget(slots.key(slot, "marks"), "progress") or b""
    stored = slots.client.hgetall(slots.key(slot, "starts"))
    starts = {int(day): start for day, start in stored.items() if int(day) >= first_day}

    def place_in_log(start: bytes) -> tuple[int, int]:
        progress = decode_progress(start)
        return len(progress.earlier_topic_ids), progress.offset

    before = min(starts.values(), key=place_in_log, default=seen)
    lanes = slots.send(("HKEYS", slots.key(slot, f"lanes:{day}")) for day in starts)
    keys = [*chain(*map(lane_keys, starts, lanes)), *(f"texts:{day}" for day in starts)]
    arguments = [seen, before, first_day, len(starts), *starts]
    if slots.run(Script(slot, _REWIND_PARTITION, ["open", "starts", *keys], arguments)) != [1]:
        raise RolledBackError  # ingest has stored a batch meanwhile
