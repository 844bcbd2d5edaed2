"""Undoes the escapes that X, R and Python leave in text."""

import codecs
import functools
import re
import warnings

import msgspec
import pyarrow.compute as pc

from tagdrift.posts import arrays
from tagdrift.posts.arrays import Strings

# R on Windows writes a character outside its code page as <U+2764>, and an emoji byte by byte:
# <ed><U+00A0><U+00BD><ed><U+00B8><U+00B1>, or <f0><9f><98><82>.
_R_ESCAPE = re.compile(
    r"<(?:(?:ed|f0)>(?:<(?:ed|f0|(?:U\+00)?[89abAB][0-9a-fA-F])>)++|U\+[0-9A-F]{4,8}>)"
)


def without_entities(texts: Strings) -> Strings:
    """X escapes exactly three characters; anything else that looks like HTML was typed."""
    if not (escaped := arrays.holding(texts, b"&")).any():
        return texts
    some = texts.filter(escaped)
    for entity, char in (("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&")):
        some = pc.replace_substring(some, entity, char)
    return pc.replace_with_mask(texts, escaped, some)


def without_literals(cells: Strings) -> Strings:
    """As they were before R printed them, or Python printed their bytes as b'...'."""
    undo_r = functools.partial(_R_ESCAPE.sub, lambda found: _from_r(found[0]))
    cells = arrays.rewrite(cells, arrays.holding(cells, b"<"), undo_r)
    if (printed := arrays.mask(pc.starts_with(cells, "b"))).any():
        printed[printed] = arrays.matching(cells.filter(printed), r"""^b(?:'.*'|".*")$""")
    return arrays.rewrite(cells, printed, _from_python)


def without_json(cells: Strings) -> Strings:
    return arrays.rewrite(cells, arrays.mask(pc.starts_with(cells, '"')), from_json)


def from_json(cell: str) -> str:
    """The string that a cell holds as JSON, if it holds one."""
    try:
        return msgspec.json.decode(cell, type=str)
    except ValueError:
        return cell


def _from_python(cell: str) -> str:
    with warnings.catch_warnings(action="ignore"):  # of escapes that mean nothing
        spelled = codecs.decode(cell[2:-1].encode(), "unicode_escape", "replace")
    return spelled.encode("latin-1", "replace").decode(errors="replace")


@functools.lru_cache(maxsize=4096)
def _from_r(escape: str) -> str:
    try:
        if escape.startswith("<U+"):
            return chr(int(escape[3:-1], 16)).encode().decode()  # refuses half of a pair
        halves = bytes.fromhex("".join(re.findall("(..)>", escape))).decode(errors="surrogatepass")
    except (ValueError, OverflowError):
        return "\ufffd"
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
