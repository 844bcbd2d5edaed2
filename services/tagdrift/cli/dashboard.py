from pathlib import Path

import click

from tagdrift.cli.options import with_settings
from tagdrift.settings.connection import Connection
from tagdrift.settings.monitoring import Monitoring
from tagdrift.settings.stream import Closing
from tagdrift.settings.web import Web


@click.command()
@click.option(
    "--replay",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Serve a finished replay instead of the live store.",
)
@with_settings(web=Web, connection=Connection, monitoring=Monitoring, closing=Closing)
def command(
    web: Web,
    connection: Connection,
    monitoring: Monitoring,
    closing: Closing,
    replay: Path | None = None,
) -> None:
    """Serve the maps, the JSON API, metrics and health."""
    from tagdrift.web import server

    if replay:
        server.serve_replay(replay, web, lambda url: click.echo(f"Dashboard at {url}"))
    else:
        server.serve(web, connection, monitoring, closing)
