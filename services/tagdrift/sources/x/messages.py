"""Sorts and prices the lines of the stream, without reading the posts in them."""

from dataclasses import dataclass, field
from typing import Any

import msgspec

from tagdrift.sources.x.api import Rule
from tagdrift.sources.x.backoff import DisconnectedError

# X bills each resource that it returns, and does not say whether those that come with a post
# count. We take it that they do. Costs are in posts' worth, and a user is worth two.
USER_COST = 2
DEAREST_LINE = 1 + USER_COST + 3  # a post, its author, its place, and what it quotes and answers


class _Message(msgspec.Struct):
    data: msgspec.Raw = msgspec.Raw(b"null")
    includes: dict[str, list[msgspec.Raw]] = {}
    errors: Any = None
    connection_issue: str | None = None
    matching_rules: list[Rule] | None = None


@dataclass
class Sorted:
    forward: list[bytes] = field(default_factory=list)
    cost: int = 0
    disconnect: DisconnectedError | None = None


_decoder = msgspec.json.Decoder(_Message)


def sort_lines(lines: list[bytes], rule_ids: set[str]) -> Sorted:
    """One connection carries every program's rules: their posts are billed, but are not ours."""
    result = Sorted()
    for line in filter(None, lines):
        try:
            message = _decoder.decode(line)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            # It may have been billed, and ingest will report it as a dead letter.
            result.cost += DEAREST_LINE
            result.forward.append(line)
            continue
        has_post = bytes(message.data) != b"null"
        result.cost += has_post
        for kind, resources in message.includes.items():
            result.cost += len(resources) * (USER_COST if kind == "users" else 1)
        if message.connection_issue and not has_post:
            # It comes with status 200 too, and means what it does with 429.
            result.disconnect = DisconnectedError("rate_limit", message.connection_issue[:300])
        elif message.errors and not has_post:
            result.disconnect = DisconnectedError("network", str(message.errors)[:300])
        elif not message.matching_rules or rule_ids & {str(r.id) for r in message.matching_rules}:
            result.forward.append(line)
    return result
