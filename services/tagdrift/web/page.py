"""Builds the front end into one HTML page that needs nothing from anywhere else."""

import base64
import functools
import hashlib
import html
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from tagdrift import geo

_STATIC = Path(__file__).parent / "static"
_LIBRARIES = (
    "preact/preact.umd.js",
    "preact/hooks.umd.js",
    "htm/htm.umd.js",
    "d3-array/d3-array.min.js",
    "d3-geo/d3-geo.min.js",
    "d3-contour/d3-contour.min.js",
    "topojson-client/topojson-client.min.js",
)
_IMPORT = re.compile(r'^import \{[^}]*\} from "(.+)";\n', re.MULTILINE)
_SOURCE_MAP = re.compile(r"^//# sourceMappingURL=.*", re.MULTILINE)


def render(title: str, documents: Mapping[str, Any] | None = None) -> bytes:
    """The page. It shows `documents`, keyed by API path, or without them asks the live API."""
    head = _read("page.html").format(
        title=html.escape(title), policy=policy(live=documents is None), style=_style()
    )
    data = {"topology": msgspec.Raw(geo.topology()), "regions": _regions(), "documents": documents}
    # With no "<" left, no post can end the element or open a comment.
    payload = msgspec.json.encode(data).replace(b"<", rb"\u003c")
    libraries, script = _scripts()
    tail = f'<script>{libraries}</script>\n<script type="module">{script}</script>\n</html>\n'
    return b"".join(
        [
            head.encode(),
            b'<script id="data" type="application/json">%b</script>\n' % payload,
            tail.encode(),
        ]
    )


@functools.cache
def policy(*, live: bool) -> str:
    """The Content-Security-Policy: only this page's own code runs, and it calls no other host."""
    directives = {
        "default-src": "'none'",
        "script-src": " ".join(map(_hash, _scripts())),
        "style-src": _hash(_style()),
        "font-src": "data:",
        "img-src": "data:",
        "connect-src": "'self'" if live else "'none'",
        "base-uri": "'none'",
        "form-action": "'none'",
    }
    return "; ".join(f"{name} {sources}" for name, sources in directives.items())


def _regions() -> dict[str, list[Any]]:
    tree = geo.tree()
    return {
        "id": [region.id for region in tree.regions],
        "name": [region.name for region in tree.regions],
        "level": [region.level for region in tree.regions],
        "state": [region.state for region in tree.regions],
        "parent": tree.parent.tolist(),
        "lonlat": tree.lonlat.round(2).tolist(),
    }


@functools.cache
def _scripts() -> tuple[str, str]:
    libraries = [_SOURCE_MAP.sub("", _read(f"vendor/{name}")) for name in _LIBRARIES]
    notices = "\n".join(
        f"== {path.parent.name}\n{path.read_text(encoding='utf-8')}"
        for path in sorted(_STATIC.glob("vendor/*/LICENSE"))
    )
    # A report is passed around on its own, so it carries the libraries' licences.
    return f"/*\n{notices}*/\n" + "\n".join(libraries), _linked(_STATIC / "js/app.js", set())


def _linked(module: Path, seen: set[Path]) -> str:
    """A module after those it imports, all in one scope: a page on disk cannot import files."""
    if module in seen:
        return ""
    seen.add(module)
    source = module.read_text(encoding="utf-8")
    imported = [_linked((module.parent / name).resolve(), seen) for name in _IMPORT.findall(source)]
    return "".join(imported) + _IMPORT.sub("", source)


@functools.cache
def _style() -> str:
    font = "../vendor/inter/inter-latin-wght-normal.woff2"
    encoded = base64.b64encode((_STATIC / "css" / font).read_bytes()).decode()
    sheets = "".join(p.read_text(encoding="utf-8") for p in sorted(_STATIC.glob("css/*.css")))
    return sheets.replace(font, f"data:font/woff2;base64,{encoded}")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _read(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")
