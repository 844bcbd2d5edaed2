"""Converts a namespace of format 1 in place. It may be killed at any point, and run many at once.

    1. freeze   one script makes every write of 0.1.0 fail from then on
    2. copy     piece by piece, beside the old keys; each piece is stored once, by whoever is first
    3. switch   one script sets the format, and removes the old keys

Format 1 lay on one node, so these scripts may touch keys that they do not declare.
"""

import logging
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from functools import partial

import msgspec

from tagdrift.migration import format_1
from tagdrift.migration.closed_days import ClosedDays, uncounted_hours
from tagdrift.migration.old_redis import FROZEN, OldRedis, is_format_1
from tagdrift.migration.open_days import OpenDay
from tagdrift.pipeline.store import FORMAT_VERSION
from tagdrift.store.redis import TEXT_LIFE_MS, append_script, put_script
from tagdrift.store.slots import MAIN, Argument, Script, Slots, pairs, partition_slot, shard_slot
from tagdrift.store.state import LiveState, echo_name

log = logging.getLogger(__name__)

_WHILE_FORMAT_1 = f"""
local prefix = take()
if redis.call('HGET', prefix .. 'shape', 'format') ~= '{format_1.VERSION}' then return end
"""
_ONCE = "if redis.call('SADD', prefix .. 'copied', take()) == 0 then return end\n"

# The strings stay for good: a worker of 0.1.0 that found no offsets would start over.
_FREEZE = """
for _ = 1, take() do
    local name = prefix .. take()
    local kind = redis.call('TYPE', name).ok
    if kind ~= 'string' and kind ~= 'none' then redis.call('RENAME', name, name .. ':frozen') end
    redis.call('SET', name, 'upgraded: stop the workers of tagdrift 0.1.0')
end
"""
_CLOSE = """
local closed, texts, day = key(), key(), take()
redis.call('ZADD', closed, take(), day)
redis.call('PEXPIREAT', texts, take())
"""
_EXPIRE = "redis.call('PEXPIREAT', key(), take())"
_SWITCH = """
local deleted = key()
if redis.call('EXISTS', prefix .. 'deleted') == 1 then
    redis.call('RENAME', prefix .. 'deleted', deleted)
end
fill(prefix .. 'shape')
for _ = 1, take() do redis.call('UNLINK', take()) end
"""


def upgrade(slots: Slots) -> None:
    """Does nothing to a namespace of another format."""
    if not is_format_1(slots):
        return
    log.info("upgrading namespace %s; workers of 0.1.0 can no longer use it", slots.namespace)
    _run(slots, Script(MAIN, _FREEZE, [], [len(FROZEN), *FROZEN]))
    try:
        old = OldRedis(slots)
        for name, script in _pieces(old):
            arguments = [name, *script.arguments]
            _run(slots, script._replace(lua=_ONCE + script.lua, arguments=arguments))
        _run(slots, _switch(old))
    except Exception:
        # Unless another worker finished first, and took away what this one was reading.
        if is_format_1(slots):
            raise
    log.info("upgraded namespace %s to format %d", slots.namespace, FORMAT_VERSION)


def _run(slots: Slots, script: Script) -> None:
    """A full Redis allows it too: only the switch, or a closed day, can make room."""
    arguments = [f"{slots.namespace}:", *script.arguments]
    slots.run(Script(script.slot, _WHILE_FORMAT_1 + script.lua, script.keys, arguments))


def _pieces(old: OldRedis) -> Iterator[tuple[str, Script]]:
    """Each with a name that every worker gives it."""
    rules, closed = old.namespace.rules, ClosedDays(old, old.namespace.rules)
    for number, script in enumerate(_state_scripts(old.state())):
        yield f"state {number}", script
    for day in old.closed_at_ms:
        for script in _closed_day_scripts(old, closed, day):
            yield f"{day} {script.slot}", script
    for day in (*old.unscored, *old.open_days):
        own, is_folded = OpenDay(old, rules, day), day in old.unscored
        converted = own.evidence() if is_folded else own.writes(partial(old.chunks, day))
        for number, writes in enumerate(converted):
            yield f"{day} chunks {number}", append_script(0, writes)
        if is_folded:
            key, deadline_ms = f"texts:{day.toordinal()}", old.closed_at_ms[day] + TEXT_LIFE_MS
            yield f"{day} expiry", Script(partition_slot(0), _EXPIRE, [key], [deadline_ms])


def _closed_day_scripts(old: OldRedis, closed: ClosedDays, day: date) -> Iterator[Script]:
    is_scored, closed_ms = day not in old.unscored, old.closed_at_ms[day]
    blobs = closed.blobs(day, is_scored=is_scored)
    if day == max(old.closed_at_ms):
        blobs |= uncounted_hours(day)
    by_slot: dict[str, dict[str, bytes]] = defaultdict(dict)
    for blob, data in blobs.items():
        by_slot[shard_slot(blob.shard)][blob.name] = data
    main = put_script(
        MAIN, {day: by_slot.pop(MAIN, {})}, {day: closed.texts(day) if is_scored else {}}
    )
    if is_scored:
        keys = [*main.keys, "closed", f"texts:{day.toordinal()}"]
        arguments = [*main.arguments, day.toordinal(), closed_ms, closed_ms + TEXT_LIFE_MS]
        main = Script(MAIN, main.lua + _CLOSE, keys, arguments)
    yield main
    yield from (put_script(slot, {day: own}, {}) for slot, own in by_slot.items())


def _state_scripts(state: LiveState) -> Iterator[Script]:
    """What makes `read_state` give this state."""
    marks: dict[str, dict[str, Argument]] = defaultdict(dict)
    for number, progress in state.partitions.items():
        own = {"progress": msgspec.json.encode(progress), "closed": state.dropped[number]}
        marks[partition_slot(number)] |= own  # type: ignore[arg-type]
    for (step, shard), mark in state.marks.items():
        marks[shard_slot(shard)][step] = str(mark)
        if shard is not None:
            marks[MAIN][echo_name(step, shard)] = mark.period
    figures = "partition_count tidied ending alerts counted last_alert_ms progress_ms"
    marks[MAIN] |= {name: getattr(state, name) for name in figures.split()}
    if state.close_to_last_alert_ms is not None:
        marks[MAIN]["alert_delay_ms"] = state.close_to_last_alert_ms
    yield from (Script(slot, "fill(marks)", [], pairs(own)) for slot, own in marks.items())
    yield Script(MAIN, "fill(key())", ["partitions"], pairs(dict.fromkeys(state.partitions, 0)))


def _switch(old: OldRedis) -> Script:
    geography = old.namespace.geography
    shape = {
        "format": FORMAT_VERSION,
        "geography": geography.name,
        "fingerprint": geography.fingerprint,
        "night_utc_hours": geography.night_utc_hours,
        "day_start": old.namespace.rules.day_start,
    }
    names = ("copied", "open", "totals", *(f"{name}:frozen" for name in FROZEN))
    keys = [old.prefix + name for name in names]
    keys += [old.key(kind, day) for day in old.closed_at_ms for kind in ("blobs", "texts")]
    for day in old.open_days:
        lanes = (format_1.LEDGER, format_1.GAPS, *format_1.by_shard(format_1.MENTIONS))
        keys += [old.key("lanes", day), old.key("texts", day)]
        keys += [f"{old.key('chunks', day)}:{lane}" for lane in lanes]
    encoded = {name: msgspec.json.encode(value) for name, value in shape.items()}
    return Script(partition_slot(0), _SWITCH, ["deleted"], [*pairs(encoded), len(keys), *keys])
