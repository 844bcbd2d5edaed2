"""Writes the files that are made from the code: `python -m scripts.generate`."""

from pathlib import Path

import msgspec

from tagdrift.cli.options import describe
from tagdrift.monitor.metrics import metrics_page
from tagdrift.pipeline import Alert
from tagdrift.posts import FlatPost
from tagdrift.settings import loading
from tagdrift.stream.dead_letter import DeadLetter

ROOT = Path(__file__).parents[1]

_SETTINGS_INTRODUCTION = """\
<!-- Written by `make generate`. -->
# Settings

Each setting is a flag (`--min-count 25`), a variable (`TAGDRIFT_MIN_COUNT=25`) and a key of one
TOML file (`min_count = 25`, named by `--config` or `TAGDRIFT_CONFIG`), in that order of precedence.
One file serves every command; `tagdrift COMMAND --help` shows which settings a command takes. A bad
value or an unknown key is refused at start, by name.

Lists are `--watch a,b`. Tables repeat the flag, `--groups irma=#irma,#hurricaneirma --groups
flu=flu`, and in a variable `;` parts their entries.
"""


def generated() -> dict[str, str]:
    """Each file's path and contents."""
    return {
        "schemas/alert.json": _schema(Alert),
        "schemas/post.json": _schema(FlatPost),
        "schemas/dead-letter.json": _schema(DeadLetter),
        "docs/metrics.md": metrics_page(),
        "docs/settings.md": _settings_page(),
    }


def _schema(kind: type) -> str:
    schema = msgspec.json.schema(kind)
    for definition in schema["$defs"].values():
        # Later releases may add fields, which must not fail a subscriber's validation.
        definition.pop("additionalProperties", None)
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
    return msgspec.json.format(msgspec.json.encode(schema)).decode() + "\n"


def _settings_page() -> str:
    lines = [_SETTINGS_INTRODUCTION]
    for section in sorted(loading.sections(), key=lambda section: section.__name__ != "Rules"):
        lines += [f"## {section.__name__}\n\n{section.__doc__}\n"]
        lines += ["| Setting | Default | Meaning |", "|---|---|---|"]
        for field in msgspec.structs.fields(section):
            default = msgspec.json.encode(getattr(section(), field.name)).decode()
            lines.append(f"| `{field.name}` | `{default}` | {describe(field)[1]} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    for name, contents in generated().items():
        (ROOT / name).write_text(contents, encoding="utf-8")
