"""Builds the alert for a finding. Live, replay, `sweep` and `compare` all come here."""

import hashlib
from collections.abc import Sequence

import msgspec
import numpy as np

from tagdrift.movement import Flow, Scores, flows, measure, sentence, summarise
from tagdrift.movement.flows import from_elsewhere
from tagdrift.pipeline import layout
from tagdrift.pipeline.alert import Alert, Count, Unusualness
from tagdrift.pipeline.archive import Archive, earlier_days
from tagdrift.pipeline.comparison import matrices
from tagdrift.pipeline.evidence import Examples
from tagdrift.pipeline.records import Finding
from tagdrift.pipeline.stories import Lead
from tagdrift.pipeline.topic import STREAM, Topic
from tagdrift.settings.rules import Rules

MIN_HISTORY_DAYS = 7
MAX_RELATED = 20
_CARRIERS = 3
_CARRIER_SHARE = 0.05  # of the stream's authors where it gained
_ONE_RETWEET = 0.5


def alert_id(finding: Finding, rules: Rules) -> str:
    """A day's alert of a hashtag, a group or the stream keeps the id that format 1 gave it."""
    period, topic = finding.basis.after[-1], finding.topic
    identity: list[object] = [topic.name, period.day, rules.timezone, rules.count]
    if topic.kind == "word" or finding.basis.span != "day":
        identity += [topic.kind, finding.basis.span, period.hour]
    return hashlib.sha256(msgspec.json.encode(identity)).hexdigest()[:20]


def build_alert(
    archive: Archive,
    rules: Rules,
    lead: Lead,
    examples: Examples | None = None,
    carriers: Sequence[Topic] = (),
) -> Alert:
    finding, geography = lead.finding, archive.geography
    basis, topic, period = finding.basis, finding.topic, finding.basis.after[-1]
    before, after, early, late = (
        frame.dense(geography.tree.leaf_count) for frame in (*finding.frames, *finding.tested)
    )
    tested = early, late
    moves = flows(geography, *tested, [*finding.changed.gained, *finding.changed.lost])
    measured = tested if finding.is_onset else (before, after)
    scores = measure(geography, *measured, unnormalised=rules.unnormalised_emd)
    if finding.is_onset:
        moves = from_elsewhere(moves) or moves
    last = range(period.hour + 1 - layout.WINDOW_HOURS, period.hour + 1)
    hours = [hour for hour in range(24) if basis.hours >> hour & 1] if period.is_day else last
    one_retweet = bool(examples and examples.one_retweet >= _ONE_RETWEET)
    return Alert(
        schema_version=2,
        id=alert_id(finding, rules),
        story=lead.story or alert_id(finding, rules),
        kind="stream_shift" if topic == STREAM else "onset" if finding.is_onset else "movement",
        topic=topic,
        hashtag=topic.hashtag,
        related=[word.topic for word in lead.related[:MAX_RELATED]],
        span=basis.span,
        window=basis.window,
        day=period.day,
        previous_day=basis.before[0].day,
        hours=archive.calendar(rules).clock_hours(period.day, hours),
        count=Count(int(before.sum()), int(after.sum())),
        p_value=finding.p_value,
        shift=finding.shift,
        scores=scores,
        flows=moves,
        net_of_stream=finding.net_of_stream,
        one_retweet=one_retweet,
        summary=summarise(
            geography, before, after, archive.weights(period.day), rules.summary_size
        ),
        text=_text(archive, lead, moves, carriers, one_retweet),
        unusual=_unusualness(archive, finding, scores),
        episode=lead.review.episode,
        posts=list(examples.posts.values()) if examples else [],
        settings=rules,
    )


def carrying_words(archive: Archive, finding: Finding) -> list[Topic]:
    """The words that gained most authors where the whole stream gained."""
    if "word" not in finding.basis.tracking.kinds:
        return []
    place = finding.changed.place(archive.geography.tree).astype(float)
    least = max(_CARRIER_SHARE * (finding.frames[1].dense(len(place)) @ place), 3)
    gains: list[tuple[float, Topic]] = []
    for frames in archive.parts(finding.basis.after[-1]):
        if words := [topic for _, topic in frames.topics(int(least)) if topic.kind == "word"]:
            keys = np.array([word.key for word in words], np.uint64)
            before, after = matrices(archive, keys, finding.basis)
            gains += zip(
                before @ place * finding.basis.duration - after @ place, words, strict=True
            )
    return [word for loss, word in sorted(gains)[:_CARRIERS] if -loss >= least]


def _text(
    archive: Archive, lead: Lead, moves: list[Flow], carriers: Sequence[Topic], one_retweet: bool
) -> str:
    finding, geography, basis = lead.finding, archive.geography, lead.finding.basis
    before, after = (frame.dense(geography.tree.leaf_count) for frame in finding.frames)
    rate = before * basis.duration
    if finding.is_onset:
        what = sentence.onset_words(geography, moves)
    else:
        # Flows describe even a change that may be noise; the sentence must not assert one.
        told = [] if lead.review.reason == "not_significant" else moves
        what = sentence.movement_words(geography, rate, after, told)
    if lead.review.way_back:
        what = f"{sentence.return_words(lead.review.way_back)}: it {what}"
    if basis.span == "hours":
        what += f" in the last {layout.WINDOW_HOURS} hours"
    elif basis.span == "drift" and len(basis.before + basis.after) == 2:
        what += f" over {abs(basis.after[-1].day - basis.before[0].day).days} days"
    parts = [
        f"{finding.topic} {what}",
        f"activity {sentence.activity_words(rate.sum(), after.sum())}",
    ]
    if carriers:
        parts.append(f"carried by {sentence.join(list(map(str, carriers)))}")
    if one_retweet:
        parts.append("it rests on retweets of one post")
    return "; ".join(parts)


def _unusualness(archive: Archive, finding: Finding, scores: Scores) -> Unusualness:
    topic = finding.topic
    if finding.basis.span != "day" or finding.is_onset:
        return Unusualness(0, None, "Only a move since the day before is ranked among others.")
    measured = (
        archive.measures(day, topic.shard).get(topic)
        for day in earlier_days(finding.basis.after[-1].day)
    )
    earlier = [scores.emd_log for scores in measured if scores]
    days, lower = len(earlier), sum(value < scores.emd_log for value in earlier)
    if days < MIN_HISTORY_DAYS:
        return Unusualness(days, None, "Too little history to say how unusual this is.")
    share = "all" if lower == days else f"{lower} of"
    text = f"Moved more than on {share} its {days} earlier days."
    return Unusualness(days, round(100 * lower / days, 1), text)
