"""A stand-in for X on loopback, written from its documentation, and a clock that skips waits."""

import asyncio
import itertools
import json
import threading
from datetime import UTC, datetime

from aiohttp import web

from tagdrift.sources.x.listener import Clock

TOKEN = "AAAA%2Fsecret-bearer-token"
KEEP_ALIVE = b"\r\n"
DISCONNECT = b'{"errors":[{"title":"operational-disconnect"}]}\r\n'
MIDNIGHT_MS = int(datetime(2024, 5, 1, tzinfo=UTC).timestamp()) * 1000
MINUTE_MS = 60_000
NOON_MS = MIDNIGHT_MS + 720 * MINUTE_MS
DAY_MS = 1440 * MINUTE_MS


class SkippingClock(Clock):
    def __init__(self):
        self.time_ms = NOON_MS

    def now_ms(self):
        return self.time_ms

    async def sleep(self, duration_ms):
        self.time_ms += duration_ms
        await asyncio.sleep(0.001)


class LoopbackX:
    """Each connection plays the next entry of `script`; after the last, X answers 401.

    An entry is a status, or a list of steps: a post's id, raw bytes, or a function to call.
    """

    PAGE = 2

    def __init__(self):
        self.clock = SkippingClock()
        self.script = []
        self.rules = []
        self.connects = []  # (time, query)
        self.rule_edits = 0
        self.headers = {}
        self._ids = itertools.count(1000)
        self._loop = asyncio.new_event_loop()

    def __enter__(self):
        app = web.Application(middlewares=[self._authorise])
        app.router.add_get("/2/tweets/search/stream", self._stream)
        app.router.add_get("/2/tweets/search/stream/rules", self._list_rules)
        app.router.add_post("/2/tweets/search/stream/rules", self._edit_rules)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1)
        self._loop.run_until_complete(self._runner.setup())
        self._loop.run_until_complete(web.TCPSite(self._runner, "127.0.0.1", 0).start())
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)

    def add_rule(self, value, tag):
        self.rules.append(rule := {"id": str(next(self._ids)), "value": value, "tag": tag})
        return rule

    def line(self, post_id, rules=None):
        now = datetime.fromtimestamp(self.clock.time_ms / 1000, UTC)
        post = {
            "data": {
                "id": str(post_id),
                "author_id": "7",
                "created_at": now.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
                "text": "Sirens again #tornado",
            },
            "includes": {"users": [{"id": "7", "location": "Tulsa, OK"}]},
            "matching_rules": [{"id": r["id"], "tag": r["tag"]} for r in rules or self.rules],
        }
        return json.dumps(post).encode() + b"\r\n"

    def waits_s(self):
        return [(b - a) / 1000 for (a, _), (b, _) in itertools.pairwise(self.connects)]

    @web.middleware
    async def _authorise(self, request, handler):
        if (given := request.headers.get("Authorization")) != f"Bearer {TOKEN}":
            return web.json_response({"title": "Unauthorized", "detail": given}, status=401)
        return await handler(request)

    async def _list_rules(self, request):
        start = int(request.query.get("pagination_token", 0))
        page = self.rules[start : start + self.PAGE]
        meta = {"result_count": len(page)}
        if start + self.PAGE < len(self.rules):
            meta["next_token"] = str(start + self.PAGE)
        return web.json_response({"data": page, "meta": meta} if page else {"meta": meta})

    async def _edit_rules(self, request):
        self.rule_edits += 1
        edit = await request.json()
        if "delete" in edit:
            self.rules = [rule for rule in self.rules if rule["id"] not in edit["delete"]["ids"]]
            return web.json_response({"meta": {}})
        for value in (rule["value"] for rule in edit["add"]):
            if value in [rule["value"] for rule in self.rules]:
                return web.json_response({"errors": [{"title": "DuplicateRule", "value": value}]})
            if len(value) > 1024 or "has:nonsense" in value:
                return web.json_response({"errors": [{"title": "UnprocessableEntity"}]})
        return web.json_response({"data": [self.add_rule(**r) for r in edit["add"]]}, status=201)

    async def _stream(self, request):
        self.connects.append((self.clock.time_ms, dict(request.query)))
        entry = self.script.pop(0) if self.script else 401
        if isinstance(entry, int):
            return web.json_response({"title": "Refused"}, status=entry, headers=self.headers)
        response = web.StreamResponse()
        await response.prepare(request)
        try:
            for step in entry:
                if callable(step):
                    await asyncio.to_thread(step)
                else:
                    await response.write(step if isinstance(step, bytes) else self.line(step))
                    await asyncio.sleep(0.002)
        except ConnectionError:
            pass  # the client hung up
        return response
