from functools import partial

import click
from msgspec.structs import replace

from tagdrift.cli.options import with_settings
from tagdrift.settings.connection import Connection
from tagdrift.settings.monitoring import Monitoring
from tagdrift.settings.rules import Rules
from tagdrift.settings.stream import Closing, Membership, Publishing
from tagdrift.settings.web import Web


@click.command("up")
@with_settings(
    connection=Connection,
    rules=Rules,
    closing=Closing,
    publishing=Publishing,
    membership=Membership,
    monitoring=Monitoring,
    web=Web,
)
def command(
    connection: Connection,
    rules: Rules,
    given: frozenset[str],
    closing: Closing,
    publishing: Publishing,
    membership: Membership,
    monitoring: Monitoring,
    web: Web,
) -> None:
    """Run ingest, score and the dashboard on this machine.

    The dashboard serves the metrics and health of all three, so --probe-port is not used.
    """
    from tagdrift.stream.supervisor import supervise
    from tagdrift.stream.workers import ingest, open_namespace, score
    from tagdrift.web.server import serve

    open_namespace(connection, rules, given)  # one error, not three
    monitoring = replace(monitoring, probe_port=0)
    shared = (connection, rules, given)
    supervise(
        {
            "ingest": partial(ingest, *shared, membership, monitoring),
            "score": partial(score, *shared, closing, publishing, membership, monitoring),
            "dashboard": partial(serve, web, connection, monitoring, closing),
        }
    )
