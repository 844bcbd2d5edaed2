"""Replays files: reads them in any order, then closes and scores every day."""

import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from tagdrift.errors import TagdriftError
from tagdrift.pipeline import SHARDS, Alert, Archive, Packer, archive_gaps
from tagdrift.posts import blocks, total_size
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
    size = total_size(files)
    workers = workers or min(_cores(), SHARDS, 1 + size // _BYTES_PER_WORKER)
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".replay-", dir=out) as scratch:
        folder, spill = Path(scratch, "out"), Path(scratch, "spill.sqlite")
        folder.mkdir()
        EmbeddedStore(folder / outputs.FRAMES, spill).release()
        with pool(workers, folder / outputs.FRAMES, spill, rules) as run:
            store = EmbeddedStore(folder / outputs.FRAMES, spill)
            with (folder / outputs.REJECTS).open("wb") as rejects:
                reads = run(Steps.read, blocks(files, reading, rules.timezone))
                others, span_ms = _gather(
                    reads, rejects, lambda done: progress("Reading", done, size)
                )
            packer = Packer(rules)
            for gap in archive_gaps(packer.calendar, *span_ms):
                store.append(packer.gap(*gap))
            _close_and_score(store, run, workers, progress)
        archive = Archive(store)
        yield Replay(folder, archive, *outputs.write(folder, archive, others))
        store.finish()
        for written in folder.iterdir():
            written.replace(out / written.name)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _gather(
    reads: Iterable[Read], rejects: BinaryIO, progress: Callable[[int], None]
) -> tuple[Counter[str], tuple[int, int]]:
    """Counts the records that were not posts, and finds the time that the posts span."""
    counts: Counter[str] = Counter()
    span_ms: list[int] = []
    done, first_reject = 0, ""
    for read in reads:
        counts.update(control=read.control, rejected=len(read.rejects))
        for reject in read.rejects:
            place = {"source": reject.source, "line": reject.line, "reason": reject.reason}
            rejects.write(msgspec.json.encode(place) + b"\n")
            first_reject = first_reject or "; {source}:{line}: {reason}".format(**place)
        span_ms += read.span_ms
        progress(done := done + read.size)
    if not span_ms:
        raise TagdriftError(f"the input holds no posts{first_reject}")
    return counts, (min(span_ms), max(span_ms))


def _close_and_score(store: EmbeddedStore, run: Run, workers: int, progress: Progress) -> None:
    days = store.open_days()
    for stage, step in (("Closing days", Steps.fold), ("Checking coverage", Steps.record)):
        for done, _ in enumerate(run(step, days), 1):
            progress(stage, done, len(days))
    # A day's scores rest on the day before's, so it is the shards that run side by side.
    for done, day in enumerate(days, 1):
        list(run(Steps.score, [(day, range(first, SHARDS, workers)) for first in range(workers)]))
        progress("Scoring", done, len(days))
