"""The front end as one HTML page that needs nothing from anywhere else.

`frontend/` is its source; `make bundle` builds `static/bundle.*` from that.
"""

import base64
import functools
import hashlib
import html
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from tagdrift.spelling import fold

_STATIC = Path(__file__).parent / "static"
_CASED_BELOW = 0x20000  # no later letter has a case


def render(title: str, documents: Mapping[str, Any] | None = None, *, live: bool = False) -> bytes:
    """The page. It shows `documents`, keyed by API path, or without them asks the API."""
    head = _read("page.html").format(
        title=html.escape(title), policy=policy(served=documents is None), style=_read("bundle.css")
    )
    data = {"live": live, "folding": _folding(), "documents": documents}
    # With no "<" left, no post can end the element or open a comment.
    payload = msgspec.json.encode(data).replace(b"<", rb"\u003c")
    return b"".join(
        [
            head.encode(),
            b'<script id="data" type="application/json">%b</script>\n' % payload,
            f'<script type="module">{_script()}</script>\n</html>\n'.encode(),
        ]
    )


@functools.cache
def policy(*, served: bool) -> str:
    """The Content-Security-Policy: only this page's own code runs, and it calls no other host."""
    directives = {
        "default-src": "'none'",
        "script-src": _hash(_script()),
        "style-src": _hash(_read("bundle.css")),
        "font-src": "data:",
        "img-src": "data:",
        "connect-src": "'self'" if served else "'none'",
        "base-uri": "'none'",
        "form-action": "'none'",
    }
    return "; ".join(f"{name} {sources}" for name, sources in directives.items())


@functools.cache
def _folding() -> dict[str, str]:
    """What `fold` makes of each letter that has a case, for the page to look up."""
    letters = map(chr, range(_CASED_BELOW))
    return {letter: fold(letter) for letter in letters if letter.casefold() != letter}


def _script() -> str:
    return f"/*\n{_read('licences.txt')}*/\n{_read('bundle.js')}"


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _read(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")
