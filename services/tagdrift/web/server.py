"""The dashboard's web server: the page, the API, and for a live store metrics and health."""

import asyncio
import contextlib
import ipaddress
import logging
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from tagdrift.errors import TagdriftError
from tagdrift.monitor.logs import log_as_json
from tagdrift.monitor.routes import routes
from tagdrift.monitor.watch import Watch
from tagdrift.settings.connection import Connection
from tagdrift.settings.monitoring import Monitoring
from tagdrift.settings.stream import Closing
from tagdrift.settings.web import Web
from tagdrift.web import api, page
from tagdrift.web.stores import LiveStore, Readable, ReplayStore

log = logging.getLogger(__name__)


def serve(settings: Web, connection: Connection, monitoring: Monitoring, closing: Closing) -> None:
    """Serve the live store until SIGINT or SIGTERM. Kafka and Redis need not be up."""
    log_as_json("dashboard", monitoring.log_level, connection.secrets())
    with contextlib.closing(Watch(connection, monitoring, closing)) as watch:
        app = make_app(LiveStore(connection), settings, watch)
        _run(app, settings, partial(log.info, "dashboard at %s"))


def serve_replay(folder: Path, settings: Web, announce: Callable[[str], None]) -> None:
    """Serve a finished replay, with all that its report leaves out."""
    with ReplayStore(folder).reading():
        pass  # a wrong folder is refused now, not page by page
    _run(make_app(ReplayStore(folder), settings), settings, announce)


def make_app(store: Readable, settings: Web, watch: Watch | None = None) -> web.Application:
    # One reader: viewers cannot crowd the workers out of Redis, and the model needs no locks.
    reader = ThreadPoolExecutor(1, "reader")
    html = page.render("tagdrift", live=watch is not None)

    def read(answer: api.Answer, path: api.Path, query: api.Query) -> bytes:
        with store.reading() as model:
            return msgspec.json.encode(answer(model, path, query))

    async def document(answer: api.Answer, request: web.Request) -> web.Response:
        work = partial(read, answer, request.match_info, api.parse_query(request.query))
        body = await asyncio.get_running_loop().run_in_executor(reader, work)
        is_geojson = request.match_info.route.name == "geojson"
        return _response(body, "application/geo+json" if is_geojson else "application/json")

    async def front_page(request: web.Request) -> web.Response:
        return _response(html, "text/html")

    async def stop_reader(app: web.Application) -> None:
        reader.shutdown(wait=False, cancel_futures=True)

    app = web.Application(middlewares=[_host_check(settings), _errors])
    app.on_response_prepare.append(_protect)
    app.on_cleanup.append(stop_reader)
    app.router.add_get("/", front_page)
    for path, answer in api.PATHS.items():
        name = "geojson" if path.endswith("/geojson") else None
        app.router.add_get(path, partial(document, answer), name=name)
    if watch:
        app.router.add_get("/api/status", partial(_status, watch))
        app.add_routes(routes(watch))
    return app


async def _status(watch: Watch, request: web.Request) -> web.Response:
    return _response(msgspec.json.encode(await asyncio.to_thread(watch.status)))


@web.middleware
async def _errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except api.BadQueryError as error:
        return _error(400, str(error))
    except api.NotFoundError as error:
        return _error(404, str(error))
    except web.HTTPClientError as error:
        return _error(error.status, error.reason.lower())
    except TagdriftError as error:
        return _error(503, str(error))
    except Exception:
        log.exception("cannot answer %s", request.rel_url.raw_path)
        return _error(500, "the dashboard failed to answer")


def _host_check(settings: Web) -> Middleware:
    """Any web site can point its own name at this address, and so read it through a browser.

    That takes a name, so a request for a bare IP address is always answered.
    """
    names = {
        name.lower().rstrip(".") for name in ("localhost", settings.host, *settings.allowed_hosts)
    }

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.host.rpartition("]")[0][1:] or request.host.partition(":")[0]
        if host.lower().rstrip(".") in names or _is_address(host):
            return await handler(request)
        return _error(403, "the dashboard does not answer to this name; see --allowed-hosts")

    return check


async def _protect(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(
        {
            "Content-Security-Policy": f"{page.policy(served=True)}; frame-ancestors 'none'",
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "no-referrer",
            "Cache-Control": "no-store",  # post text must not outlive the store's copy
        }
    )


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def _response(
    body: bytes, content_type: str = "application/json", status: int = 200
) -> web.Response:
    response = web.Response(body=body, content_type=content_type, status=status)
    response.enable_compression()
    return response


def _error(status: int, message: str) -> web.Response:
    return _response(msgspec.json.encode({"error": message}), status=status)


def _run(app: web.Application, settings: Web, announce: Callable[[str], None]) -> None:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        where = f"{settings.host} port {settings.port}"
        cause = error.strerror.partition(" (")[0] if error.strerror else error
        raise TagdriftError(f"cannot listen on {where}: {cause}; see --host and --port") from None
    host = f"[{settings.host}]" if family == socket.AF_INET6 else settings.host
    url = f"http://{host}:{listener.getsockname()[1]}/"
    web.run_app(
        app,
        sock=listener,
        print=lambda _: announce(url),
        access_log=None,
        handler_cancellation=True,  # a request that was given up leaves the reader's queue
        shutdown_timeout=2,
    )
