"""Undoes the escapes that X and R leave in text."""

import functools
import re

# R on Windows writes a character outside its code page as <U+2764>, and an emoji byte by byte:
# <ed><U+00A0><U+00BD><ed><U+00B8><U+00B1>, or <f0><9f><98><82>.
_R_ESCAPE = re.compile(
    r"<(?:(?:ed|f0)>(?:<(?:ed|f0|(?:U\+00)?[89abAB][0-9a-fA-F])>)++|U\+[0-9A-F]{4,8}>)"
)
_R_BYTE = re.compile(r"(..)>")


def without_entities(texts: list[str]) -> list[str]:
    """X escapes exactly three characters; anything else that looks like HTML was typed."""
    return [
        text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
        if "&" in text
        else text
        for text in texts
    ]


def without_r_escapes(texts: list[str]) -> list[str]:
    return [_R_ESCAPE.sub(_replace, text) if "<" in text else text for text in texts]


def _replace(match: re.Match[str]) -> str:
    return _characters(match[0])


@functools.lru_cache(maxsize=4096)
def _characters(escape: str) -> str:
    try:
        if escape.startswith("<U+"):
            return chr(int(escape[3:-1], 16)).encode().decode()  # refuses half of a pair
        halves = bytes.fromhex("".join(_R_BYTE.findall(escape))).decode(errors="surrogatepass")
    except (ValueError, OverflowError):
        return "\ufffd"
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
