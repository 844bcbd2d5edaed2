"""Closes a day: folds its chunks, then fixes the record that every scorer reads."""

from collections.abc import Iterable, Mapping
from datetime import date

import msgspec
import numpy as np
import xxhash

from tagdrift.geo import METHODS, tree
from tagdrift.movement import stream_shift
from tagdrift.pipeline import coverage, layout
from tagdrift.pipeline.archive import Archive, earlier_days
from tagdrift.pipeline.calendar import DAY_MINUTES, ONE_DAY, Calendar
from tagdrift.pipeline.folding import fold_ledger, fold_mentions
from tagdrift.pipeline.layout import SHARDS
from tagdrift.pipeline.records import DayRecord, Tally, WholeStream, to_bytes
from tagdrift.pipeline.store import Store, Text, Writes
from tagdrift.settings.rules import Rules

STREAM_SAMPLE = 300  # hashtags enough to tell whether most of them shifted alike


def fold_day(store: Store, day: date, rules: Rules, cutoffs: Mapping[int, int]) -> None:
    """Replaces the day's chunks with its frames. Safe to repeat, and days may come in any order."""
    blobs, largest, hashtags = {}, [0] * SHARDS, 0
    for shard in range(SHARDS):
        folded = fold_mentions(store.chunks(day, layout.MENTIONS.format(shard)))
        if folded is None:
            continue
        sizes = folded.frames.sizes()
        largest[shard], hashtags = int(sizes.max()), hashtags + len(sizes)
        in_tail = sizes < layout.TAIL_SIZE
        for name, wanted in ((layout.FRAMES, ~in_tail), (layout.TAIL, in_tail)):
            if wanted.any():
                blobs[name.format(shard)] = folded.frames.select(wanted).to_bytes()
        if largest[shard] >= rules.min_count:
            witnesses = folded.witnesses.select(sizes >= rules.min_count).to_bytes()
            data = msgspec.msgpack.encode((folded.text_names, witnesses))
            # Ahead of the close, which would otherwise carry a row for each post in one command.
            store.append(Writes(texts=[Text(day, layout.WITNESSES.format(shard), data)]))

    posts, duplicates = fold_ledger(store.chunks(day, layout.LEDGER))
    gaps = [msgspec.msgpack.decode(gap) for gap in store.chunks(day, layout.GAPS)]
    calendar = Calendar(rules.timezone)
    in_gap = coverage.minutes_in(gaps, calendar, calendar.start_ms(day), calendar.end_ms(day))
    methods = np.bincount(posts["method"], minlength=len(METHODS)).tolist()
    tally = Tally(
        methods=dict(zip(METHODS, methods, strict=True)),
        duplicates=duplicates,
        hashtags=hashtags,
        largest=largest,
        by_county=to_bytes(np.bincount(posts["county"] + 1, minlength=tree().leaf_count + 1)[1:]),
        by_minute=to_bytes(np.bincount(posts["minute"], minlength=DAY_MINUTES)),
        in_gap=in_gap.tobytes(),
        gapped=bool(gaps),
        cutoffs=dict(sorted(cutoffs.items())),
    )
    store.close(day, {**blobs, layout.TALLY: layout.pack(tally)})


def fix_record(archive: Archive, day: date, rules: Rules) -> DayRecord:
    """The day's record, made now if need be, from this day's and earlier days' frames alone."""
    if record := archive.record(day):
        return record
    hours = common_hours(archive, day - ONE_DAY, day)
    scored = comparable(archive, day, range(SHARDS), rules)
    sample = sorted(scored, key=lambda hashtag: xxhash.xxh3_64_intdigest(hashtag.encode()))
    pairs = [archive.pair_on(hours, hashtag, day) for hashtag in sample[:STREAM_SAMPLE]]
    pairs = [pair for pair in pairs if all(counts.any() for counts in pair)]
    stream = None
    if shift := stream_shift(pairs, alpha=rules.alpha, min_shift=rules.min_shift):
        stream = WholeStream(shift, *map(to_bytes, np.sum(pairs, axis=0)))
    record = DayRecord(rules, hours, stream)
    archive.store.put(day, {layout.RECORD: layout.pack(record)}, {})
    return record


def common_hours(archive: Archive, first_day: date, second_day: date) -> int:
    """A mask of the hours that both days cover; none if either is unknown."""
    first, second = archive.tally(first_day), archive.tally(second_day)
    if not first or not second:
        return 0
    before = first.capture()
    if not any(map(archive.tally, earlier_days(first_day))):
        # A capture begins with its first post, also when it resumes after a long break.
        before = coverage.Capture(before.posts, before.in_gap | (before.posts.cumsum() == 0))
    history = [t.capture() for t in map(archive.tally, earlier_days(second_day)) if t]
    return coverage.common_hours(before, second.capture(), history)


def comparable(archive: Archive, day: date, shards: Iterable[int], rules: Rules) -> list[str]:
    """The wanted hashtags that reach `min_count` on this day and the one before, by name."""
    hashtags: set[str] = set()
    for shard in shards:
        if today := archive.sizes(day, shard, rules.min_count):
            hashtags |= today.keys() & archive.sizes(day - ONE_DAY, shard, rules.min_count)
    return sorted(rules.wanted(hashtags))
