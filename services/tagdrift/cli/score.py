import click

from tagdrift.cli.options import with_settings
from tagdrift.settings.connection import Connection
from tagdrift.settings.monitoring import Monitoring
from tagdrift.settings.rules import Rules
from tagdrift.settings.stream import Closing, Membership, Publishing


@click.command("score")
@with_settings(
    connection=Connection,
    rules=Rules,
    closing=Closing,
    publishing=Publishing,
    membership=Membership,
    monitoring=Monitoring,
)
def command(
    connection: Connection,
    rules: Rules,
    given: frozenset[str],
    closing: Closing,
    publishing: Publishing,
    membership: Membership,
    monitoring: Monitoring,
) -> None:
    """Run a worker that closes hours and days, scores them and publishes the alerts."""
    from tagdrift.stream.workers import score

    score(connection, rules, given, closing, publishing, membership, monitoring)
