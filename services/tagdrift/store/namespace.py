"""What a namespace was made with: its format, its geography, and the settings that shape frames."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import msgspec

from tagdrift.errors import TagdriftError
from tagdrift.geo import Geography, load_geography
from tagdrift.pipeline.calendar import Calendar
from tagdrift.pipeline.store import FORMAT_VERSION
from tagdrift.settings.rules import Rules
from tagdrift.store.slots import Slots, pairs

# Returns the first setting that differs, or else writes those that are missing.
_CLAIM = """#!lua flags=allow-oom
for at = 2, #ARGV, 2 do
    local stored = redis.call('HGET', KEYS[1], ARGV[at])
    if stored and stored ~= ARGV[at + 1] then return {ARGV[at], stored, ARGV[at + 1]} end
end
for at = 2, #ARGV, 2 do redis.call('HSETNX', KEYS[1], ARGV[at], ARGV[at + 1]) end
"""


@dataclass(frozen=True)
class Namespace:
    """The rules that a worker runs with here, and their geography."""

    rules: Rules
    geography: Geography

    @property
    def calendar(self) -> Calendar:
        return Calendar(self.rules, self.geography.night_utc_hours)


def stored_format(slots: Slots) -> int | None:
    stored = slots.client.hget(f"{slots.namespace}:shape", "format")
    return stored and int(stored)


def read_shape(slots: Slots) -> dict[str, Any]:
    """Empty before a service has started. Refuses another format."""
    stored = slots.client.hgetall(f"{slots.namespace}:shape")
    shape = {name.decode(): msgspec.json.decode(value) for name, value in stored.items()}
    if (version := shape.get("format", FORMAT_VERSION)) != FORMAT_VERSION:
        remedy = "start `tagdrift score`" if version < FORMAT_VERSION else "upgrade tagdrift"
        raise TagdriftError(
            f"namespace {slots.namespace} is stored in format {version}, not {FORMAT_VERSION}:"
            f" {remedy}, or use another --namespace"
        )
    return shape


def calendar_of(shape: Mapping[str, Any]) -> Calendar | None:
    if "night_utc_hours" not in shape:
        return None
    return _calendar(shape["timezone"], shape["day_start"], shape["night_utc_hours"])


def resolve(slots: Slots, rules: Rules | None = None, given: Collection[str] = ()) -> Namespace:
    """`rules`, but with the namespace's own settings in place of those not `given`.

    It writes nothing, and refuses a given setting with which the stored frames cannot be compared.
    """
    shape, values = read_shape(slots), msgspec.to_builtins(rules or Rules())
    values |= {name: shape[name] for name in values.keys() & shape.keys() - set(given)}
    rules = msgspec.convert(values, Rules)
    stored = "fingerprint" in shape and slots.client.get(
        _geography_key(slots, shape["fingerprint"])
    )
    if stored and "geography" not in given:
        namespace = Namespace(rules, _restore(stored))
    else:
        namespace = Namespace(rules, load_geography(rules.geography))
    for name, ours in _fixed(namespace).items():
        if shape.get(name, ours) != ours:
            raise _refusal(slots, namespace, name, shape[name])
    return namespace


def claim(slots: Slots, namespace: Namespace, but: Collection[str] = ()) -> None:
    """Records what is not yet recorded, `but` for these settings. Refuses what `resolve` would."""
    client, key = slots.client, f"{slots.namespace}:shape"
    fixed = {n: msgspec.json.encode(v) for n, v in _fixed(namespace).items() if n not in but}
    if differing := client.eval(_CLAIM, 1, key, *pairs(fixed)):
        raise _refusal(slots, namespace, differing[0].decode(), msgspec.json.decode(differing[1]))
    if not client.exists(geography_key := _geography_key(slots, namespace.geography.fingerprint)):
        client.set(geography_key, namespace.geography.to_bytes())
    for name in ("geography", "groups"):
        if not client.hexists(key, name):
            remember(slots, namespace, name)


def remember(slots: Slots, namespace: Namespace, name: str) -> None:
    """Keeps a setting that may change, for the workers that are started without it."""
    value = msgspec.json.encode(getattr(namespace.rules, name))
    if slots.client.hget(f"{slots.namespace}:shape", name) != value:  # Redis may be full
        slots.client.hset(f"{slots.namespace}:shape", name, value)


def _fixed(namespace: Namespace) -> dict[str, Any]:
    return {
        "format": FORMAT_VERSION,
        "fingerprint": namespace.geography.fingerprint,
        "night_utc_hours": namespace.geography.night_utc_hours,
        **namespace.rules.frame_shape(),
    }


def _refusal(slots: Slots, namespace: Namespace, name: str, stored: Any) -> TagdriftError:
    if name == "fingerprint":
        made = f"on other regions than those of geography {namespace.rules.geography}"
    else:
        theirs, ours = (msgspec.json.encode(v).decode() for v in (stored, _fixed(namespace)[name]))
        made = f"with {name} = {theirs}, not {ours}"
    return TagdriftError(
        f"namespace {slots.namespace} holds frames made {made}:"
        " leave the setting out, or use another --namespace"
    )


def _geography_key(slots: Slots, fingerprint: str) -> str:
    return f"{slots.namespace}:geography:{fingerprint}"


@lru_cache(4)
def _calendar(timezone: str, day_start: float | str, night_utc_hours: float) -> Calendar:
    return Calendar(Rules(timezone=timezone, day_start=day_start), night_utc_hours)


@lru_cache(2)
def _restore(stored: bytes) -> Geography:
    return Geography.from_bytes(stored)
