"""Replays files: reads them in any order, then closes and scores every day."""

import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from tagdrift.errors import TagdriftError
from tagdrift.pipeline import SHARDS, Alert, Archive, Packer, archive_gaps
from tagdrift.posts import Reject, blocks, total_size
from tagdrift.replay import outputs
from tagdrift.replay.steps import Read, Run, Steps, pool
from tagdrift.settings.reading import Reading
from tagdrift.settings.rules import Rules
from tagdrift.store.embedded import EmbeddedStore

# Less input than this is done before more processes would have started.
_BYTES_PER_WORKER = 8 << 20

Progress = Callable[[str, int, int], None]
"""Told the stage, how much of it is done, and how much there is."""


@dataclass(frozen=True)
class Replay:
    """A finished replay whose post text can still be read."""

    folder: Path  # files written here are moved to the output folder with the rest
    archive: Archive
    alerts: list[Alert]
    totals: dict[str, Any]
    warnings: list[Reject]  # each file's first post to be kept despite each kind of damage


@contextmanager
def replaying(
    files: Sequence[str],
    out: Path,
    rules: Rules,
    reading: Reading,
    workers: int = 0,
    progress: Progress = lambda stage, done, total: None,
) -> Iterator[Replay]:
    """Runs the replay. `out` changes only once the block has ended without an error."""
    pieces, size = blocks(files, reading, rules.timezone), total_size(files)
    workers = workers or min(_cores(), SHARDS, 1 + size // _BYTES_PER_WORKER)
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".replay-", dir=out) as scratch:
        folder, spill = Path(scratch, "out"), Path(scratch, "spill.sqlite")
        folder.mkdir()
        EmbeddedStore(folder / outputs.FRAMES, spill).release()
        with pool(workers, folder / outputs.FRAMES, spill, rules) as run:
            store = EmbeddedStore(folder / outputs.FRAMES, spill)
            read = _gather(
                run(Steps.read, pieces),
                folder / outputs.REJECTS,
                lambda done: progress("Reading", done, size),
            )
            packer = Packer(rules)
            for gap in archive_gaps(packer.calendar, min(read.span_ms), max(read.span_ms)):
                store.append(packer.gap(*gap))
            _close_and_score(store, run, workers, progress)
        archive = Archive(store)
        alerts, totals = outputs.write(folder, archive, read.others)
        yield Replay(folder, archive, alerts, totals, list(read.warnings.values()))
        store.finish()
        (out / outputs.PLOT).unlink(missing_ok=True)  # it shows the scores that are being replaced
        for written in folder.iterdir():
            written.replace(out / written.name)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass
class _Gathered:
    """What the blocks held besides posts, and the time that the posts span."""

    others: Counter[str] = field(default_factory=Counter)
    warnings: dict[tuple[str, str], Reject] = field(default_factory=dict)
    span_ms: list[int] = field(default_factory=list)


def _gather(reads: Iterable[Read], rejects: Path, progress: Callable[[int], None]) -> _Gathered:
    gathered, done, first_reject = _Gathered(), 0, ""
    with rejects.open("wb") as file:
        for read in reads:
            gathered.others.update(control=read.control, rejected=len(read.rejects))
            gathered.span_ms += read.span_ms
            for warning in read.warnings:
                gathered.warnings.setdefault((warning.source, warning.reason), warning)
            file.write(msgspec.json.Encoder().encode_lines(read.rejects))
            if read.rejects and not first_reject:
                first_reject = f"; {read.rejects[0]}"
            progress(done := done + read.size)
    if not gathered.span_ms:
        raise TagdriftError(f"the input holds no posts{first_reject}")
    return gathered


def _close_and_score(store: EmbeddedStore, run: Run, workers: int, progress: Progress) -> None:
    days = store.open_days()
    for stage, step in (("Closing days", Steps.fold), ("Checking coverage", Steps.record)):
        for done, _ in enumerate(run(step, days), 1):
            progress(stage, done, len(days))
    # A day's scores rest on the day before's, so it is the shards that run side by side.
    for done, day in enumerate(days, 1):
        list(run(Steps.score, [(day, range(first, SHARDS, workers)) for first in range(workers)]))
        progress("Scoring", done, len(days))
