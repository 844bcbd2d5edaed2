"""`/metrics` and `/healthz` of a whole namespace, for an aiohttp app."""

import asyncio

from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from tagdrift.monitor.metrics import exposition
from tagdrift.monitor.watch import Watch


def routes(watch: Watch) -> list[web.RouteDef]:
    async def metrics(_: web.Request) -> web.Response:
        body = exposition(await asyncio.to_thread(watch.status))
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})

    async def health(_: web.Request) -> web.Response:
        problems = (await asyncio.to_thread(watch.status)).problems
        return web.Response(text="\n".join(problems or ["ok"]), status=503 if problems else 200)

    return [web.get("/metrics", metrics), web.get("/healthz", health)]
