"""Input and output for the commands that read posts and print JSON lines, building no frames."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import click
import msgspec

from tagdrift.settings.reading import Reading
from tagdrift.settings.rules import Rules

if TYPE_CHECKING:
    from tagdrift.posts import Batch

# The only rules that bear on one post.
Placing = msgspec.defstruct(
    "Placing",
    [
        (field.name, field.type, field.default)
        for field in msgspec.structs.fields(Rules)
        if field.name in ("geography", "timezone", "strict_profiles")
    ],
)
# JSON allows these bare, but a terminal obeys them, or a reader of lines splits at them.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def read_reporting(
    files: Sequence[str], reading: Reading, timezone: str, *, located: bool = True
) -> Iterator["Batch"]:
    """The files' posts. What could not be read is named on standard error."""
    from tagdrift.posts import read

    warned = set()
    for batch in read(files, reading, timezone, located=located):
        if batch.note:
            click.echo(batch.note, err=True)
        yield batch
        for reject in batch.rejects:
            click.echo(str(reject), err=True)
        for warning in batch.warnings:
            if (warning.source, warning.reason) not in warned:
                warned.add((warning.source, warning.reason))
                click.echo(f"{warning} (later cases in this file are not listed)", err=True)


def print_json_lines(records: Iterable[msgspec.Struct]) -> None:
    lines = msgspec.json.Encoder().encode_lines(records).decode()
    sys.stdout.buffer.write(_UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", lines).encode())
    sys.stdout.buffer.flush()
