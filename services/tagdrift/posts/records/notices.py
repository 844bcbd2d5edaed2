"""Lines that streams send between posts: deletions, rate limits, errors and the like."""

from collections.abc import Mapping
from typing import Any

from tagdrift.posts.records.gnip import number

_V1 = {
    *("delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect"),
    *("warning", "friends", "friends_str", "control", "drop", "undrop", "tweet_edit"),
    *("user_delete", "user_undelete", "user_protect", "user_unprotect", "user_suspend"),
    *("user_unsuspend", "withheld", "user_profile_modification"),
}
_GNIP = {"info", "warn", "error"}
_V2 = {"errors", "meta", "connection_issue"}
_KINDS = _V1 | _GNIP | _V2
_DELETED_ID = (
    ("delete", "status", "id_str"),
    ("delete", "status", "id"),
    ("data", "delete", "tweet", "id"),
    ("data", "delete", "post", "id"),
)


def deleted_ids(record: Mapping[str, Any]) -> list[str] | None:
    """The ids of the posts that a notice deletes; None if the record is no notice."""
    for path in _DELETED_ID:
        if deleted := _at(record, path):
            return [deleted]
    verb, action = record.get("verb", "post"), record.get("action")
    if verb == "delete":  # GNIP
        deleted = _at(record, ("object", "id")) or _at(record, ("id",))
        return [number(deleted)] if deleted else []
    if action == "delete":  # the result of a v2 compliance job
        return [deleted] if (deleted := _at(record, ("id",))) else []
    data = record.get("data")
    if isinstance(data, dict):  # a v2 compliance event has its kind as its only key
        return [] if len(data) == 1 and _V1.issuperset(data) else None
    if data or "text" in record or "body" in record:
        return None
    problem = "title" in record and "detail" in record
    known = action or problem or verb not in ("post", "share") or not _KINDS.isdisjoint(record)
    return [] if known else None


def encode_deletion(key: int) -> bytes:
    """A notice that deletes the post with this key."""
    return b'{"delete":{"status":{"id_str":"%d"}}}' % key


def _at(value: Any, path: tuple[str, ...]) -> str:
    for key in path:
        if not isinstance(value, dict) or key not in value:
            return ""
        value = value[key]
    return str(value) if isinstance(value, str | int) else ""
