"""Runs services side by side, a process each, so that they live and end together."""

import multiprocessing
import sys
from collections.abc import Callable, Mapping

from tagdrift.children import end_with_parent
from tagdrift.errors import TagdriftError
from tagdrift.stream.service import stop_on_signal


def supervise(services: Mapping[str, Callable[[], None]]) -> None:
    """Until a signal comes, or one of them ends."""
    stop, context = stop_on_signal(), multiprocessing.get_context("spawn")
    processes = [context.Process(target=_run, args=[run], name=n) for n, run in services.items()]
    for process in processes:
        process.start()
    ended = None
    while not (ended or stop.wait(0.2)):
        ended = next((process for process in processes if not process.is_alive()), None)
    for process in processes:
        process.terminate()
    for process in processes:
        process.join()
    if ended and not stop.is_set():
        raise TagdriftError(f"{ended.name} ended with status {ended.exitcode}, so all were stopped")


def _run(service: Callable[[], None]) -> None:
    end_with_parent()
    try:
        service()
    except (TagdriftError, OSError) as error:
        sys.exit(f"tagdrift: {error}")
