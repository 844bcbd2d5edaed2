import click

from tagdrift.cli.options import input_files, with_settings
from tagdrift.cli.terminal import plain
from tagdrift.settings.connection import Connection
from tagdrift.settings.reading import Reading
from tagdrift.settings.rules import Rules


@click.command("feed")
@input_files
@with_settings(connection=Connection, rules=Rules, reading=Reading)
def command(
    files: tuple[str, ...],
    connection: Connection,
    rules: Rules,
    given: frozenset[str],
    reading: Reading,
) -> None:
    """Put archives on the posts topic, and end their days.

    Days are cut as the namespace cuts them. A new namespace is made with the rules given here.
    """
    from tagdrift.sources.feed import feed

    def report(reject: str) -> None:
        click.echo(plain(reject), err=True)

    fed = feed(files, connection, rules, given, reading, report)
    if fed.late:
        ended = f"namespace {connection.namespace} had ended the days through {fed.ended_before}"
        click.echo(f"Left out {fed.late:,} posts: {ended}.", err=True)
    click.echo(
        f"Read {fed.sent + fed.late + fed.rejected + fed.control:,} records: {fed.sent:,} sent"
        f" ({fed.first_day} to {fed.last_day}), {fed.late:,} late, {fed.rejected:,} rejected,"
        f" {fed.control:,} control."
    )
