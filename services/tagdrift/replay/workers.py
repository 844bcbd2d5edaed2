"""The pieces of a replay's work, and the pool that spreads them over processes."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from tagdrift.children import end_with_parent
from tagdrift.errors import TagdriftError
from tagdrift.geo import Geography
from tagdrift.pipeline import Packer, Period, Steps
from tagdrift.pipeline.archive import ALL_SHARDS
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
    note: str
    span_ms: list[int]  # its first and last post, if it had any


class Share(NamedTuple):
    """Some shards of some periods."""

    periods: list[Period]
    shards: range


class Worker:
    """One process's view of the replay."""

    def __init__(
        self, path: Path, spill: Path, geography: Geography, rules: Rules, *, shared: bool = True
    ) -> None:
        self.store = EmbeddedStore(path, spill, shared=shared)
        self.steps, self._packer = Steps(self.store, geography, rules), Packer(geography, rules)

    def read(self, block: Block) -> Read:
        batch = decode(block)
        self.store.append(self._packer.pack(batch).writes)
        times = batch.posts.time_ms
        span_ms = [int(times.min()), int(times.max())] if len(times) else []
        return Read(block.size, batch.control, batch.rejects, batch.warnings, batch.note, span_ms)

    def fold(self, periods: list[Period]) -> None:
        for period in periods:
            self.steps.fold(period, ALL_SHARDS)

    def record(self, periods: list[Period]) -> None:
        for period in periods:
            self.steps.record(period)

    def test(self, share: Share) -> Share:
        for period in share.periods:
            self.steps.test(period, share.shards)
            self.steps.measure(period, share.shards)
        return share


class Run(Protocol):
    def __call__(
        self, step: Callable[[Worker, Piece], Outcome], pieces: Iterable[Piece]
    ) -> Iterator[Outcome]:
        """The step's outcome for each piece, in order."""


@contextmanager
def pool(workers: int, *setup: Any) -> Iterator[tuple[Worker, Run]]:
    """This process's worker, made of `setup` as the others are, and the way to run steps."""
    if workers == 1:
        own = Worker(*setup, shared=False)
        try:
            yield own, lambda step, pieces: (step(own, piece) for piece in pieces)
        finally:
            own.store.release()
        return

    def run(step: Callable[[Worker, Piece], Outcome], pieces: Iterable[Piece]) -> Iterator[Outcome]:
        # Executor.map would read every piece at once, and a piece may hold megabytes.
        running: deque[Future[Outcome]] = deque()
        for piece in pieces:
            running.append(executor.submit(_run_step, step, piece))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        yield from (future.result() for future in running)

    with ProcessPoolExecutor(workers, initializer=_start, initargs=setup) as executor:
        executor.submit(int).result()  # a forked process must not inherit an open database
        own = Worker(*setup)
        try:
            yield own, run
        except BrokenExecutor:
            raise TagdriftError(
                "a worker process was killed; if memory ran out, try fewer --workers"
            ) from None
        finally:
            own.store.release()


_worker: Worker


def _start(*setup: Any) -> None:
    global _worker
    end_with_parent()
    _worker = Worker(*setup)


def _run_step(step: Callable[[Worker, Any], Outcome], piece: Any) -> Outcome:
    return step(_worker, piece)
