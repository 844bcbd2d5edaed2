import click

from tagdrift.cli.options import with_settings
from tagdrift.errors import TagdriftError
from tagdrift.settings.connection import Connection
from tagdrift.settings.monitoring import Monitoring
from tagdrift.settings.notifying import Notifying
from tagdrift.settings.stream import Membership


@click.command("notify")
@click.option("--test", is_flag=True, help="Send one sample, and exit. Needs no Kafka.")
@click.option("--skip", multiple=True, metavar="ID", help="Pass over an alert that was refused.")
@click.option("--forget", metavar="NAME", help="Take a stopped destination off `status`, and exit.")
@with_settings(
    settings=Notifying, connection=Connection, membership=Membership, monitoring=Monitoring
)
def command(
    test: bool,
    skip: tuple[str, ...],
    forget: str | None,
    settings: Notifying,
    connection: Connection,
    membership: Membership,
    monitoring: Monitoring,
) -> None:
    """Deliver alerts to Slack, Discord or any webhook."""
    from tagdrift import notify
    from tagdrift.monitor.logs import log_as_json
    from tagdrift.stream.service import stop_on_signal

    if forget:
        notify.forget(connection, forget)
        click.echo(f"Forgot {forget}.")
    elif not settings.notify_to:
        raise TagdriftError("give the webhook's URL as TAGDRIFT_NOTIFY_TO, or with --to")
    elif test:
        notify.send_sample(settings)
        click.echo(f"Sent a sample to {settings.destination()}.")
    else:
        stop = stop_on_signal()
        log_as_json("notify", monitoring.log_level, [*settings.secrets(), *connection.secrets()])
        notify.notify(connection, membership, settings, stop, skip)


# The prefix keeps these settings apart from other commands' in one file. Here it can be left out.
for _option in command.params:
    for _flags in (_option.opts, _option.secondary_opts):
        _flags[:0] = [flag.replace("notify-", "") for flag in _flags if "notify-" in flag]
