"""Sorts the lines of the stream, without reading the posts in them."""

from dataclasses import dataclass, field
from typing import Any

import msgspec

from tagdrift.sources.x.api import Rule


class _Message(msgspec.Struct):
    data: msgspec.Raw = msgspec.Raw(b"null")
    errors: Any = None
    matching_rules: list[Rule] | None = None


@dataclass
class Sorted:
    forward: list[bytes] = field(default_factory=list)
    billed: int = 0
    disconnect: str | None = None


_decoder = msgspec.json.Decoder(_Message)


def sort_lines(lines: list[bytes], rule_ids: set[str]) -> Sorted:
    """One connection carries every program's rules: their posts are billed, but are not ours."""
    result = Sorted()
    for line in filter(None, lines):
        try:
            message = _decoder.decode(line)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            # It may have been billed, and ingest will report it as a dead letter.
            message = _Message(data=msgspec.Raw(line))
        has_post = bytes(message.data) != b"null"
        result.billed += has_post
        if message.errors and not has_post:
            result.disconnect = str(message.errors)[:300]
        elif not message.matching_rules or rule_ids & {str(r.id) for r in message.matching_rules}:
            result.forward.append(line)
    return result
