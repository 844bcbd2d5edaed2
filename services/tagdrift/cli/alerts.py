import contextlib

import click

from tagdrift.cli.options import with_settings
from tagdrift.settings.connection import Connection


@click.command("alerts")
@click.option("--follow", "-f", is_flag=True, help="Go on printing alerts as they come.")
@with_settings(connection=Connection)
def command(follow: bool, connection: Connection) -> None:
    """Print the alerts on the topic, oldest first, one JSON object a line."""
    from tagdrift.stream.subscriber import read_alerts

    with contextlib.suppress(KeyboardInterrupt):
        for alert in read_alerts(connection, follow):
            click.echo(alert)
