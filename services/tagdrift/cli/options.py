"""Turns structs of settings into command-line options."""

import functools
import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click
import msgspec
from click.core import ParameterSource

from tagdrift.errors import TagdriftError
from tagdrift.settings import loading

Command = Callable[..., Any]

input_files = click.argument("files", nargs=-1, required=True, metavar="FILE...")
replay_folder = click.argument("folder", type=click.Path(path_type=Path), metavar="DIR")


def with_settings(**sections: type[msgspec.Struct]) -> Callable[[Command], Command]:
    """Give a command an option for each field, and pass it each section, checked, by keyword.

    A command with a parameter `given` also gets the names of the settings that were not left out.
    """
    fields = [field for section in sections.values() for field in msgspec.structs.fields(section)]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(config: Path | None, **arguments: Any) -> Any:
            values = loading.read_file(config) if config else {}
            context = click.get_current_context()
            for field in fields:
                given = arguments.pop(field.name)
                if context.get_parameter_source(field.name) is not ParameterSource.DEFAULT:
                    values[field.name] = _parse(field, given)
            built = {name: loading.build(section, values) for name, section in sections.items()}
            if "given" in inspect.signature(command).parameters:
                arguments["given"] = frozenset(values)
            return command(**arguments, **built)

        config = click.option(
            "--config",
            type=click.Path(path_type=Path),
            envvar="TAGDRIFT_CONFIG",
            metavar="FILE",
            help="TOML file of settings. Flags and TAGDRIFT_* variables override it.",
        )
        decorated: Command = run
        for option in reversed([*map(_option, fields), config]):
            decorated = option(decorated)
        return decorated

    return decorate


def describe(field: msgspec.structs.FieldInfo) -> tuple[Any, str]:
    """A setting's plain type and its description."""
    kind, meta = get_args(field.type)
    return kind, meta.description


class _Entry(click.types.StringParamType):
    # One variable holds several entries; click would split them at spaces, which keywords have.
    envvar_list_splitter = ";"


def _option(field: msgspec.structs.FieldInfo) -> Callable[[Command], Command]:
    kind, description = describe(field)
    flag = field.name.replace("_", "-")
    shared: dict[str, Any] = {"envvar": f"TAGDRIFT_{field.name.upper()}", "help": description}
    if get_origin(kind) in (list, dict):
        if default := field.default_factory():
            shared["help"] += f"  [default: {','.join(default)}]"
        metavar = "A,B" if get_origin(kind) is list else "KEY=VALUE"
        return click.option(f"--{flag}", multiple=True, type=_Entry(), metavar=metavar, **shared)
    if field.default not in (None, "", msgspec.NODEFAULT):
        shared["help"] += (
            f"  [default: {str(field.default).lower() if kind is bool else field.default}]"
        )
    if kind is bool:
        return click.option(f"--{flag}/--no-{flag}", **shared)
    if get_origin(kind) is Literal:
        return click.option(f"--{flag}", metavar="|".join(get_args(kind)), **shared)
    return click.option(f"--{flag}", metavar="N" if kind in (int, float) else "TEXT", **shared)


def _parse(field: msgspec.structs.FieldInfo, given: Any) -> Any:
    kind, _ = describe(field)
    if get_origin(kind) is list:
        return [item for entry in given for item in _items(entry)]
    if get_origin(kind) is dict:
        table = {}
        for entry in given:
            key, equals, value = entry.partition("=")
            if not equals:
                raise TagdriftError(f"bad setting {field.name}: {entry!r} is not KEY=VALUE")
            table[key.strip()] = value if get_args(kind)[1] is str else list(_items(value))
        return table
    if kind is float and given.startswith("."):
        return f"0{given}"  # msgspec reads numbers as JSON does
    return given


def _items(text: str) -> Iterator[str]:
    return filter(None, map(str.strip, text.split(",")))
