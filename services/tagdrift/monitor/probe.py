"""A worker's own `/healthz` and `/metrics`, served by a thread that a stuck worker cannot stop."""

import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self

from tagdrift.errors import TagdriftError
from tagdrift.monitor.status import Stage
from tagdrift.monitor.watch import Watch
from tagdrift.settings.connection import Connection
from tagdrift.settings.monitoring import Monitoring
from tagdrift.settings.stream import Closing


class Probe:
    """Fails only where restarting this worker may help: an outage of a server is no reason.

    A scorer that gives `closing` also answers for closing days while it has shard 0.
    """

    def __init__(
        self,
        connection: Connection,
        monitoring: Monitoring,
        stage: Stage,
        closing: Closing | None = None,
    ) -> None:
        self._monitoring = monitoring
        self._stage = stage
        self._closes_days = closing is not None
        self._watch = Watch(connection, monitoring, closing)
        self._server: ThreadingHTTPServer | None = None
        self._owned: frozenset[int] = frozenset()
        self._excused_at_s = time.monotonic()

    def owns(self, partitions: Iterable[int]) -> None:
        owned = frozenset(partitions)
        if owned - self._owned:
            self._excused_at_s = time.monotonic()  # a backlog just inherited is not its doing
        self._owned = owned

    def problem(self) -> str | None:
        status = self._watch.status()
        if "redis_read_only" in status.causes:  # a new process looks for the primary afresh
            return status.problems[0]
        if not status.day or any(cause.startswith("redis") for cause in status.causes):
            self._excused_at_s = time.monotonic()
        if time.monotonic() - self._excused_at_s <= self._monitoring.stall_s:
            return None
        stalled = set(status.stalled_partitions(self._stage))
        if self._closes_days and status.day and status.day.stalled:
            stalled.add(0)
        # With no partition it may be a spare, or stuck outside the group while work waits.
        if ours := stalled & self._owned if self._owned else stalled:
            return f"{self._stage} has backlog and makes no progress on partitions {sorted(ours)}"
        return None

    def __enter__(self) -> Self:
        host, port = self._monitoring.probe_host, self._monitoring.probe_port
        if port:
            try:
                self._server = ThreadingHTTPServer((host, port), _handler(self))
            except OSError as error:
                raise TagdriftError(f"cannot serve on {host}:{port}: {error.strerror}") from None
            threading.Thread(target=self._server.serve_forever, args=[0.2], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._server:
            self._server.shutdown()
            self._server.server_close()
        self._watch.close()


def _handler(probe: Probe) -> type[BaseHTTPRequestHandler]:
    from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            if self.path == "/healthz":
                problem = probe.problem()
                self._answer(503 if problem else 200, (problem or "ok").encode())
            elif self.path == "/metrics":
                self._answer(200, generate_latest())  # this process's CPU and memory
            else:
                self._answer(404, b"try /healthz or /metrics")

        def _answer(self, status: int, body: bytes) -> None:
            with suppress(ConnectionError):  # the prober has given up
                self.send_response(status)
                self.send_header("Content-Type", CONTENT_TYPE_PLAIN_0_0_4)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """Silent: standard error carries JSON only."""

    return Handler
