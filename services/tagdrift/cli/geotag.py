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
    from tagdrift.geo import Geography, Geotagger, Region
    from tagdrift.posts import Posts


class _Line(msgspec.Struct, gc=False):
    id: str
    created_at: str
    hashtags: list[str]
    county: str | None
    region: "Region | None"
    method: str


@click.command("geotag")
@input_files
@with_settings(placing=Placing, reading=Reading)
def command(files: tuple[str, ...], placing: msgspec.Struct, reading: Reading) -> None:
    """Show each post's region, and how it was found.

    Prints one JSON line a post: id, created_at (UTC), hashtags, county (a FIPS code or null),
    region (the smallest that is known to hold it, or null) and method (point, place, profile,
    abroad or none). FILE may be a folder, or - for standard input. Standard error tells which
    format and columns were taken, and lists the records that cannot be read.
    """
    from tagdrift.geo import load_geography

    rules = loading.build(Rules, msgspec.structs.asdict(placing))
    geography = load_geography(rules.geography)
    geotagger = geography.geotagger(strict=rules.strict_profiles)
    for batch in read_reporting(files, reading, rules.timezone):
        print_json_lines(_lines(batch.posts, geography, geotagger))


def _lines(posts: "Posts", geography: "Geography", geotagger: "Geotagger") -> Iterator[_Line]:
    import numpy as np

    from tagdrift.export.regions import regions_of
    from tagdrift.geo import METHODS

    leaf, method = geotagger.locate(posts)
    regions = regions_of(geography, leaf)
    stamps = np.datetime_as_string(posts.time_ms.astype("M8[ms]"), timezone="UTC")
    return map(
        _Line,
        posts.id.to_pylist(),
        [stamp.replace(".000", "") for stamp in stamps.tolist()],
        [[*dict.fromkeys(tags)] if len(tags) > 1 else tags for tags in posts.hashtags_by_post()],
        [region.id if region and region.level == "county" else None for region in regions],
        regions,
        map(METHODS.__getitem__, method.tolist()),
    )
