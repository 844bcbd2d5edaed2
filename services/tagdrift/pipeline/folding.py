"""The first step: folds a period's chunks into frames. Duplicates, order and batching vanish."""

from collections.abc import Sequence

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tagdrift.geo import METHODS, Geography
from tagdrift.pipeline import coverage, layout, runs
from tagdrift.pipeline.calendar import DAY_MINUTES, Calendar, Period
from tagdrift.pipeline.frames import Frames
from tagdrift.pipeline.mentions import Mentioned, Mentions, PostTable
from tagdrift.pipeline.records import HourTally, Sparse, Tally
from tagdrift.pipeline.store import Store
from tagdrift.pipeline.topic import KINDS, SHARDS, kinds_of, shards_of
from tagdrift.pipeline.tracking import Tracking

# A word that fewer voices use is as good as a piece of their text, so only its hash is kept.
_NAMED_SIZE = 3
_NO_NAME = pa.scalar(b"\n", pa.large_binary())
_POSTS_A_PASS = 300_000  # past this, the shards are folded a few at a time


def passes(mentions: Mentions, shards: Sequence[int]) -> list[Sequence[int]]:
    """The shards in groups whose mentions fit in memory together."""
    size = max(SHARDS * _POSTS_A_PASS // max(len(mentions.posts.rows), 1), 1)
    return [shards[start : start + size] for start in range(0, len(shards), size)]


def fold_shards(mentions: Mentions, shards: Sequence[int], leaf_count: int) -> dict[int, Frames]:
    """The frames of each of these shards that has any."""
    wanted = np.zeros(SHARDS, bool)
    wanted[list(shards)] = True
    mentioned = mentions.of(lambda keys: wanted[shards_of(keys)])
    frames = fold(mentioned, mentions.posts, mentions.period.is_day, leaf_count)
    return {shard: frames.part(rows) for shard, rows in runs.slices(shards_of(frames.keys))}


def fold(mentioned: Mentioned, posts: PostTable, whole_day: bool, leaf_count: int) -> Frames:
    """Each voice counts once for a topic, at the leaf of its earliest post."""
    begins = runs.starts(mentioned.topic, posts.voice.take(mentioned.post))
    columns = [mentioned.topic.take(begins), posts.leaf.take(mentioned.post.take(begins))]
    if whole_day:
        columns.append(np.bitwise_or.reduceat((1 << posts.hour).take(mentioned.post), begins))
    columns = runs.sort(*columns)
    cells = runs.starts(*columns)
    topic, leaf, *hours = (column.take(cells) for column in columns)
    count = runs.lengths(cells, len(begins))

    firsts = runs.starts(topic)
    named = runs.lengths(cells.take(firsts), len(begins)) >= _NAMED_SIZE
    if whole_day:
        named |= kinds_of(mentioned.keys) != KINDS.index("word")
    names = layout.Strings.of(pc.if_else(named, mentioned.names, _NO_NAME).cast(pa.binary())).data
    stored = runs.lengths(firsts, len(topic)), leaf, hours[0] if hours else leaf[:0], count
    lengths, leaves, masks, counts = (column.astype(np.uint32) for column in stored)
    return Frames(mentioned.keys, names, lengths, leaves, masks, counts, leaf_count)


def tally(
    store: Store, geography: Geography, calendar: Calendar, mentions: Mentions, tracking: Tracking
) -> Tally | HourTally:
    """What the whole stream delivered in the period."""
    period = mentions.period
    gaps = _gaps(store, period)
    start_ms, end_ms = calendar.start_ms(period.day), calendar.end_ms(period.day)
    in_gap = coverage.minutes_in(gaps, calendar, start_ms, end_ms)
    if not period.is_day:
        hours = layout.window_hours(period)
        lost = in_gap[60 * hours.start : 60 * hours.stop].mean()
        return HourTally(tracking, bool((mentions.posts.hour == period.hour).any()), float(lost))
    posts, duplicates = _distinct(mentions.arrivals())
    methods = np.bincount(posts["method"], minlength=len(METHODS)).tolist()
    return Tally(
        tracking=tracking,
        methods=dict(zip(METHODS, methods, strict=True)),
        duplicates=duplicates,
        by_leaf=Sparse.of(np.bincount(posts["leaf"] + 1, minlength=geography.tree.leaf_count)[1:]),
        by_minute=np.bincount(posts["minute"], minlength=DAY_MINUTES).astype("<u4").tobytes(),
        in_gap=in_gap.tobytes(),
        gapped=bool(gaps),
    )


def _gaps(store: Store, period: Period) -> list[tuple[int, int]]:
    """Those that were reported before the period had ended."""
    reported = map(msgspec.msgpack.decode, store.chunks(period.day, [layout.GAPS]))
    return [(start_ms, end_ms) for start_ms, end_ms, ended in reported if ended < period.number]


def _distinct(arrivals: NDArray[np.void]) -> tuple[NDArray[np.void], int]:
    """One row for each post, located if any copy of it was; and how many were copies."""
    if len(runs.starts(np.sort(arrivals["key"]))) == len(arrivals):
        return arrivals, 0
    leaf = arrivals["leaf"].astype(np.uint32)  # as unsigned, "no leaf" sorts last
    ordered = arrivals[np.lexsort((arrivals["method"], arrivals["minute"], leaf, arrivals["key"]))]
    distinct = ordered[runs.starts(ordered["key"])]
    return distinct, len(arrivals) - len(distinct)
