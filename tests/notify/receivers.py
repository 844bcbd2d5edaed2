"""Stand-ins for Slack, Discord and a plain webhook on loopback, from their documentation."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

TOKEN = "T0/B0/s3cr3t-w3bh00k-t0k3n"


class Request(NamedTuple):
    time_s: float
    query: dict
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Receiver:
    """Plays `script` first, an entry a request, and then takes whatever the service would.

    An entry is (status, headers, body), or a function to call before taking the request.
    """

    def __init__(self):
        self.script, self.attempts, self.taken = [], [], []
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                url, body = (
                    urlsplit(self.path),
                    self.rfile.read(int(self.headers["Content-Length"])),
                )
                request = Request(time.monotonic(), parse_qs(url.query), self.headers, body)
                status, headers, reply = receiver._answer(url.path.split("/")[1], request)
                self.send_response(status)
                for name, value in {**headers, "Content-Length": len(reply)}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(reply)

            def log_message(self, *_):
                pass

        # Bound but not listening, so that it can start out down.
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self._server.server_bind()

    def start(self):
        self._server.server_activate()
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def url(self, service="json"):
        return f"http://127.0.0.1:{self._server.server_port}/{service}/{TOKEN}"

    def ids(self):
        return [request.headers["webhook-id"] for request in self.taken]

    def _answer(self, service, request):
        self.attempts.append(request)
        if entry := self.script and self.script.pop(0):
            if not callable(entry):
                return entry
            entry()
        if service == "slack" and not request.json.get("text"):
            return 400, {}, b"no_text"
        if service == "discord" and not 0 < len(request.json.get("content", "")) <= 2000:
            return (400 if request.query.get("wait") == ["true"] else 204), {}, b""
        self.taken.append(request)
        return 200, {}, b"ok"
