import re
import sys
from typing import TYPE_CHECKING

import click
import msgspec

from tagdrift.cli.options import input_files, with_settings
from tagdrift.settings import loading
from tagdrift.settings.reading import Reading
from tagdrift.settings.rules import Rules

if TYPE_CHECKING:
    from tagdrift.geo import Geotagger
    from tagdrift.posts import Posts

# The only two rules that bear on one post.
_Placing = msgspec.defstruct(
    "Placing",
    [
        (field.name, field.type, field.default)
        for field in msgspec.structs.fields(Rules)
        if field.name in ("timezone", "strict_profiles")
    ],
)
_C1_CONTROL = re.compile(rb"\xc2([\x80-\x9f])")  # JSON allows these, but terminals obey them


class _Line(msgspec.Struct, gc=False):
    id: str
    created_at: str
    hashtags: list[str]
    county: str | None
    method: str


@click.command("geotag")
@input_files
@with_settings(placing=_Placing, reading=Reading)
def command(files: tuple[str, ...], placing: msgspec.Struct, reading: Reading) -> None:
    """Show each post's county, and how it was found.

    Prints one JSON line a post: id, created_at (UTC), hashtags, county (a FIPS code or null) and
    method (point, place, profile or none). FILE may be a folder, or - for standard input. Records
    that cannot be read are listed on standard error. --timezone is that of times which state none.
    """
    from tagdrift.geo import Geotagger
    from tagdrift.posts import read

    rules = loading.build(Rules, msgspec.structs.asdict(placing))
    geotagger = Geotagger(strict=rules.strict_profiles)
    warned = set()
    for batch in read(files, reading, rules.timezone):
        sys.stdout.buffer.write(_lines(batch.posts, geotagger))
        sys.stdout.buffer.flush()
        for reject in batch.rejects:
            click.echo(str(reject), err=True)
        for warning in batch.warnings:
            if (warning.source, warning.reason) not in warned:
                warned.add((warning.source, warning.reason))
                click.echo(f"{warning} (later cases in this file are not listed)", err=True)


def _lines(posts: "Posts", geotagger: "Geotagger") -> bytes:
    import numpy as np

    from tagdrift.geo import METHODS, tree

    county, method = geotagger.locate(posts)
    fips = [*(region.id for region in tree().regions), None]  # so that -1 is None
    stamps = np.datetime_as_string(posts.time_ms.astype("M8[ms]"), timezone="UTC")
    lines = map(
        _Line,
        posts.id,
        [stamp.replace(".000", "") for stamp in stamps.tolist()],
        [[*dict.fromkeys(tags)] if len(tags) > 1 else tags for tags in posts.hashtags_by_post()],
        map(fips.__getitem__, county.tolist()),
        map(METHODS.__getitem__, method.tolist()),
    )
    encoded = msgspec.json.Encoder().encode_lines(lines)
    return _C1_CONTROL.sub(lambda found: b"\\u%04x" % found[1][0], encoded)
