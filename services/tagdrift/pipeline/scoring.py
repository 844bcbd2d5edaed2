"""Frames in, alerts out: compares each hashtag of a closed day with the day before."""

import hashlib
from collections.abc import Iterable
from datetime import date
from functools import cached_property, partial

import msgspec
import numpy as np
from numpy.typing import NDArray

from tagdrift.geo import load_geography
from tagdrift.movement import Scores, Verdict, flows, judge, measure, sentence, summarise
from tagdrift.pipeline import layout
from tagdrift.pipeline.alert import Alert, AlertPost, Count, Episode, Unusualness
from tagdrift.pipeline.archive import Archive, Pair, earlier_days
from tagdrift.pipeline.calendar import ONE_DAY
from tagdrift.pipeline.closing import comparable, fix_record
from tagdrift.pipeline.frames import hour_list
from tagdrift.pipeline.layout import SHARDS, shard_of
from tagdrift.pipeline.records import STREAM, Score, StoredAlert
from tagdrift.pipeline.store import Store
from tagdrift.pipeline.witnesses import representative_posts
from tagdrift.settings.rules import Rules

MIN_HISTORY_DAYS = 7


class Scoring:
    """Some shards of one closed day. Their earlier days must have been finished.

    `alerts` does only what the alerts need, so that they go out first; `finish` does the rest.
    Pass an `Archive` in place of the store to share its cache between days.
    """

    def __init__(self, store: Store | Archive, day: date, shards: Iterable[int], rules: Rules):
        self._archive = store if isinstance(store, Archive) else Archive(store)
        self._day, self._shards = day, sorted(shards)
        self._record = fix_record(self._archive, day, rules)
        self._rules = self._record.rules  # so that all shards of a day agree, even mid-deploy

    def alerts(self) -> list[Alert]:
        """By hashtag, after any stream shift, with the text of their posts."""
        return [stored.alert for stored in self._alerts.values()]

    def finish(self) -> None:
        """Measures the hashtags that did not alert, and stores every score and alert."""
        blobs, texts = {}, {}
        for shard in self._shards:
            scores = [
                self._score(hashtag) for hashtag in self._verdicts if shard_of(hashtag) == shard
            ]
            blobs[layout.SCORES.format(shard)] = layout.pack(scores) if scores else _NO_SCORES
            if own := [self._alerts[score.hashtag] for score in scores if score.since]:
                bare = [StoredAlert(s.alert.without_text(), s.post_keys) for s in own]
                blobs[layout.ALERTS.format(shard)] = layout.pack(bare)
                shown = {post.id: post.text for s in own for post in s.alert.posts}
                texts[layout.SHOWN.format(shard)] = layout.pack(shown)
        self._archive.store.put(self._day, blobs, texts)

    @cached_property
    def _verdicts(self) -> dict[str, Verdict]:
        verdicts, stream = {}, self._record.stream
        if stream and shard_of(STREAM) in self._shards:
            verdicts[STREAM] = stream.shift.verdict()
        for hashtag in comparable(self._archive, self._day, self._shards, self._rules):
            before, after = self._pair(hashtag)
            if before.any() and after.any():
                verdicts[hashtag] = judge(
                    before,
                    after,
                    alpha=self._rules.alpha,
                    min_shift=self._rules.min_shift,
                    history=partial(self._history, hashtag),
                    stream=stream.shift if stream else None,
                )
        return verdicts

    @cached_property
    def _alerts(self) -> dict[str, StoredAlert]:
        moved = [hashtag for hashtag, verdict in self._verdicts.items() if verdict.moved]
        alerts = {hashtag: self._alert(hashtag) for hashtag in moved}
        moves = {hashtag: alerts[hashtag].flows for hashtag in moved if hashtag != STREAM}
        chosen = representative_posts(self._archive.store, self._day, moves)
        stored = {}
        for hashtag, alert in alerts.items():
            posts: dict[int, AlertPost] = chosen.get(hashtag, {})
            alert.posts = list(posts.values())
            stored[hashtag] = StoredAlert(alert, list(posts))
        return stored

    def _alert(self, hashtag: str) -> Alert:
        before, after = self._pair(hashtag)
        verdict, day, rules = self._verdicts[hashtag], self._day, self._rules
        count, scores = self._measure(hashtag)
        moves = flows(before, after, verdict)
        yesterday = self._archive.score(hashtag, day - ONE_DAY)
        since = yesterday and yesterday.since
        identity = msgspec.json.encode([hashtag, day, rules.timezone, rules.count])
        return Alert(
            schema_version=1,
            id=hashlib.sha256(identity).hexdigest()[:20],
            kind="stream_shift" if hashtag == STREAM else "movement",
            hashtag=hashtag or None,
            day=day,
            previous_day=day - ONE_DAY,
            hours=hour_list(self._record.hours),
            count=count,
            p_value=verdict.p_value,
            shift=verdict.shift,
            scores=scores,
            flows=moves,
            summary=summarise(load_geography(), before, after, self._weights, rules.summary_size),
            text=sentence(f"#{hashtag}" if hashtag else "The whole stream", before, after, moves),
            unusual=self._unusualness(hashtag, scores),
            episode=Episode("continues", since) if since else Episode("opens", day),
            posts=[],
            settings=rules,
        )

    def _score(self, hashtag: str) -> Score:
        if stored := self._alerts.get(hashtag):
            count, scores, since = (
                stored.alert.count,
                stored.alert.scores,
                stored.alert.episode.since,
            )
        else:
            (count, scores), since = self._measure(hashtag), None
        verdict = self._verdicts[hashtag]
        return Score(hashtag, count, verdict.p_value, verdict.shift, verdict.reason, scores, since)

    def _measure(self, hashtag: str) -> tuple[Count, Scores]:
        pair = self._pair(hashtag)
        count = Count(*(int(counts.sum()) for counts in pair))
        return count, measure(load_geography(), *pair, unnormalised=self._rules.unnormalised_emd)

    def _pair(self, hashtag: str) -> Pair:
        return self._archive.pair(hashtag, self._day)

    @cached_property
    def _weights(self) -> NDArray[np.float64]:
        return self._archive.weights(self._day)

    def _earlier_scores(self, hashtag: str) -> dict[date, Score]:
        scores = {day: self._archive.score(hashtag, day) for day in earlier_days(self._day)}
        return {day: score for day, score in scores.items() if score}

    def _history(self, hashtag: str) -> list[Pair]:
        """Earlier pairs, but for those on which the whole stream shifted under the hashtag."""
        days = [
            day for day in self._earlier_scores(hashtag) if day - ONE_DAY in earlier_days(self._day)
        ]
        calm = [day for day in days if (record := self._archive.record(day)) and not record.stream]
        return [self._archive.pair(hashtag, day) for day in calm]

    def _unusualness(self, hashtag: str, scores: Scores) -> Unusualness:
        earlier = [score.scores.emd_log for score in self._earlier_scores(hashtag).values()]
        days, lower = len(earlier), sum(value < scores.emd_log for value in earlier)
        if days < MIN_HISTORY_DAYS:
            return Unusualness(days, None, "Too little history to say how unusual this is.")
        share = "all" if lower == days else f"{lower} of"
        text = f"Moved more than on {share} its {days} earlier days."
        return Unusualness(days, round(100 * lower / days, 1), text)


_NO_SCORES = layout.pack([])


def forget_texts(store: Store, day: date) -> None:
    """Once every shard is finished, only the text that alerts show is still needed."""
    store.drop_texts(day, keep=[layout.SHOWN.format(shard) for shard in range(SHARDS)])
