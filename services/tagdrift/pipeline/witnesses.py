"""Finds the posts that explain an alert: those from the regions that gained."""

import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from tagdrift.content import explain
from tagdrift.geo import ELSEWHERE, tree
from tagdrift.movement import Flow
from tagdrift.pipeline import layout, runs
from tagdrift.pipeline.alert import AlertPost
from tagdrift.pipeline.frames import Grouped
from tagdrift.pipeline.store import Store

SAMPLE_SIZE = 500  # about the mean event of Becker et al.; more costs time and changes little
_X_ID = re.compile(r"[0-9]{10,20}")


class _Post(NamedTuple):
    time_ms: int
    key: int
    id: str
    text: str
    retweet: bool


def representative_posts(
    store: Store, day: date, flows: Mapping[str, list[Flow]]
) -> dict[str, dict[int, AlertPost]]:
    """For each hashtag, up to five posts by key. None remain once the day's text has expired."""
    # A text holds posts of every hashtag, so all that is wanted of it is taken in one reading.
    wanted: dict[str, list[tuple[str, int, int, int]]] = defaultdict(list)
    for shard in {layout.shard_of(hashtag) for hashtag in flows}:
        [stored] = store.texts(day, [layout.WITNESSES.format(shard)])
        if stored is None:
            continue
        text_names, data = msgspec.msgpack.decode(stored, type=tuple[list[str], bytes])
        witnesses = Grouped.from_bytes(data, layout.WITNESS_ROW)
        for hashtag in flows.keys() & witnesses.hashtags:
            rows = _sample(store, witnesses.rows_of(hashtag), flows[hashtag])
            for key, time_ms, text, row, _ in rows.tolist():
                wanted[text_names[text]].append((hashtag, time_ms, key, row))

    found: dict[str, list[_Post]] = defaultdict(list)
    for name, stored in zip(wanted, store.texts(day, list(wanted)), strict=True):
        if stored is not None:
            texts = layout.unpack(stored, layout.Texts)
            for hashtag, time_ms, key, row in wanted[name]:
                post_id, text = map(msgspec.msgpack.decode, (texts.ids[row], texts.texts[row]))
                found[hashtag].append(_Post(time_ms, key, post_id, text, bool(texts.retweets[row])))
    return {hashtag: _choose(found[hashtag]) for hashtag in flows}


def _sample(store: Store, rows: NDArray[np.void], flows: list[Flow]) -> NDArray[np.void]:
    rows = rows.compress(_gaining_counties(flows)[rows["county"]])
    # The least hashes are a fair sample, and the same one whatever order the posts came in.
    hashes = runs.scramble(rows["key"])
    rows = rows.compress(hashes <= np.unique(hashes)[:SAMPLE_SIZE].max(initial=0))
    return rows.compress(~np.array(store.deleted(rows["key"].tolist()), bool))


def _gaining_counties(flows: list[Flow]) -> NDArray[np.bool_]:
    """The named destinations; for a hashtag that only scattered, everywhere but its sources."""
    destinations = {flow.to.id for flow in flows} - {ELSEWHERE.id}
    inside = np.zeros(tree().leaf_count, bool)
    for region in destinations or {flow.from_.id for flow in flows} - {ELSEWHERE.id}:
        inside[tree().leaves(tree().index[region])] = True
    return inside if destinations else ~inside


def _choose(copies: list[_Post]) -> dict[int, AlertPost]:
    posts = list({post.key: post for post in sorted(copies)}.values())
    chosen = {}
    for pick in explain([post.text for post in posts], [post.retweet for post in posts]):
        post = posts[pick.index]
        url = f"https://x.com/i/status/{post.id}" if _X_ID.fullmatch(post.id) else None
        chosen[post.key] = AlertPost(post.id, url, pick.terms, post.text)
    return chosen
