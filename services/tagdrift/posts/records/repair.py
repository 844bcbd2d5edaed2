"""Saves what is readable in a JSON record that a strict decoder refuses."""

import functools
import json
import re
from contextlib import suppress
from itertools import chain
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import msgspec

# An escaped backslash, or a whole pair; or else half of a pair, which is captured.
_SURROGATES = re.compile(r"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)")
_NOTHING = object()


def parse(value: bytes) -> tuple[Any, bool]:
    """A record, and whether it had stray bytes. Half an emoji, NaN and raw tabs pass too."""
    with suppress(ValueError):
        return msgspec.json.decode(value), False
    text = _SURROGATES.sub(
        lambda found: "\\ufffd" if found[1] else found[0], value.decode("utf-8-sig", "replace")
    )
    return json.loads(text, strict=False, parse_constant=lambda _: None), text.count(
        "\ufffd"
    ) > value.count("\ufffd".encode())


def describe(error: ValueError, value: bytes) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "not valid JSON: a number is too long"
    if value.lstrip().startswith((b"{'", b"{u'")):
        return "a Python dict, which is not JSON; write it with json.dumps()"
    if error.msg.startswith("Unterminated") or error.pos >= len(error.doc.rstrip()):
        return "not valid JSON: the record is cut short"
    return f"not valid JSON: {error.msg.lower()} at character {error.pos + 1}"


def depth(parsed: Any) -> int:
    """How many arrays and objects lie one inside another."""
    level, levels = [parsed], 0
    while level := [
        each.values() if type(each) is dict else each
        for each in level
        if type(each) in (dict, list)
    ]:
        level, levels = list(chain.from_iterable(level)), levels + 1
    return levels


def convert(parsed: Any, record: type[msgspec.Struct]) -> Any:
    """`parsed` as a `record`, without the optional fields that are of no usable type."""
    return msgspec.convert(_usable_fields(parsed, record), record, strict=False)


def _usable_fields(parsed: dict[str, Any], record: type[msgspec.Struct]) -> dict[str, Any]:
    usable = {}
    for field in _fields(record):
        if field.name in parsed:
            value = _usable(parsed[field.name], field.type)
            if value is not _NOTHING or field.required:
                usable[field.name] = parsed[field.name] if value is _NOTHING else value
    return usable


def _usable(value: Any, kind: Any) -> Any:
    """`value`, or as much of it as fits `kind`."""
    if _fits(value, kind):
        return value
    for option in _options(kind):
        part: Any = _NOTHING
        if isinstance(value, dict) and isinstance(option, msgspec.StructMeta):
            part = _usable_fields(value, option)  # type: ignore[arg-type]
        elif isinstance(value, list) and (get_origin(option) is list or ... in get_args(option)):
            items = [_usable(item, get_args(option)[0]) for item in value]
            # Records stand alone. A ring or a history with a piece missing would mislead.
            if isinstance(get_args(option)[0], msgspec.StructMeta):
                part = [item for item in items if item is not _NOTHING] or _NOTHING
        elif option is str and type(value) in (int, float):
            part = str(value)
        if part is not _NOTHING and _fits(part, kind):
            return part
    return _NOTHING


def _fits(value: Any, kind: Any) -> bool:
    try:
        msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError:
        return False
    return True


def _options(kind: Any) -> list[Any]:
    if get_origin(kind) is Annotated:
        kind = get_args(kind)[0]
    options = get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)
    return [option for option in options if option is not NoneType]


_fields = functools.cache(msgspec.structs.fields)
