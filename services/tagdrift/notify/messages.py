"""An alert as a chat message. Strangers wrote its topic, so nothing in it may act as markup."""

import html
import re
from datetime import UTC, timedelta
from urllib.parse import quote

import msgspec

from tagdrift.notify.notice import Notice, Place
from tagdrift.pipeline.alert import Window

MAX_CHARACTERS = 700  # escaped, and with the link, this fits in Discord's 2,000
_NAMED = 5
_DISCORD_MARKUP = re.compile(
    r"[\\*_~`|<>\[\]@]|:(?![\d\s])|^#(?=#*\s)|^[-+]|(?<=\d)\.(?=\s)", re.MULTILINE
)
_DISCORD_NO_EMBEDS = 1 << 2


def wording(notice: Notice, new_places: list[Place]) -> str:
    """The sentence, then the counts. `new_places` are those that a known story has reached."""
    if notice.window and notice.span == "hours":
        before, after = notice.window.before, notice.window.after
        now = f"in the {_hours(after)} to {after.end.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
        earlier = f"in an earlier {_hours(before)}"
    else:
        now, earlier = f"on {notice.day}", f"on {notice.previous_day}"
    count = notice.count
    facts = f"{count.after:,} {notice.settings.count} {now}; {count.before:,} {earlier}."
    if new_places:
        facts += f" New in this story: {'; '.join(place.name for place in new_places[:_NAMED])}."
    if notice.related:
        facts += f" Moved with {', '.join(map(str, notice.related[:_NAMED]))}."
    return "\n".join(_one_line(line, MAX_CHARACTERS // 2) for line in (notice.text, facts))


def link(dashboard_url: str, notice: Notice) -> str:
    return f"{dashboard_url.rstrip('/')}/#/alerts/{quote(notice.id, safe='')}"


def for_slack(text: str, url: str) -> bytes:
    return msgspec.json.encode(
        {
            "text": html.escape(f"{text}\n{url}", quote=False),
            "mrkdwn": False,
            "link_names": False,
            "unfurl_links": False,
        }
    )


def for_discord(text: str, url: str) -> bytes:
    escaped = _DISCORD_MARKUP.sub(r"\\\g<0>", text)
    return msgspec.json.encode(
        {
            "content": f"{escaped}\n{url}",
            "allowed_mentions": {"parse": []},
            "flags": _DISCORD_NO_EMBEDS,
        }
    )


def _hours(window: Window) -> str:
    return f"{(window.end - window.start) / timedelta(hours=1):g} hours"


def _one_line(text: str, limit: int) -> str:
    # Control characters go, but not the joiners that Persian and Indic words are spelt with.
    line = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", " ", text).split())
    return line if len(line) <= limit else f"{line[: limit - 1]}…"
