"""Settings for X's filtered stream."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from msgspec import Meta, Struct


class Listening(Struct, kw_only=True):
    """X's filtered stream."""

    x_token: Annotated[str, Meta(description="The app's bearer token. Prefer the variable.")] = ""
    x_daily_budget: Annotated[
        int,
        Meta(
            ge=10,
            description="Most to spend in a day, in posts' worth ($0.005). With its author, a post"
            " costs 3 or more.",
        ),
    ] = 2000
    x_filter: Annotated[
        str, Meta(description="X operators that narrow every rule, such as 'has:geo lang:en'.")
    ] = ""
    x_backfill: Annotated[
        bool, Meta(description="Ask for up to 5 missed minutes on reconnecting (Enterprise only).")
    ] = False
    x_url: Annotated[str, Meta(description="Base URL of the API.")] = "https://api.x.com"

    def __post_init__(self) -> None:
        self.x_token = self.x_token.strip()
        if not re.fullmatch(r"[!-~]*", self.x_token):
            raise ValueError("x_token: holds a space or a character that no token has")
        url = urlsplit(self.x_url)
        is_local = url.scheme == "http" and url.hostname in ("127.0.0.1", "::1", "localhost")
        if not (is_local or (url.scheme == "https" and url.hostname)) or "@" in url.netloc:
            raise ValueError("x_url: expected https://HOST, since the token is sent to it")
        self.x_filter = " ".join(self.x_filter.split())
        if not _only_narrows(self.x_filter):
            raise ValueError("x_filter: close each quote and bracket, and put OR inside brackets")

    def __repr__(self) -> str:
        return f"Listening({self.x_url})"


def _only_narrows(operators: str) -> bool:
    """X joins by AND before OR, so a bare OR would match, and bill, posts off the watchlist."""
    outer, groups = re.subn(r'"(?:[^"\\]|\\.)*"', " phrase ", operators)[0], 1
    while groups:
        outer, groups = re.subn(r'\([^()"]*\)', " group ", outer)
    return not re.search(r'[()"]|\bOR\b', outer)
