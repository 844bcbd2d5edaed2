from collections.abc import Sequence

import click
import msgspec

from tagdrift.cli.options import input_files, with_settings
from tagdrift.cli.per_post import Placing, print_json_lines, read_reporting
from tagdrift.errors import TagdriftError
from tagdrift.settings import loading
from tagdrift.settings.reading import Reading
from tagdrift.settings.rules import Rules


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
@with_settings(placing=Placing, reading=Reading)
def command(
    files: Sequence[str],
    single: bool,
    top: int,
    method: str,
    min_size: int | None,
    placing: msgspec.Struct,
    reading: Reading,
) -> None:
    """Find the events in archive files, and the posts that best tell each.

    Prints one JSON line an event, largest first.
    """
    from tagdrift.geo import load_geography
    from tagdrift.replay.events import describe, distinct_posts, split_into_events

    rules = loading.build(Rules, msgspec.structs.asdict(placing))
    geography = load_geography(rules.geography)
    batches = read_reporting(files, reading, rules.timezone, located=False)
    posts = distinct_posts(batches, geography, strict_profiles=rules.strict_profiles)
    if not any(post.text.strip() for post in posts):
        raise TagdriftError("no post with any text remains in the input")
    events = [posts] if single else split_into_events(posts, min_size)
    print_json_lines(describe(event, geography.tree, top, method) for event in events)
    if left_out := len(posts) - sum(map(len, events)):
        note = f"{left_out:,} of {len(posts):,} posts are in smaller clusters; see --min-size."
        click.echo(note, err=True)
