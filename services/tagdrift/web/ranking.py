"""The list of topics: each one's count over many days, those that alerted first."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct
from numpy.typing import NDArray

from tagdrift.pipeline.archive import Archive
from tagdrift.pipeline.topic import KINDS, STREAM, Keys, Topic, kinds_of
from tagdrift.web.history import was_counted

_MERGE_ROWS = 2_000_000  # bounds the memory that summing takes


class TopicFilter(NamedTuple):
    """Its strings are folded. One that is empty keeps everything."""

    search: str = ""
    prefix: str = ""
    name: str = ""
    kinds: Collection[str] = KINDS

    def keeps(self, topic: Topic) -> bool:
        return (
            topic.kind in self.kinds
            and self.search in topic.name
            and topic.name.startswith(self.prefix)
            and self.name in ("", topic.name)
        )


class TopicCard(Struct):
    topic: Topic
    hashtag: str | None
    count: int
    alerts: int


class Totals(NamedTuple):
    """Each topic's count, summed over some closed days."""

    keys: Keys  # ascending
    counts: NDArray[np.int64]
    names: pa.Array  # blank for a word that was too rare to be named on any of them

    @classmethod
    def of(cls, archive: Archive, days: Sequence[date]) -> "Totals":
        parts = [
            cls(np.empty(0, np.uint64), np.empty(0, np.int64), pa.array([], pa.large_string()))
        ]
        unmerged = 0
        for day in days:
            frames = archive.frames(day)
            counted = (frames.keys != STREAM.key) | was_counted(archive, STREAM, day)
            lines = pc.split_pattern(pa.array([frames.names], pa.large_string()), "\n").flatten()
            parts.append(cls(frames.keys, frames.sizes * counted, lines[:-1]))
            if (unmerged := unmerged + len(frames.keys)) > _MERGE_ROWS:
                parts, unmerged = [cls._merged(parts)], 0
        return cls._merged(parts)

    @classmethod
    def _merged(cls, parts: Sequence["Totals"]) -> "Totals":
        listed = np.concatenate([part.keys for part in parts])
        keys, example, number = np.unique(listed, return_index=True, return_inverse=True)
        counts = np.bincount(number, np.concatenate([part.counts for part in parts]))
        names = pa.concat_arrays([part.names for part in parts])
        named = np.flatnonzero(pc.binary_length(names))
        example[number[named]] = named
        return cls(keys, counts.astype(np.int64), names.take(example))

    def ranked(
        self, alerted: Iterable[Topic], wanted: TopicFilter, limit: int
    ) -> tuple[int, list[TopicCard]]:
        """How many topics match, and the first: those that alerted, then the most used."""
        alerts = Counter(filter(wanted.keeps, alerted))
        keys = np.array([topic.key for topic in alerts], np.uint64)
        rows = np.flatnonzero(np.isin(self.keys, keys))
        counts = dict(zip(self.keys[rows].tolist(), self.counts[rows].tolist(), strict=True))
        cards = [TopicCard(t, t.hashtag, counts.get(t.key, 0), n) for t, n in alerts.items()]
        cards.sort(key=lambda card: (-card.count, card.topic))

        quiet = np.setdiff1d(self._matching(wanted), rows, assume_unique=True)
        most_used = quiet[np.argsort(-self.counts[quiet], kind="stable")[:limit]]
        for row in most_used.tolist():
            topic = Topic(KINDS[kinds_of(self.keys[row])], self.names[row].as_py())
            cards.append(TopicCard(topic, topic.hashtag, int(self.counts[row]), 0))
        return len(alerts) + len(quiet), cards[:limit]

    def _matching(self, wanted: TopicFilter) -> NDArray[np.intp]:
        """The rows that `wanted.keeps`, for all at once."""
        keep = np.isin(kinds_of(self.keys), [KINDS.index(kind) for kind in wanted.kinds])
        keep &= (np.asarray(pc.binary_length(self.names)) > 0) | (self.keys == STREAM.key)
        keep &= self.counts > 0
        tests = pc.match_substring, pc.starts_with, pc.equal
        for test, text in zip(tests, (wanted.search, wanted.prefix, wanted.name), strict=True):
            if text:
                keep &= np.asarray(test(self.names, text))
        return np.flatnonzero(keep)
