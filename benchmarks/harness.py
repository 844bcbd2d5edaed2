"""What every benchmark shares: a row of the table, and timing."""

import compileall
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
FIRST_RELEASE = "0afd105"


@dataclass(frozen=True)
class Row:
    """One figure. `at_least` or `at_most` is its target; with neither it only informs."""

    work: str
    ours: str
    against: str
    figure: float
    unit: str = "x"
    at_least: float | None = None
    at_most: float | None = None

    def __str__(self) -> str:
        target = verdict = ""
        if self.at_least is not None:
            target = f"≥ {self.at_least:.3g}{self.unit}"
            verdict = "met" if self.figure >= self.at_least else "**missed**"
        if self.at_most is not None:
            target = f"≤ {self.at_most:.3g}{self.unit}"
            verdict = "met" if self.figure <= self.at_most else "**missed**"
        figure = f"{self.figure:,.0f}" if self.figure >= 100 else f"{self.figure:.3g}"
        cells = (self.work, self.ours, self.against, figure + self.unit, target, verdict)
        return f"| {' | '.join(cells)} |"


def timed(work: Callable[[], Any], repeat: int = 3) -> tuple[float, Any]:
    """The least CPU seconds that `work` took in this process, and its answer."""
    best_s = float("inf")
    for _ in range(repeat):
        start = time.process_time()
        answer = work()
        best_s = min(best_s, time.process_time() - start)
    return best_s, answer


def memory_bytes(pid: int, field: str = "VmRSS") -> int:
    """Linux only."""
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


class Process(NamedTuple):
    wall_s: float
    peak_mb: float  # of its largest process
    printed: str  # on both streams


def python(*arguments: object, cores: int | None = None, source: Path | None = None) -> Process:
    """Runs Python on the first `cores` cores, start-up included, with the package in `source`."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | {"PYTHONPATH": str(source)} if source else None,
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    ) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, printed
    return Process(time.perf_counter() - start, usage.ru_maxrss / 1024, printed)


def tagdrift(*arguments: object, **options: Any) -> Process:
    """Runs the command as a user would."""
    return python("-m", "tagdrift", *arguments, **options)


@contextmanager
def first_release() -> Iterator[Path]:
    """The `source` of 0.1.0, from this repository's history."""
    with tempfile.TemporaryDirectory() as scratch:
        git = ["git", "-C", Path(__file__).parents[1], "archive", FIRST_RELEASE, "services"]
        packed = subprocess.check_output(git)
        subprocess.run(["tar", "-x", "-C", scratch], input=packed, check=True)
        compileall.compile_dir(source := Path(scratch, "services"), quiet=1)
        assert scratch in python("-c", "import tagdrift; print(tagdrift)", source=source).printed
        yield source
