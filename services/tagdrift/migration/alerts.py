"""Converts a stored alert of schema 1. Every field that it had keeps its value."""

import hashlib
from typing import Any

import msgspec

from tagdrift.geo import ELSEWHERE
from tagdrift.migration import format_1
from tagdrift.movement import Changed
from tagdrift.pipeline.alert import Alert
from tagdrift.pipeline.calendar import Period
from tagdrift.pipeline.records import Record, Sighting, Sparse, StoredAlert


def convert(
    stored: format_1.StoredAlert, record: Record, frames: tuple[Sparse, Sparse]
) -> StoredAlert:
    old, rules = stored.alert, record.rules
    hashtag, summary = old["hashtag"] or "", old["summary"]
    # An episode becomes a story, which is named by the id of the alert that opened it.
    opening = msgspec.json.encode([hashtag, old["episode"]["since"], rules.timezone, rules.count])
    added = {
        "schema_version": 2,
        "story": hashlib.sha256(opening).hexdigest()[:20],
        "topic": format_1.topic(hashtag, rules),
        "related": [],
        "span": "day",
        "window": record.bases[0].window,
        "net_of_stream": bool(hashtag and record.shift),
        "flows": [
            flow | {end: _region(flow[end]) for end in ("from", "to")} for flow in old["flows"]
        ],
        "summary": summary | {at: list(map(_region, summary[at])) for at in ("base", "delta")},
        "settings": rules,
    }
    return StoredAlert(msgspec.convert(old | added, Alert), stored.post_keys, frames)


def sighting(alert: Alert) -> Sighting:
    """What lets the alert's episode and story go on."""
    index = format_1.geography().tree.index
    gained, lost = (
        [index[region] for region in dict.fromkeys(regions) if region != ELSEWHERE.id]
        for regions in ([f.to.id for f in alert.flows], [f.from_.id for f in alert.flows])
    )
    return Sighting(
        alert.topic,
        alert.span,
        Period(alert.day),
        alert.previous_day,
        Changed(gained, lost),
        "moved",
        alert.episode,
        alert.story,
    )


def _region(region: dict[str, Any]) -> dict[str, Any]:
    return region | {"country": None if region["id"] == ELSEWHERE.id else "US"}
