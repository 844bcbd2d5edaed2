"""Reports of small streams, and what is written in them."""

import json
import re

from tagdrift.replay.driver import replaying
from tagdrift.settings.reading import Reading
from tagdrift.settings.rules import Rules
from tagdrift.web.report import write_report
from tests.streams import BIRMINGHAM, BOSTON, CHICAGO, SEATTLE, TULSA, crowd, save

MARKUP = '</script><!--<script>document.title="ran"</script><img src=x onerror="alert(1)">'


# Most of these tests are about pages, so they keep to the plainest alerts.
PLAIN = {"day_start": 0, "spans": ["day"], "topics": ["hashtags"]}


def story():
    """#storm moves twice and #été once. Each other hashtag has its own reason not to alert."""
    return [
        *crowd(0, TULSA, 60),
        *crowd(1, BIRMINGHAM, 90, f"#storm {MARKUP}"),
        *crowd(2, BOSTON, 40),
        *crowd(0, CHICAGO, 40, "#Été"),
        *crowd(1, CHICAGO, 40, "#Été"),
        *crowd(2, SEATTLE, 40, "#Été"),
        *[post for number in range(3) for post in crowd(number, CHICAGO, 50, "#steady")],
        *crowd(0, BOSTON, 5, "#rare"),
        *crowd(1, SEATTLE, 25, "#rare"),
        *crowd(2, SEATTLE, 35, "#rare"),
        *crowd(0, BOSTON, 600, "#nudge"),
        *crowd(1, BOSTON, 564, "#nudge"),
        *crowd(1, SEATTLE, 36, "#nudge"),
    ]


def report_of(folder, records, title="posts.jsonl", simulated=False, **settings):
    """Replays into `folder`/out, and returns the path of the report."""
    posts = save(folder / "posts.jsonl", records)
    rules, about = Rules(**PLAIN | settings), {"title": title, "simulated": simulated}
    recorded = about if title.isprintable() else {}
    with replaying([str(posts)], folder / "out", rules, Reading(), about=recorded) as done:
        write_report(done.archive, done.folder / "report.html", totals=done.totals, **about)
    return folder / "out" / "report.html"


def documents_in(report):
    pattern = r'<script id="data" type="application/json">(.*?)</script>'
    return json.loads(re.search(pattern, report.read_text(encoding="utf-8"))[1])["documents"]


def open_alert(page, report, **wanted):
    """Goes to the earliest alert with these fields, and returns its card."""
    cards = documents_in(report)["alerts"]["alerts"]
    card = next(card for card in reversed(cards) if card.items() >= wanted.items())
    page.goto(f"{report.as_uri()}#/alerts/{card['id']}")
    return card
