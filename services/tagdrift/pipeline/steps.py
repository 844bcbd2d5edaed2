"""The steps that close a period. Live and replay differ only in who runs them, and when.

    1. fold      by shard     chunks to frames
    2. record    one worker   what all shards must agree on
    3. test      by shard     frames to findings
    4. tell      one worker   findings to stories and alerts
    5. measure   by shard     the six measures of each day's pairs; it needs only the test

A step needs the one before it to be done on every shard, for this period and all earlier ones;
telling a whole day also needs the earlier days to be measured. Each depends on stored data
alone, so it may be repeated, and may store nothing.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date

from tagdrift.geo import Geography
from tagdrift.movement import measure
from tagdrift.pipeline import folding, layout
from tagdrift.pipeline.alert import Alert
from tagdrift.pipeline.archive import ALL_SHARDS, Archive, periods_of
from tagdrift.pipeline.calendar import Period
from tagdrift.pipeline.comparison import Comparison
from tagdrift.pipeline.detection import detect
from tagdrift.pipeline.mentions import Mentions
from tagdrift.pipeline.recording import make_record
from tagdrift.pipeline.records import Finding, Score, StoredAlert, Told
from tagdrift.pipeline.store import Blob, Store
from tagdrift.pipeline.telling import Telling
from tagdrift.pipeline.topic import STREAM
from tagdrift.settings.rules import Rules

_TOPICS_A_BATCH = 2_000


class Steps:
    """It caches what it reads: make a new one after the store was rolled back.

    `progress` is called every few seconds of a long step.
    """

    def __init__(
        self,
        store: Store,
        geography: Geography,
        rules: Rules,
        progress: Callable[[], None] = lambda: None,
    ) -> None:
        self.archive = Archive(store, geography)
        self._store, self._geography, self._rules, self._progress = (
            store,
            geography,
            rules,
            progress,
        )
        self._calendar = self.archive.calendar(rules)
        self._last_read: Mentions | None = None

    def periods(self, day: date) -> list[Period]:
        """An open day's periods that have work, so far. The steps do nothing for the others."""
        lanes = self._store.lanes(day)
        return [period for period in periods_of(day) if not lanes.isdisjoint(layout.lanes(period))]

    def fold(self, period: Period, shards: Sequence[int]) -> None:
        if not (period.is_day or "hours" in self._rules.spans):
            return
        mentions = self._mentions(period)
        if (tracking := mentions.tracking()) is None:
            return
        blobs = {}
        for some in folding.passes(mentions, sorted(shards)):
            folded = folding.fold_shards(mentions, some, self._geography.tree.leaf_count)
            for shard, frames in folded.items():
                blobs[layout.blob(layout.FRAMES, period, shard)] = frames.to_bytes()
            self._progress()
        if STREAM.shard in shards:
            tally = folding.tally(self._store, self._geography, self._calendar, mentions, tracking)
            blobs[layout.blob(layout.TALLY, period, STREAM.shard)] = layout.pack(tally)
        self._put(period, blobs)

    def record(self, period: Period) -> None:
        # The first record stands, so that all shards of a period agree, even mid-deploy.
        if not self.archive.record(period) and (
            record := make_record(self.archive, self._calendar, period, self._rules)
        ):
            self._put(period, {layout.blob(layout.RECORD, period): layout.pack(record)})

    def test(self, period: Period, shards: Sequence[int]) -> None:
        if not (record := self.archive.record(period)):
            return
        results: dict[Blob, list[Score | Finding]] = defaultdict(list)
        size = max(len(ALL_SHARDS) * _TOPICS_A_BATCH // max(sum(record.topics), 1), 1)
        for start in range(0, len(shards), size):
            scores, findings = detect(self.archive, record, sorted(shards)[start : start + size])
            for score in scores:
                results[layout.blob(layout.SCORES, period, score.topic.shard)].append(score)
            for finding in findings:
                results[layout.blob(layout.FINDINGS, period, finding.topic.shard)].append(finding)
            self._progress()
        self._put(period, {blob: layout.pack(rows) for blob, rows in results.items()})

    def tell(
        self,
        period: Period,
        publish: Callable[[list[Alert]], None] = lambda alerts: None,
        precedent: Told | None = None,
    ) -> list[Alert]:
        """Builds the alerts, has them published, and only then stores them.

        `precedent` stands in for the posts of a day that was closed, as in a sweep.
        """
        stored: list[StoredAlert] = []
        told = Told([], [])
        if record := self.archive.record(period):
            stored, told = Telling(self.archive, record, self._mentions(period), precedent).tell()
        if not told.sightings:
            publish([])
            return []
        texts = {post.id: post.text or "" for each in stored for post in each.alert.posts}
        alerts = [self.archive.shown(each, texts) for each in stored]
        publish(alerts)
        bare = [StoredAlert(s.alert.without_text(), s.post_keys, s.frames) for s in stored]
        blobs = {layout.TOLD: layout.pack(told), layout.ALERTS: layout.pack(bare)}
        self._store.put(
            period.day,
            {layout.blob(what, period): data for what, data in blobs.items()},
            {layout.name(layout.SHOWN, period): layout.pack(texts)} if texts else {},
        )
        return alerts

    def measure(self, period: Period, shards: Sequence[int]) -> None:
        record = self.archive.record(period) if period.is_day else None
        if not record or not record.hours:
            return
        rules, blobs = record.rules, {}
        for shard in shards:
            measured = dict(self.archive.measures(period.day, shard))
            for score in self.archive.tested(period.day, shard):
                is_wanted = score.reason == "moved" or (
                    rules.measures == "all" and score.topic.hashtag is not None
                )
                if is_wanted and score.topic not in measured:
                    frames = Comparison.of(self.archive, score.topic, record.bases[0]).frames
                    scores = measure(self._geography, *frames, unnormalised=rules.unnormalised_emd)
                    measured[score.topic] = scores
                    self._progress()
            if measured:
                blob = layout.blob(layout.MEASURES, period, shard)
                blobs[blob] = layout.pack(list(measured.items()))
        self._put(period, blobs)

    def close(self, day: date) -> None:
        """Once a day is told, its chunks and all text but the alerts' are dropped."""
        self._last_read = None
        self._store.close(day)
        self._store.drop_texts(day, [layout.name(layout.SHOWN, p) for p in periods_of(day)])

    def forget_hours(self, day: date) -> None:
        """Drops a day's hourly frames, which nothing reads once the next day is closed."""
        blobs = [
            layout.blob(what, period, shard)
            for what in (layout.FRAMES, layout.FINDINGS)
            for period in periods_of(day)[:-1]
            for shard in ALL_SHARDS
        ]
        self._store.drop(day, blobs)

    def _mentions(self, period: Period) -> Mentions:
        if self._last_read is None or self._last_read.period != period:
            self._last_read = Mentions(self._store, self._geography, period)
        return self._last_read

    def _put(self, period: Period, blobs: dict[Blob, bytes]) -> None:
        if blobs:
            self._store.put(period.day, blobs, {})
