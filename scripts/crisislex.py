"""Reads CrisisLexT26 (Olteanu, Vieweg and Castillo, CSCW 2015), labelled by its crowd workers."""

import csv
import gzip
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Crisis:
    name: str
    texts: list[str]
    informative: list[bool]


def read_crises(folder: Path) -> list[Crisis]:
    """One crisis for each NAME.csv.gz with `text` and `informativeness` columns, by name."""
    crises = []
    for path in sorted(folder.glob("*.csv.gz")):
        with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        labels = [row["informativeness"] == "Related and informative" for row in rows]
        crises.append(Crisis(path.name.split(".")[0], [row["text"] for row in rows], labels))
    if len(crises) < 4:
        raise SystemExit(f"{folder}: needs four or more crises as NAME.csv.gz")
    return crises


def print_table(header: list[str], rows: Iterable[Iterable[str | float]]) -> None:
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        cells = (cell if isinstance(cell, str) else f"{cell:.2f}" for cell in row)
        print(f"| {' | '.join(cells)} |")
