import contextlib

import click

from tagdrift.cli.options import with_settings
from tagdrift.settings.connection import Connection


@click.command("alerts")
@click.option("--follow", "-f", is_flag=True, help="Go on printing alerts as they come.")
@with_settings(connection=Connection)
def command(follow: bool, connection: Connection) -> None:
    """Print the alerts on the topic, oldest first, one JSON object a line."""
    from tagdrift.broker import Topics

    print_topic(connection, Topics(connection.namespace).alerts, follow)


def print_topic(connection: Connection, topic: str, follow: bool) -> None:
    from tagdrift.stream.subscriber import read_topic

    with contextlib.suppress(KeyboardInterrupt):
        for value in read_topic(connection, topic, follow):
            click.echo(value)
