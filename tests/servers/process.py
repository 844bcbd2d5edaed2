"""A server as a child process that a test can stop, kill and start again."""

import os
import random
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tagdrift"


class MissingProgramError(Exception):
    """A program that a server needs is not on this machine."""


def find_program(name):
    folders = [*os.get_exec_path(), str(CACHE / "bin"), str(CACHE / "conda" / "bin")]
    if path := shutil.which(name, path=os.pathsep.join(folders)):
        return path
    raise MissingProgramError(f"{name} is not installed; run scripts/install-test-tools.sh")


def free_port():
    """Below the range of outgoing connections, one of which could take it before its server."""
    while True:
        port = random.SystemRandom().randrange(12_000, 32_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition, timeout_s=60, what="the condition"):
    """The first true value that `condition()` gives."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout_s} s for {what}")
        time.sleep(0.05)
    return value


class Server:
    """Keeps its port and its folder of data across restarts. `with` starts and kills it."""

    def __init__(self, folder, port=None):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.port = port or free_port()
        self.log = folder / "server.log"
        self.process = None

    def command(self):
        raise NotImplementedError

    def is_ready(self):
        return is_listening(self.port)

    def start(self):
        if self.process and self.process.poll() is None:
            return self
        if is_listening(self.port):
            raise RuntimeError(f"port {self.port} is taken")
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(self.command(), cwd=self.folder, stdout=log, stderr=log)
        try:
            wait_until(self._has_started, 120, type(self).__name__)
        except BaseException:
            self.kill()
            raise
        return self

    def _has_started(self):
        if self.process.poll() is not None:
            raise RuntimeError(f"{type(self).__name__} ended:\n{self.log.read_text()[-3000:]}")
        return self.is_ready()

    def stop(self):
        self.process.terminate()
        self.process.wait(60)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
