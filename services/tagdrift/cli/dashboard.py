import functools
from pathlib import Path
from typing import Any

import click

from tagdrift.cli.options import Command, with_settings
from tagdrift.settings.connection import Connection
from tagdrift.settings.monitoring import Monitoring
from tagdrift.settings.stream import Closing
from tagdrift.settings.web import Web


def _or_replay(serve_live: Command) -> Command:
    """Handles --replay outside the live service, which `up` calls with settings alone."""

    @functools.wraps(serve_live)
    def run(replay: Path | None, web: Web, **sections: Any) -> None:
        from tagdrift.web.server import serve_replay

        if replay:
            serve_replay(replay, web, lambda url: click.echo(f"Dashboard at {url}"))
        else:
            serve_live(web=web, **sections)

    return run


@click.command()
@click.option(
    "--replay",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Serve a finished replay instead of the live store.",
)
@with_settings(web=Web, connection=Connection, monitoring=Monitoring, closing=Closing)
@_or_replay
def command(web: Web, connection: Connection, monitoring: Monitoring, closing: Closing) -> None:
    """Serve the maps, the JSON API, metrics and health."""
    from tagdrift.monitor.logs import log_as_json
    from tagdrift.web.server import serve

    log_as_json("dashboard", monitoring.log_level, connection.secrets())
    serve(connection, web, monitoring, closing)
