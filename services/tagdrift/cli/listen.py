import click

from tagdrift.cli.options import with_settings
from tagdrift.settings.connection import Connection
from tagdrift.settings.listening import Listening
from tagdrift.settings.monitoring import Monitoring
from tagdrift.settings.rules import Rules


@click.group("listen")
def command() -> None:
    """Put a live stream on the posts topic."""


@command.command("x")
@with_settings(listening=Listening, rules=Rules, connection=Connection, monitoring=Monitoring)
def listen_to_x(
    listening: Listening,
    rules: Rules,
    connection: Connection,
    monitoring: Monitoring,
    given: frozenset[str],
) -> None:
    """Stream the posts of --watch and --groups from X, within a daily budget."""
    from tagdrift.monitor.logs import log_as_json
    from tagdrift.sources.x import listen

    log_as_json("listen", monitoring.log_level, [listening.x_token, *connection.secrets()])
    listen(connection, listening, rules, given)
