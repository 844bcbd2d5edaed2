"""Settings for delivering alerts to a webhook."""

import base64
import hashlib
import re
from typing import Annotated, Literal
from urllib.parse import SplitResult, unquote, urlsplit

from msgspec import Meta, Struct

from tagdrift.settings.rules import GeographyName, Span

Format = Literal["auto", "slack", "discord", "json"]

_SERVICES: dict[str, Format] = {
    "slack.com": "slack",
    "slack-gov.com": "slack",
    "discord.com": "discord",
    "discordapp.com": "discord",
}


class Notifying(Struct, kw_only=True):
    """Where `notify` delivers, and what. Its flags may leave out `notify-`, as in `--to`."""

    notify_to: Annotated[
        str, Meta(description="The webhook's URL, which is a secret. Prefer the variable.")
    ] = ""
    notify_format: Annotated[
        Format, Meta(description="What to send. auto: json, unless the URL is Slack's or Discord's")
    ] = "auto"
    notify_secret: Annotated[
        str, Meta(description="Standard Webhooks key (whsec_...) to sign by. Prefer the variable.")
    ] = ""
    notify_name: Annotated[
        str, Meta(description="Names this destination's place on the topic; else its URL does.")
    ] = ""
    notify_topic: Annotated[
        list[str], Meta(description="Only these topics; #name is the hashtag alone.")
    ] = []
    notify_region: Annotated[
        list[str], Meta(description="Only moves into or out of these regions, by name, code or id.")
    ] = []
    notify_span: Annotated[
        list[Span], Meta(description="Only these spans: day, hours, drift.")
    ] = []
    notify_min_size: Annotated[
        int, Meta(ge=0, description="Only alerts with this many authors, before or after.")
    ] = 0
    notify_every_alert: Annotated[
        bool, Meta(description="Send each alert, not only a story's first and its new places.")
    ] = False
    dashboard_url: Annotated[
        str, Meta(description="Where readers of a message reach the dashboard.")
    ] = "http://127.0.0.1:8080"
    geography: GeographyName = "us"

    def __post_init__(self) -> None:
        # No message here repeats the URL or the key.
        self.notify_to, self.notify_secret = self.notify_to.strip(), self.notify_secret.strip()
        if self.notify_to and not _web_address(self.notify_to):
            raise ValueError("notify_to: expected https://HOST/PATH")
        dashboard = _web_address(self.dashboard_url)
        if not dashboard or dashboard.fragment or len(self.dashboard_url) > 300:
            raise ValueError("dashboard_url: expected http[s]://HOST[:PORT][/PATH]")
        if not re.fullmatch(r"[A-Za-z0-9_-]{0,60}", self.notify_name):
            raise ValueError("notify_name: use up to 60 letters, digits, '-' and '_'")
        try:
            is_usable = self.signing_key() or not self.notify_secret
        except ValueError:
            is_usable = False
        if not is_usable:
            raise ValueError(
                "notify_secret: expected whsec_ and base64, as from `openssl rand -base64 32`"
            )

    def __repr__(self) -> str:
        return f"Notifying({self.destination()})"

    def format(self) -> Format:
        if self.notify_format != "auto":
            return self.notify_format
        domain = ".".join((urlsplit(self.notify_to).hostname or "").split(".")[-2:])
        return _SERVICES.get(domain, "json")

    def destination(self) -> str:
        """A name that is fit to be shown."""
        digest = hashlib.sha256(self.notify_to.encode()).hexdigest()[:8]
        return self.notify_name or f"{self.format()}-{digest}"

    def signing_key(self) -> bytes:
        digits = self.notify_secret.removeprefix("whsec_").rstrip("=")
        return base64.b64decode(digits + "=" * (-len(digits) % 4), validate=True)

    def secrets(self) -> list[str]:
        """What must never be shown. A token can be any part of the URL, even its host."""
        url = urlsplit(self.notify_to)
        parts = [url.hostname or "", url.path, url.query, *re.split(r"[/?&=@:]", self.notify_to)]
        forms = {form for part in parts for form in (part, unquote(part))}
        telling = [form for form in forms - {"localhost", "127.0.0.1"} if len(form) >= 8]
        given = [self.notify_to, url.password, self.notify_secret.removeprefix("whsec_")]
        return [secret for secret in (*given, *telling) if secret]


def _web_address(text: str) -> SplitResult | None:
    try:
        url = urlsplit(text)
        is_sound = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        return None
    return url if is_sound and re.fullmatch(r"[^\s<>\x00-\x1f]+", text) else None
