"""Keeps the closer and `feed` from ending days under one another."""

from tagdrift.store.slots import MAIN, Script, Slots

_HOLD_S = 120  # that of a feed that was killed runs out

_NOW = "local now = tonumber(redis.call('TIME')[1])\n"
_BEGIN = """
if (tonumber(mark('held_until_s')) or 0) > now then return 0 end
raise('ending', take())
return 1
"""
_HOLD = """
redis.call('HSET', marks, 'held_until_s', now + take())
raise('ending', take())
return tonumber(mark('ending')) or 0
"""


def begin_ending(slots: Slots, period: int) -> bool:
    """Whether the closer may write this period's marker. If so, any later feed knows of it."""
    return slots.run(Script(MAIN, _NOW + _BEGIN, [], [period])) == [1]


def hold(slots: Slots, ended: int = 0, seconds: int = _HOLD_S) -> int:
    """Stops the closer's markers for a while, and notes the period that the feed has `ended`.

    Gives the last period that either has ended.
    """
    return slots.run(Script(MAIN, _NOW + _HOLD, [], [seconds, ended]))[0]
