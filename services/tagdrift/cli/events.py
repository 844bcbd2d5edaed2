from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from tagdrift.cli.options import input_files, with_settings
from tagdrift.errors import TagdriftError
from tagdrift.settings.reading import Reading

if TYPE_CHECKING:
    from tagdrift.posts import Batch


@click.command()
@input_files
@click.option("--single", is_flag=True, help="Take the whole input as one event.")
@click.option(
    "--top",
    type=click.IntRange(0, 1000),
    default=5,
    show_default=True,
    metavar="N",
    help="Posts to show for each event.",
)
@click.option(
    "--method",
    type=click.Choice(["rerank", "centroid", "degree", "lexrank"], case_sensitive=False),
    default="rerank",
    show_default=True,
    help="How those posts are chosen.",
)
@click.option(
    "--min-size",
    type=click.IntRange(1),
    metavar="N",
    help="Least posts in an event.  [default: a quarter of the square root of all posts]",
)
@with_settings(reading=Reading)
def command(
    files: Sequence[str],
    single: bool,
    top: int,
    method: str,
    min_size: int | None,
    reading: Reading,
) -> None:
    """Find the events in archive files, and the posts that best tell each.

    Prints one JSON line an event, largest first.
    """
    from tagdrift.replay.events import describe, distinct_posts, split_into_events

    posts = distinct_posts(_batches(files, reading))
    if not any(post.text.strip() for post in posts):
        raise TagdriftError("no post with any text remains in the input")
    events = [posts] if single else split_into_events(posts, min_size)
    for event in events:
        click.echo(describe(event, top, method).json())
    if left_out := len(posts) - sum(map(len, events)):
        note = f"{left_out:,} of {len(posts):,} posts are in smaller clusters; see --min-size."
        click.echo(note, err=True)


def _batches(files: Sequence[str], reading: Reading) -> Iterator["Batch"]:
    from tagdrift.posts import read

    for batch in read(files, reading, located=False):
        for reject in batch.rejects:
            click.echo(str(reject), err=True)
        yield batch
