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
    closing: Closing,
    publishing: Publishing,
    membership: Membership,
    monitoring: Monitoring,
) -> None:
    """Run a worker that closes days, scores them and publishes the alerts."""
    from tagdrift.stream.service import running

    with running("score", connection, rules, monitoring, closing) as service:
        from tagdrift.stream.scorer import run_scorer

        run_scorer(service, closing, publishing, membership)
