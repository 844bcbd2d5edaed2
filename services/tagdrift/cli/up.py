import importlib
import inspect
from functools import partial
from typing import Any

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
def command(**settings: Any) -> None:
    """Run ingest, score and the dashboard on this machine.

    The dashboard serves the metrics and health of all three, so --probe-port is not used.
    """
    from tagdrift.stream.service import open_namespace
    from tagdrift.stream.together import run_together

    open_namespace(settings["connection"], settings["rules"])  # one error, not three
    settings["monitoring"] = replace(settings["monitoring"], probe_port=0)
    run_together({name: partial(_run, name, settings) for name in ("ingest", "score", "dashboard")})


def _run(name: str, settings: dict[str, Any]) -> None:
    run = inspect.unwrap(importlib.import_module(f"tagdrift.cli.{name}").command.callback)
    run(**{section: settings[section] for section in inspect.signature(run).parameters})
