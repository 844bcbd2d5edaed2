"""Merges flags and variables over the TOML file, and refuses a bad setting by name."""

import difflib
import importlib
import pkgutil
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from tagdrift import settings
from tagdrift.errors import TagdriftError

Section = TypeVar("Section", bound=msgspec.Struct)


def sections() -> list[type[msgspec.Struct]]:
    """Every struct of settings in this package."""
    modules = [
        importlib.import_module(found.name)
        for found in pkgutil.iter_modules(settings.__path__, f"{settings.__name__}.")
    ]
    return [
        value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, msgspec.Struct)
        and value.__module__ == module.__name__
    ]


def read_file(path: Path) -> dict[str, Any]:
    """The file's settings. One file serves every command, so a key of any section is welcome."""
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise TagdriftError(f"{path} is not valid TOML: {error}") from None
    values = {key.replace("-", "_"): value for key, value in table.items()}
    refuse_unknown(values, sections())
    return values


def refuse_unknown(names: Iterable[str], among: Iterable[type[msgspec.Struct]]) -> None:
    known = [name for section in among for name in section.__struct_fields__]
    for name in names:
        if name not in known:
            hints = [
                f"; did you mean {near}?" for near in difflib.get_close_matches(name, known, 1)
            ]
            raise TagdriftError(f"unknown setting {name}{''.join(hints)}")


def build(section: type[Section], values: Mapping[str, Any]) -> Section:
    """One section, checked, from whichever of `values` belong to it."""
    own = {name: values[name] for name in section.__struct_fields__ if name in values}
    try:
        return msgspec.convert(own, section, strict=False)
    except msgspec.ValidationError as error:
        named = re.sub(r"^(.*) - at `\$\.(\w+).*`$", r"\2: \1", str(error))
        raise TagdriftError(f"bad setting {named}") from None
