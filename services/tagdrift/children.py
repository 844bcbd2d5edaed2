"""What a child process does first, so that it never outlives the command that started it."""

import multiprocessing
import os
import signal
import threading


def end_with_parent() -> None:
    """Leaves Ctrl-C to the parent, and sends this process SIGTERM once the parent is gone."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for name in ("SIGTERM", "SIGHUP", "SIGQUIT"):  # a forked child has its parent's handlers
        if (number := getattr(signal, name, None)) and callable(signal.getsignal(number)):
            signal.signal(number, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()
