"""Alerts as they lie on the topic, made from the sample that `notify --test` sends."""

import json

import msgspec

from tagdrift.geo import ELSEWHERE, load_geography
from tagdrift.notify.notice import read_notice
from tagdrift.notify.sample import sample_alert

SAMPLE = sample_alert()
TREE = load_geography("us").tree


def region(name):
    found = (r for r in [ELSEWHERE, *TREE.regions] if name in (r.id, r.name.partition(",")[0]))
    return msgspec.to_builtins(max(found, key=lambda r: r.level != "county"))


def alert(id, to="Houston", story="storm", status="continues", source="elsewhere", **fields):
    sample = json.loads(SAMPLE)
    flow = {"from": region(source), "to": region(to), "share": 0.3, "km": 360.0}
    episode = {**sample["episode"], "status": status}
    changes = {"id": id, "story": story, "flows": [flow], "episode": episode}
    return json.dumps(sample | changes | fields).encode()


def of_schema_1(alert):
    added = ("story", "topic", "related", "span", "window")
    kept = {name: value for name, value in json.loads(alert).items() if name not in added}
    return json.dumps(kept | {"schema_version": 1}).encode()


def notice(*arguments, **fields):
    return read_notice(alert("id", *arguments, **fields))
