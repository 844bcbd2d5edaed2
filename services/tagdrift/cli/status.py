import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click
import msgspec

from tagdrift.cli.options import with_settings
from tagdrift.cli.terminal import plain, print_table
from tagdrift.errors import UnavailableError
from tagdrift.settings.connection import Connection
from tagdrift.settings.monitoring import Monitoring
from tagdrift.settings.stream import Closing

if TYPE_CHECKING:
    from tagdrift.monitor.status import Destination, PartitionLag, Status, Stored


@click.command("status")
@click.option("--json", "as_json", is_flag=True, help="Print the snapshot as one JSON object.")
@with_settings(connection=Connection, monitoring=Monitoring, closing=Closing)
def command(
    as_json: bool, connection: Connection, monitoring: Monitoring, closing: Closing
) -> None:
    """Show lag and health. Exits with 1 unless all is well."""
    from tagdrift.monitor.watch import Watch

    with contextlib.closing(Watch(connection, monitoring, closing)) as watch:
        status = watch.status()
    if as_json:
        click.echo(msgspec.json.encode(status))
    elif status.lag or status.stored:
        _print(status)
    if not status.healthy:
        raise UnavailableError("\n          ".join(map(plain, status.problems)))


def _print(status: "Status") -> None:
    facts = {"Health": "healthy" if status.healthy else f"FAILING: {status.headline}"}
    if status.stored and status.stored.lost_records:
        facts["LOST"] = f"{status.stored.lost_records:,} records, to Kafka's retention"
    if status.workers:
        facts["Workers"] = ", ".join(f"{count} {stage}" for stage, count in status.workers.items())
    if status.day:
        facts["Open day"] = f"{status.day.open.day or 'none'}: {status.day.open.text}"
    if status.stored:
        facts |= _stored_facts(status.stored)
    for name, fact in {"Namespace": status.namespace, **facts}.items():
        click.echo(f"{name:<14}{plain(fact)}")
    if rows := list(_lag_rows(status)):
        click.echo()
        print_table(("Stage", "Of", ">Lag (records)", ">Lag (s)", ""), rows)
    if causes := status.recent_dead_letters:
        click.echo()
        print_table(
            (">Recent dead letters", "Reason", "Latest cause"),
            [(f"{cause.count:,}", cause.reason, cause.detail) for cause in causes],
        )


def _lag_rows(status: "Status") -> Iterator[tuple[str, ...]]:
    def row(stage: str, of: str, lag: "PartitionLag | Destination", note: str) -> tuple[str, ...]:
        note = note or "stalled" * lag.stalled
        return stage, of, f"{lag.records:,}", f"{lag.seconds:,.1f}", note

    for stage, lags in (status.lag or {}).items():
        for lag in lags if stage == "ingest" else (lag for lag in lags if lag.records):
            of = f"{'partition' if stage == 'ingest' else 'shard'} {lag.partition}"
            yield row(stage, of, lag, "behind" * (lag.behind and not lag.stalled))
    for own in status.destinations or []:
        yield row("notify", own.name, own, "" if own.running else "not running")


def _stored_facts(stored: "Stored") -> dict[str, str]:
    facts = {
        "Last closed": str(stored.last_closed_day or "none"),
        "To score": f"{stored.unscored_shards:,} shards",
        "Alerts": f"{stored.alerts:,}",
        "Records": _counts(stored.posts),
        "Geotagged by": _counts(stored.methods),
        "Dead letters": _counts(stored.dead_letters | {"lost": 0}),
    }
    if stored.close_to_last_alert_s is not None:
        facts["Alerts"] += f"; the last came {stored.close_to_last_alert_s:.1f} s after its close"
    if stored.used_bytes is not None:
        limit = f" of {stored.limit_bytes / 1e6:,.0f} MB" if stored.limit_bytes else ""
        facts["Redis"] = f"{stored.used_bytes / 1e6:,.1f} MB{limit}"
    if x := stored.x:
        heard = "not heard from yet" if x.silence_s is None else f"heard {x.silence_s:,.0f} s ago"
        facts["X"] = f"${x.spent_usd:,.2f} of ${x.budget_usd:,.2f} today; {heard}"
    return facts


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count) or "none"
