"""Reads a sentence back, and holds it to the counts and flows that it was made from."""

import re

import numpy as np

from tagdrift.geo import ELSEWHERE
from tagdrift.replay.outputs import open_replay

_TRIP = re.compile(r"(moved|spread|shifted) from (.+) (?:to|toward) (.+)")
_GAIN = re.compile(r"(?:surged|concentrated|broke out) in (.+)")
_LOSS = re.compile(r"faded in (.+?)(?:, and held on best in .+)?$")
_SPAN = re.compile(r" (in the last (\d+ )?hours?|over \d+ days)$")


def check_sentence(geography, text, before, after, flows):
    """`before` and `after` are frames of equally long windows."""
    text, tree = _SPAN.sub("", text.partition(";")[0]), geography.tree

    def named(words, end):
        names = re.sub(r" \((\w+)\)", r", \1", words)
        regions = {getattr(flow, end) for flow in flows} - {ELSEWHERE}
        found = [r for r in regions if re.search(_listed(geography.phrase(r)), names)]
        assert found, f"{text}: the flows hold none of {words}"
        return found

    def change(region):
        return np.sum((after - before)[tree.leaves(tree.index[region.id])])

    if trip := _TRIP.search(text):
        sources, targets = named(trip[2], "from_"), named(trip[3], "to")
        trips = [flow for flow in flows if flow.from_ in sources and flow.to in targets]
        assert {flow.from_ for flow in trips} == set(sources), text
        assert {flow.to for flow in trips} == set(targets), text
        assert all(change(region) > 0 for region in targets), text
        assert trip[1] != "moved" or all(change(region) < 0 for region in sources), text
    elif gain := _GAIN.search(text):
        assert all(change(region) > 0 for region in named(gain[1], "to")), text
    elif loss := _LOSS.search(text):
        assert all(change(region) < 0 for region in named(loss[1], "from_")), text


def check_sentences(done):
    archive, _ = open_replay(done.folder)
    for alert in done.alerts:
        before, after = archive.pairs(alert.day)[alert.id]
        windows = alert.window.before, alert.window.after
        early, late = (window.end - window.start for window in windows)
        rate = before * (late / early if alert.span == "hours" else 1)
        check_sentence(archive.geography, alert.text, rate, after, alert.flows)


def _listed(name):
    return rf"(^|, | and ){re.escape(name)}($|, | and )"
