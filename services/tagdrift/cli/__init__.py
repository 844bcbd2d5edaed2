"""The `tagdrift` command.

Each command lives in the module of its name, and imports what is heavy only when it runs.
"""

import importlib
import io
import os
import pkgutil
import signal
import sqlite3
import sys

import click

from tagdrift.errors import TagdriftError
from tagdrift.memory import reuse_memory


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for name in _modules() if self.get_command(ctx, name)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = _modules().get(cmd_name)
        return getattr(importlib.import_module(module), "command", None) if module else None


def _modules() -> dict[str, str]:
    names = (module.name for module in pkgutil.iter_modules(__path__))
    return {name.replace("_", "-"): f"{__name__}.{name}" for name in names}


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tagdrift")
def tagdrift() -> None:
    """Tells you when a topic moves across the map. Start with `tagdrift demo`."""


class _Unneeded:
    """Arrow and POT import these wherever they are installed, which outlasts a small replay."""

    def find_spec(self, name: str, *_: object) -> None:
        if name in ("pandas", "sklearn", "networkx"):
            raise ModuleNotFoundError(name)


def main() -> None:
    sys.meta_path.insert(0, _Unneeded())
    reuse_memory()
    # Our matrices are small, and the work is spread over processes: BLAS threads only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Unwind as on Ctrl-C, so that no scratch files stay. Services set their own handler.
    for name in ("SIGTERM", "SIGHUP", "SIGQUIT"):
        ending = getattr(signal, name, None)  # Windows has only the first
        if ending and signal.getsignal(ending) is not signal.SIG_IGN:  # as `nohup` leaves it
            signal.signal(ending, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # its encoding may lack a hashtag's letters
    try:
        tagdrift(prog_name="tagdrift")
    except TagdriftError as error:
        sys.exit(f"tagdrift: {error}")
    except sqlite3.OperationalError as error:
        sys.exit(f"tagdrift: cannot use its working files: {error}; is the disk full?")
    except OSError as error:
        sys.exit(
            f"tagdrift: {error.filename}: {error.strerror}"
            if error.filename
            else f"tagdrift: {error}"
        )
