from pathlib import Path

import click

from tagdrift.cli import terminal
from tagdrift.cli.options import replay_folder


@click.command()
@replay_folder
@click.argument("topic")
@click.argument("first", metavar="DAY")
@click.argument("second", metavar="DAY")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(folder: Path, topic: str, first: str, second: str, as_json: bool) -> None:
    """Compare any two days, or ranges of days, of a replay.

    A TOPIC is a group, a hashtag or else a word; #NAME and word:NAME say which, and * is the
    whole stream. A DAY is 2017-09-05, or a range such as 2017-09-05..2017-09-07.
    """
    import msgspec

    from tagdrift.replay.compare import compare

    found = compare(folder, topic, first, second)
    if as_json:
        click.echo(msgspec.json.encode(found))
        return
    click.echo(terminal.plain(found.text))
    click.echo(
        f"Verdict: {found.verdict.replace('_', ' ')} "
        f"(p {found.p_value:.2g}, shift {found.shift:.0%}). "
        f"Count: {found.count.before:,} → {found.count.after:,}, "
        f"in the {len(found.hours)} hours that every day covers."
    )
    summary = found.summary
    tables: dict[tuple[str, ...], list[tuple[str, ...]]] = {
        ("Score", ">Value"): [
            (name, f"{value:.4g}") for name, value in msgspec.structs.asdict(found.scores).items()
        ],
        ("From", "To", ">Share", ">km"): [
            (f.from_.name, f.to.name, f"{f.share:.0%}", f"{f.km:,.0f}") for f in found.flows
        ],
        ("Where it was", ">Count"): [(region.name, f"{region.count:,}") for region in summary.base],
        ("What changed", ">Change"): [
            (region.name, f"{region.change:+,}") for region in summary.delta
        ],
    }
    for headings, rows in tables.items():
        if rows:
            click.echo()
            terminal.print_table(headings, rows)
    click.echo(f"\nSummary loss {summary.loss:,.1f}, coverage {summary.coverage:.0%}.")
