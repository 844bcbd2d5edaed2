"""The files that a replay leaves in its folder."""

import csv
import sqlite3
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from tagdrift.errors import TagdriftError
from tagdrift.geo import Geography
from tagdrift.migration.replay_folder import open_format_1
from tagdrift.movement import Scores
from tagdrift.pipeline import Alert, Archive
from tagdrift.pipeline.calendar import ONE_DAY
from tagdrift.settings.rules import Rules
from tagdrift.store.embedded import EmbeddedStore

ALERTS = "alerts.jsonl"
FRAMES = "frames.sqlite"
PLOT = "score-by-rank.svg"  # `evaluate` adds it
REJECTS = "rejects.jsonl"
REPORT = "report.html"
SCORES = "scores.csv"
TOTALS = "totals.json"

GEOGRAPHY = "geography"  # a note in FRAMES

_COLUMNS = "hashtag day previous_day before after alert verdict p_value shift"


def write(
    folder: Path, archive: Archive, others: Counter[str], about: Mapping[str, Any]
) -> tuple[list[Alert], dict[str, Any]]:
    """Writes the alerts, scores and totals. `others` counts the control and rejected records."""
    alerts = [alert for day in archive.days() for alert in archive.alerts(day)]
    (folder / ALERTS).write_bytes(msgspec.json.Encoder().encode_lines(alerts))
    pairs = _write_scores(folder / SCORES, archive)
    found = {"pairs": pairs, "alerts": len(alerts), "stories": len({a.story for a in alerts})}
    totals = {**_totals(archive, others), **found, **about}
    (folder / TOTALS).write_bytes(msgspec.json.format(msgspec.json.encode(totals)) + b"\n")
    return alerts, totals


def open_replay(folder: Path) -> tuple[Archive, Rules]:
    """The closed frames of a finished replay, and the settings it was made with."""
    if not (folder / FRAMES).is_file():
        raise TagdriftError(f"{folder} holds no {FRAMES}: give the --out folder of a replay")
    try:
        if (archive := open_format_1(folder / FRAMES)) is None:
            store = EmbeddedStore(folder / FRAMES)
            archive = Archive(store, Geography.from_bytes(store.note(GEOGRAPHY) or b""))
        rules = archive.rules()
    except sqlite3.DatabaseError as error:
        raise TagdriftError(f"{folder / FRAMES} is damaged: {error}") from None
    return archive, rules or Rules()


def as_cell(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _write_scores(path: Path, archive: Archive) -> int:
    rows = 0
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow([*_COLUMNS.split(), *Scores.__struct_fields__, "kind", "topic"])
        unmeasured = [None] * len(Scores.__struct_fields__)
        for day in archive.days():
            for score in archive.scores(day):
                topic = score.topic
                pair = (day, day - ONE_DAY, score.count.before, score.count.after)
                verdict = (int(score.reason == "moved"), score.reason, score.p_value, score.shift)
                measures = msgspec.structs.astuple(score.scores) if score.scores else unmeasured
                named = topic.kind, as_cell(topic.name)
                table.writerow([as_cell(topic.hashtag or ""), *pair, *verdict, *measures, *named])
                rows += 1
    return rows


def _totals(archive: Archive, others: Counter[str]) -> dict[str, Any]:
    days = archive.days()
    methods: Counter[str] = Counter()
    duplicates = 0
    for tally in filter(None, map(archive.tally, days)):
        methods.update(tally.methods)
        duplicates += tally.duplicates
    abroad = methods.pop("abroad", 0)
    unlocated = methods.pop("none") + abroad
    outcomes = {
        "located": methods.total(),
        "unlocated": unlocated,
        "duplicate": duplicates,
        "late": 0,  # no day closes until every file is read
        "rejected": others["rejected"],
        "control": others["control"],
    }
    span = {"days": len(days), "first_day": str(days[0]), "last_day": str(days[-1])}
    placing = {"located_by": dict(methods), "abroad": abroad}
    return {"read": sum(outcomes.values()), **outcomes, **placing, **span}
