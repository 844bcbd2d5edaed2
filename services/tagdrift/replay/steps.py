"""The pieces of a replay, and the pool that spreads them over processes."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, Protocol, TypeVar

from tagdrift.children import end_with_parent
from tagdrift.errors import TagdriftError
from tagdrift.pipeline import Archive, Packer, Scoring, fix_record, fold_day
from tagdrift.posts import Block, Reject, decode
from tagdrift.settings.rules import Rules
from tagdrift.store.embedded import EmbeddedStore

Piece = TypeVar("Piece")
Outcome = TypeVar("Outcome")


@dataclass(slots=True)
class Read:
    """What one block held, besides what went to the store."""

    size: int
    control: int
    rejects: list[Reject]
    warnings: list[Reject]
    span_ms: list[int]  # its first and last post, if it had any


class Steps:
    """One process's view of the replay."""

    def __init__(self, path: Path, spill: Path, rules: Rules) -> None:
        self.store = EmbeddedStore(path, spill)
        self._archive, self._packer, self._rules = Archive(self.store), Packer(rules), rules

    def read(self, block: Block) -> Read:
        batch = decode(block)
        self.store.append(self._packer.pack(batch).writes)
        times = batch.posts.time_ms
        span_ms = [int(times.min()), int(times.max())] if len(times) else []
        return Read(block.size, batch.control, batch.rejects, batch.warnings, span_ms)

    def fold(self, day: date) -> None:
        fold_day(self.store, day, self._rules, cutoffs={})

    def record(self, day: date) -> None:
        fix_record(self._archive, day, self._rules)

    def score(self, piece: tuple[date, range]) -> None:
        Scoring(self._archive, *piece, self._rules).finish()


class Run(Protocol):
    def __call__(
        self, step: Callable[[Steps, Piece], Outcome], pieces: Iterable[Piece]
    ) -> Iterator[Outcome]:
        """The step's outcome for each piece, in order."""


@contextmanager
def pool(workers: int, path: Path, spill: Path, rules: Rules) -> Iterator[Run]:
    if workers == 1:
        steps = Steps(path, spill, rules)
        try:
            yield lambda step, pieces: (step(steps, piece) for piece in pieces)
        finally:
            steps.store.release()
        return

    def run(step: Callable[[Steps, Piece], Outcome], pieces: Iterable[Piece]) -> Iterator[Outcome]:
        # Executor.map would read every piece at once, and a piece may hold megabytes.
        running: deque[Future[Outcome]] = deque()
        for piece in pieces:
            running.append(executor.submit(_run_step, step, piece))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        yield from (future.result() for future in running)

    with ProcessPoolExecutor(
        workers, initializer=_start, initargs=(path, spill, rules)
    ) as executor:
        executor.submit(int).result()  # a forked process must not inherit an open database
        try:
            yield run
        except BrokenExecutor:
            raise TagdriftError(
                "a worker process was killed; if memory ran out, try fewer --workers"
            ) from None


_steps: Steps


def _start(path: Path, spill: Path, rules: Rules) -> None:
    global _steps
    end_with_parent()
    _steps = Steps(path, spill, rules)


def _run_step(step: Callable[[Steps, Any], Outcome], piece: Any) -> Outcome:
    return step(_steps, piece)
