"""The files that a replay leaves in its folder."""

import csv
import sqlite3
from collections import Counter
from pathlib import Path
from typing import Any

import msgspec

from tagdrift.errors import TagdriftError
from tagdrift.movement import Scores
from tagdrift.pipeline import Alert, Archive
from tagdrift.pipeline.calendar import ONE_DAY
from tagdrift.pipeline.records import STREAM
from tagdrift.settings.rules import Rules
from tagdrift.store.embedded import EmbeddedStore

ALERTS = "alerts.jsonl"
FRAMES = "frames.sqlite"
PLOT = "score-by-rank.svg"  # `evaluate` adds it
REJECTS = "rejects.jsonl"
REPORT = "report.html"
SCORES = "scores.csv"
TOTALS = "totals.json"

_COLUMNS = "hashtag day previous_day before after alert verdict p_value shift"


def write(
    folder: Path, archive: Archive, others: Counter[str]
) -> tuple[list[Alert], dict[str, Any]]:
    """Writes the alerts, scores and totals. `others` counts the control and rejected records."""
    alerts = [alert for day in archive.days() for alert in archive.alerts(day)]
    (folder / ALERTS).write_bytes(msgspec.json.Encoder().encode_lines(alerts))
    pairs = _write_scores(folder / SCORES, archive)
    totals = _totals(archive, others) | {"pairs": pairs, "alerts": len(alerts)}
    (folder / TOTALS).write_bytes(msgspec.json.format(msgspec.json.encode(totals)) + b"\n")
    return alerts, totals


def open_replay(folder: Path) -> tuple[Archive, Rules]:
    """The closed frames of a finished replay, and the settings it was made with."""
    if not (folder / FRAMES).is_file():
        raise TagdriftError(f"{folder} holds no {FRAMES}: give the --out folder of a replay")
    try:
        archive = Archive(EmbeddedStore(folder / FRAMES))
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
        table.writerow([*_COLUMNS.split(), *Scores.__struct_fields__])
        for day in archive.days():
            for score in archive.scores(day):
                if score.hashtag != STREAM:
                    pair = (day, day - ONE_DAY, score.count.before, score.count.after)
                    verdict = (int(bool(score.since)), score.reason, score.p_value, score.shift)
                    measures = msgspec.structs.astuple(score.scores)
                    table.writerow([as_cell(score.hashtag), *pair, *verdict, *measures])
                    rows += 1
    return rows


def _totals(archive: Archive, others: Counter[str]) -> dict[str, Any]:
    days = archive.days()
    methods: Counter[str] = Counter()
    duplicates = 0
    for tally in filter(None, map(archive.tally, days)):
        methods.update(tally.methods)
        duplicates += tally.duplicates
    unlocated = methods.pop("none")
    outcomes = {
        "located": methods.total(),
        "unlocated": unlocated,
        "duplicate": duplicates,
        "late": 0,  # no day closes until every file is read
        "rejected": others["rejected"],
        "control": others["control"],
    }
    span = {"days": len(days), "first_day": str(days[0]), "last_day": str(days[-1])}
    return {"read": sum(outcomes.values()), **outcomes, "located_by": dict(methods), **span}
