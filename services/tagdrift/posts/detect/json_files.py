"""Samples a JSON file, to learn how its records lie and whether they hold located posts."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from tagdrift.posts import arrays, limits, records
from tagdrift.posts.detect.plan import HEAD_BYTES, SAMPLE_ROWS, NotPostsError, Plan, block_bytes
from tagdrift.posts.detect.tables import lay_out
from tagdrift.posts.records import notices, repair, rows
from tagdrift.posts.records.reader import RecordReader
from tagdrift.posts.tables import roles, values
from tagdrift.posts.tables.layout import NO_AUTHOR

_BLOCK_RECORDS = 10_000  # with many more, a batch of JSON no longer fits the cache
_MOST_FIELDS = 1000
_JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:(\[)\s*+[\[{\]]|\{)")
_JSON_LINE = re.compile(rb'^(?:\xef\xbb\xbf)?[ \t]*+\{ ?"[^\n]*\}[ \t\r,]*$', re.MULTILINE)
_JSON_OPENING = re.compile(rb'^(?:\[\s*+)?\{\s*+"', re.MULTILINE)
_DOWNLOAD = re.compile(rb"\W{0,3}(?:window\.YTD\.(\w+)\.part\d+|Grailbird\.data\.\w+)\s*=")
_FEATURES = re.compile(rb'\W{0,9}\{.{0,4000}?"features"\s*:\s*\[', re.DOTALL)
_LOCATION_KEY = re.compile(rb'"(?:coordinates|geo|place|location|point|profile|lat|latitude)"\s*:')
# v2 leaves out a user's location when it is blank, as it may well be for every one of a few.
_FEW_POSTS, _V2_USER = 50, b'"username"'


def declared(plan: Plan, head: bytes) -> bool:
    """Plan for the input if it starts as JSON does, and say whether it does."""
    if download := _DOWNLOAD.match(head):
        if download[1] not in (None, b"tweet", b"tweets", b"community_tweet"):
            raise NotPostsError("is part of an account's download; its posts are in tweets.js")
        plan.kind, plan.splitting = "an account's download", {"start": download.end()}
    elif (features := _FEATURES.match(head)) and b'"Feature' in head:
        plan.kind, plan.splitting = "GeoJSON", {"start": features.end(), "wrapped": True}
    elif opening := _JSON_START.match(head):
        if not opening[1] and head.count(b"\n") < 2:  # one page of tweets can outrun the head
            head = b"".join(plan.input.first(limits.RECORD_BYTES, lines=2))
        in_lines = not (opening[1] or plan.includes) and _is_lines(head)
        plan.kind, plan.splitting = "JSON", None if in_lines else {}
    return bool(plan.kind)


def prefaced(plan: Plan, head: bytes) -> bool:
    """The same, for JSON that opens with a comment, or with the tail of a line that was cut."""
    likely = plan.input.named or plan.input.looks_like_archive or _is_lines(head)
    if likely and _JSON_OPENING.search(head):
        plan.kind, plan.splitting = "JSON", None if _is_lines(head) else {}
    return bool(plan.kind)


def _is_lines(head: bytes) -> bool:
    """Whether most lines are whole objects; in a pretty-printed document few are."""
    lines = [line for line in head.split(b"\n", 200)[:-1] if line.strip(b"0123456789 \t\r")]
    whole = sum(1 for line in lines if _JSON_LINE.match(line) and b'}\r{"' not in line)
    indented = any(line.lstrip().startswith(b'"') for line in lines[1:3])
    return whole > 0 and (not indented or 2 * whole > len(lines))


def inspect_rows(plan: Plan) -> None:
    """If the JSON is a table's rows, or the user has named its fields, give it a layout."""
    sample: list[dict[str, Any]] = []
    column = plan.column
    for record in islice(_objects(plan), SAMPLE_ROWS):
        flat = rows.flatten(record)
        asked_for = column and flat.keys() >= set(column.values())
        if records.format_of(record) and not (asked_for or (column and sample)):
            return
        if notices.deleted_ids(record) is None:
            sample.append(flat)
    if names := list(dict.fromkeys(chain.from_iterable(sample)))[:_MOST_FIELDS]:
        columns = [values.from_python([row.get(name) for row in sample]) for name in names]
        layout, by_name = lay_out(plan, names, columns), roles.by_name(names, {})[1]
        taken = {
            role: names[at]
            for role, at in layout.roles.items()
            if role in column or by_name.get(role) != at
        }
        plan.clock, plan.chosen = layout.clock, tuple((column | taken).items())


def _objects(plan: Plan) -> Iterator[dict[str, Any]]:
    for found in plan.json_values(plan.input.first(HEAD_BYTES)):
        with suppress(ValueError, RecursionError):
            if repair.depth(parsed := repair.parse(found.value)[0]) <= limits.NESTING:
                yield from (each for each in records.unwrap(parsed) if isinstance(each, dict))


def inspect_records(plan: Plan) -> None:
    """Read on until there is a post, and a sign of locations."""
    each = plan.input
    found = (one.value for one in plan.json_values(each.first(limits.SAMPLE_BYTES)))
    size = posts = control = rejects = 0
    reason, text, users, authored = "", b"", False, False
    placed = not plan.located or bool(plan.layout and plan.layout.roles.keys() & roles.LOCATIONS)
    forms: dict[str, None] = {}
    while not (posts and placed) and rejects < 10_000 and (some := list(islice(found, 20 + posts))):
        reader = RecordReader(plan.clock, plan.chosen)
        reader.add(some)
        batch, text = reader.batch(), b"".join(some)
        size, posts, control = size + len(text), posts + len(batch.posts), control + batch.control
        rejects += len(batch.rejects)
        reason = reason or "".join(reject.reason for reject in batch.rejects[:1])
        placed |= bool(_LOCATION_KEY.search(text) or arrays.content(batch.posts.profile))
        users, authored = users or _V2_USER in text, authored or bool(batch.posts.has_author.any())
        forms |= {form.name: None for form in reader.found if isinstance(form, records.Format)}
    plan.block_bytes = block_bytes(size, posts + control + rejects, _BLOCK_RECORDS)
    if not plan.layout:
        plan.kind += f" ({', '.join(forms)})" if forms else ""
        plan.remarks += [NO_AUTHOR] * bool(posts and not authored)
        plan.remarks += ["users and places from the users_ file beside it"] * bool(plan.includes)
    if not posts and rejects > control and not each.damage and "cut short" not in reason:
        counts = b'"tweet_count"' in text and b'"start"' in text
        raise NotPostsError(f"holds no posts: {'it holds counts of tweets' if counts else reason}")
    if not posts:
        plan.lacks = (
            f"holds no posts: {reason or each.damage or 'it has only notices, if anything'}"
        )
    elif not placed and not (users and posts < _FEW_POSTS):
        plan.lacks = (
            "has no location fields: no coordinates, place or user location; name one with "
            "--column ROLE=NAME, or in API v2 ask for the expansions author_id and geo.place_id"
        )
