from collections.abc import Iterator
from typing import TYPE_CHECKING

import click
import msgspec

from tagdrift.cli.options import input_files, with_settings
from tagdrift.cli.per_post import Placing, print_json_lines, read_reporting
from tagdrift.settings import loading
from tagdrift.settings.reading import Reading
from tagdrift.settings.rules import Rules

if TYPE_CHECKING:
    from tagdrift.geo import Geotagger
    from tagdrift.posts import Posts


class _Line(msgspec.Struct, gc=False):
    id: str
    created_at: str
    hashtags: list[str]
    county: str | None
    method: str


@click.command("geotag")
@input_files
@with_settings(placing=Placing, reading=Reading)
def command(files: tuple[str, ...], placing: msgspec.Struct, reading: Reading) -> None:
    """Show each post's county, and how it was found.

    Prints one JSON line a post: id, created_at (UTC), hashtags, county (a FIPS code or null) and
    method (point, place, profile or none). FILE may be a folder, or - for standard input. Records
    that cannot be read are listed on standard error. --timezone is that of times which state none.
    """
    from tagdrift.geo import Geotagger

    rules = loading.build(Rules, msgspec.structs.asdict(placing))
    geotagger = Geotagger(strict=rules.strict_profiles)
    for batch in read_reporting(files, reading, rules.timezone):
        print_json_lines(_lines(batch.posts, geotagger))


def _lines(posts: "Posts", geotagger: "Geotagger") -> Iterator[_Line]:
    import numpy as np

    from tagdrift.geo import METHODS, tree

    county, method = geotagger.locate(posts)
    fips = [*(region.id for region in tree().regions), None]  # so that -1 is None
    stamps = np.datetime_as_string(posts.time_ms.astype("M8[ms]"), timezone="UTC")
    return map(
        _Line,
        posts.id.to_pylist(),
        [stamp.replace(".000", "") for stamp in stamps.tolist()],
        [[*dict.fromkeys(tags)] if len(tags) > 1 else tags for tags in posts.hashtags_by_post()],
        map(fips.__getitem__, county.tolist()),
        map(METHODS.__getitem__, method.tolist()),
    )
