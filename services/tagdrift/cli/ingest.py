import click

from tagdrift.cli.options import with_settings
from tagdrift.settings.connection import Connection
from tagdrift.settings.monitoring import Monitoring
from tagdrift.settings.rules import Rules
from tagdrift.settings.stream import Membership


@click.command("ingest")
@with_settings(connection=Connection, rules=Rules, membership=Membership, monitoring=Monitoring)
def command(
    connection: Connection,
    rules: Rules,
    given: frozenset[str],
    membership: Membership,
    monitoring: Monitoring,
) -> None:
    """Run a worker that places posts from Kafka and adds them to frames in Redis."""
    from tagdrift.stream.workers import ingest

    ingest(connection, rules, given, membership, monitoring)
