"""Finds the events in an archive, and describes each."""

import math
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from tagdrift import geo
from tagdrift.content import cluster, select
from tagdrift.posts import Batch, Posts

_DAY_MS = 86_400_000
_IDLE_MS = 3 * _DAY_MS
_IDLE_USUAL_GAPS = 100  # in a sparse archive, days without a post end nothing
_LEAST_BURST = 10  # posts in a day; fewer come and go by chance
_LULL_SHARE = 0.2  # of the lesser of the peaks on either side
_FALLBACK_EVENTS = 10
_MAIN_REGION_SHARE = 0.2
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Post(NamedTuple):
    """Sorts by time, then id; the other fields only settle which of two copies is kept."""

    time_ms: int
    key: int
    text_length: int
    text: str
    leaf: int
    retweet: bool
    id: str


class EventPost(msgspec.Struct):
    id: str
    text: str


class EventRegion(geo.Region, frozen=True, kw_only=True):
    count: int


class Event(msgspec.Struct):
    size: int
    terms: list[str]
    start: datetime
    end: datetime
    located: int
    regions: list[EventRegion]
    posts: list[EventPost]


def distinct_posts(
    batches: Iterable[Batch], geography: geo.Geography, *, strict_profiles: bool = False
) -> list[Post]:
    """In order, without the deleted. Of a post's copies and edits, the latest and fullest."""
    geotagger = cache(lambda: geography.geotagger(strict_profiles))
    latest: dict[int, Post] = {}
    deleted: set[int] = set()
    for batch in batches:
        deleted.update(batch.deleted)
        posts = batch.posts
        leaves = [geo.NO_LEAF] * len(posts)
        if _has_locations(posts):
            leaves = geotagger().locate(posts)[0].tolist()
        text = posts.text.to_pylist()
        columns = posts.time_ms.tolist(), posts.key.tolist(), map(len, text), text
        for post in map(Post, *columns, leaves, posts.retweet.tolist(), posts.id.to_pylist()):
            latest[post.key] = max(post, latest.get(post.key, post))
    return sorted(post for key, post in latest.items() if key not in deleted)


def _has_locations(posts: Posts) -> bool:
    named = any(posts.profile.to_pylist()) or any(posts.country.to_pylist()) or posts.places.name
    return bool(named or np.isfinite(posts.point).any())


def split_into_events(posts: list[Post], min_size: int | None = None) -> list[list[Post]]:
    """The clusters of `min_size` posts or more; largest first, then earliest.

    By default that size grows with the archive, and if no cluster reaches it, the largest few
    are given instead.
    """
    times_ms = [post.time_ms for post in posts]
    usual_gap_ms = float(np.median(np.diff(times_ms))) if len(posts) > 1 else 0
    idle_ms = max(_IDLE_MS, _IDLE_USUAL_GAPS * usual_gap_ms)
    members: dict[int, list[Post]] = {}
    labels = cluster((post.text for post in posts), times_ms, idle_ms=idle_ms)
    for post, label in zip(posts, labels, strict=True):
        members.setdefault(label, []).append(post)
    events = [burst for cluster in members.values() for burst in _bursts(cluster)]
    events.sort(key=lambda event: (-len(event), event[0]))

    least = min_size or math.ceil(math.sqrt(len(posts)) / 4)
    large = [event for event in events if len(event) >= least]
    return large if large or min_size else events[:_FALLBACK_EVENTS]


def _bursts(posts: list[Post]) -> list[list[Post]]:
    """Cut a cluster at each lull between two bursts: two storms are told in the same words."""
    bursts, uncut = [], [posts]
    while uncut:
        posts = uncut.pop()
        cut = _lull(np.array([post.time_ms for post in posts])) if len(posts) > _LEAST_BURST else 0
        if cut:
            uncut += posts[:cut], posts[cut:]
        else:
            bursts.append(posts)
    return bursts


def _lull(times_ms: NDArray[np.int64]) -> int:
    """The position of the first post after the deepest lull, or 0 if there is none."""

    def posts_a_day(around_ms: NDArray[np.int64]) -> NDArray[np.intp]:
        """Over a whole day, so that a night is no lull."""
        start, end = (times_ms.searchsorted(around_ms + side * _DAY_MS // 2) for side in (-1, 1))
        return end - start

    rate, between = posts_a_day(times_ms), posts_a_day((times_ms[:-1] + times_ms[1:]) // 2)
    before, after = np.maximum.accumulate(rate)[:-1], np.maximum.accumulate(rate[::-1])[::-1][1:]
    lesser_peak = np.minimum(before, after)
    depth = np.where(lesser_peak >= _LEAST_BURST, between / lesser_peak, 1)
    return int(depth.argmin()) + 1 if depth.min() < _LULL_SHARE else 0


def describe(posts: list[Post], tree: geo.Tree, top: int = 5, method: str = "rerank") -> Event:
    """One event's posts, in order of time, as the command prints them."""
    leaves = np.array([post.leaf for post in posts if post.leaf != geo.NO_LEAF], np.intp)
    regions = list(_main_regions(tree, leaves)) if len(leaves) else []
    texts, retweet = [post.text for post in posts], [post.retweet for post in posts]
    chosen = select(texts, retweet, top, method, [region.name for region in regions])
    return Event(
        size=len(posts),
        terms=chosen.terms,
        start=_EPOCH + timedelta(milliseconds=posts[0].time_ms),
        end=_EPOCH + timedelta(milliseconds=posts[-1].time_ms),
        located=len(leaves),
        regions=regions,
        posts=[EventPost(posts[index].id, posts[index].text) for index in chosen.posts],
    )


def _main_regions(tree: geo.Tree, leaves: NDArray[np.intp]) -> Iterator[EventRegion]:
    """The smallest regions that each hold a fifth of the posts, so that no two overlap."""
    counts = tree.totals(np.bincount(leaves, minlength=tree.leaf_count))
    large = np.flatnonzero((counts >= _MAIN_REGION_SHARE * len(leaves)) & (tree.role != "coarse"))
    smallest = np.setdiff1d(large, tree.parent[large])
    for node in smallest[np.argsort(-counts[smallest], kind="stable")]:
        yield EventRegion(**msgspec.structs.asdict(tree.regions[node]), count=int(counts[node]))
