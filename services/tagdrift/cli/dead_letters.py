import click

from tagdrift.cli.alerts import print_topic
from tagdrift.cli.options import with_settings
from tagdrift.settings.connection import Connection


@click.command("dead-letters")
@click.option("--follow", "-f", is_flag=True, help="Go on printing letters as they come.")
@with_settings(connection=Connection)
def command(follow: bool, connection: Connection) -> None:
    """Print why records were not counted, oldest first, one JSON object a line."""
    from tagdrift.broker import Topics

    print_topic(connection, Topics(connection.namespace).dead_letters, follow)
