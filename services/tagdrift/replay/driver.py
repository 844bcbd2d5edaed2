"""Replays files: reads them in any order, then closes every hour and day."""

import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec

from tagdrift.errors import TagdriftError
from tagdrift.geo import load_geography
from tagdrift.pipeline import SHARDS, Alert, Archive, Packer, Period, archive_gaps
from tagdrift.posts import Reject, blocks, total_size
from tagdrift.replay import outputs, ownership
from tagdrift.replay.workers import Read, Run, Share, Worker, pool
from tagdrift.settings.reading import Reading
from tagdrift.settings.rules import Rules
from tagdrift.store.embedded import EmbeddedStore

# Less input than this is done before more processes would have started.
_BYTES_PER_WORKER = 8 << 20
_HOURS_A_PIECE = 6  # neighbours share their earlier windows, which a worker has cached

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
    notes: list[str]  # the formats and columns that were taken


@contextmanager
def replaying(
    files: Sequence[Any],
    out: Path,
    rules: Rules,
    reading: Reading,
    workers: int = 0,
    progress: Progress = lambda stage, done, total: None,
    *,
    about: Mapping[str, Any] | None = None,
    frames_only: bool = False,
) -> Iterator[Replay]:
    """Runs the replay. `out` changes only once the block has ended without an error.

    `files` holds paths or tables. `about` is added to the totals. `frames_only` tests nothing.
    """
    geography = load_geography(rules.geography)
    stale = ownership.replaceable(out, [file for file in files if isinstance(file, str)])
    pieces, size = blocks(files, reading, rules.timezone), total_size(files)
    workers = workers or min(_cores(), SHARDS, 1 + size // _BYTES_PER_WORKER)
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".replay-", dir=out) as scratch:
        folder, spill = Path(scratch, "out"), Path(scratch, "spill.sqlite")
        folder.mkdir()
        EmbeddedStore(folder / outputs.FRAMES, spill).release()
        with pool(workers, folder / outputs.FRAMES, spill, geography, rules) as (own, run):
            read = _gather(
                run(Worker.read, pieces),
                folder / outputs.REJECTS,
                lambda done: progress("Reading", done, size),
            )
            packer = Packer(geography, rules)
            for gap in archive_gaps(packer.calendar, min(read.span_ms), max(read.span_ms)):
                own.store.append(packer.gap(*gap))
            _close_days(own, run, workers, progress, frames_only)
        del own, run  # and with them a cache of frames, before the report fills another
        store = EmbeddedStore(folder / outputs.FRAMES, spill)
        try:
            store.put_note(outputs.GEOGRAPHY, geography.to_bytes())
            archive = Archive(store, geography)
            alerts, totals = outputs.write(folder, archive, read.others, about or {})
            yield Replay(folder, archive, alerts, totals, [*read.warnings.values()], read.notes)
            ownership.sign(folder, store)
            store.finish()
        finally:
            store.release()
        for file in stale:
            if not (folder / file.name).exists():
                file.unlink()
        for written in folder.iterdir():
            written.replace(out / written.name)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass
class _Gathered:
    """What the blocks held besides posts, and the time that the posts span."""

    others: Counter[str] = field(default_factory=Counter)
    warnings: dict[tuple[str, str], Reject] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    span_ms: list[int] = field(default_factory=list)


def _gather(reads: Iterable[Read], rejects: Path, progress: Callable[[int], None]) -> _Gathered:
    gathered, done, first_reject = _Gathered(), 0, ""
    with rejects.open("wb") as file:
        for read in reads:
            gathered.others.update(control=read.control, rejected=len(read.rejects))
            gathered.span_ms += read.span_ms
            gathered.notes += filter(None, [read.note])
            for warning in read.warnings:
                gathered.warnings.setdefault((warning.source, warning.reason), warning)
            file.write(msgspec.json.Encoder().encode_lines(read.rejects))
            if read.rejects and not first_reject:
                first_reject = f"; {read.rejects[0]}"
            progress(done := done + read.size)
    if not gathered.span_ms:
        raise TagdriftError(f"the input holds no posts{first_reject}")
    return gathered


def _close_days(own: Worker, run: Run, workers: int, progress: Progress, frames_only: bool) -> None:
    days = own.store.open_days()
    pieces: list[list[Period]] = []
    for day in days:
        hours = [period for period in own.steps.periods(day) if not period.is_day]
        pieces += [hours[at : at + _HOURS_A_PIECE] for at in range(0, len(hours), _HOURS_A_PIECE)]
        pieces.append([Period(day)])
    for stage, step in [("Folding", Worker.fold), ("Comparing", Worker.record)][: 2 - frames_only]:
        for done, _ in enumerate(run(step, pieces), 1):
            progress(stage, done, len(pieces))
    shares = [share for periods in pieces for share in _shares(periods, workers)]
    # Only telling must go in order, and it does so here while the workers test what follows.
    for done, share in enumerate(run(Worker.test, shares), 1):
        for period in share.periods if share.shards.stop == SHARDS else ():
            own.steps.tell(period)
            if period.is_day:
                own.steps.close(period.day)
        progress("Testing", done, len(shares))


def _shares(periods: list[Period], workers: int) -> list[Share]:
    """A whole day takes longest to test and measure, so each worker gets two turns at it."""
    count = min(2 * workers, SHARDS) if workers > 1 and periods[0].is_day else 1
    bounds = (SHARDS * share // count for share in range(count + 1))
    return [Share(periods, range(*pair)) for pair in pairwise(bounds)]
