"""An evaluation as tables for people. A heading that starts with '>' is a column of numbers."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tagdrift.replay.evaluation.detection import Detection
from tagdrift.replay.evaluation.experiments import Evaluation
from tagdrift.replay.evaluation.stories import Stories

_NAMES = {
    "sum-k": "SUM-k",
    "eq-split": "EQ-SPLIT",
    "best-county": "BEST-COUNTY",
    "best-state": "BEST-STATE",
}


class Table(NamedTuple):
    caption: str
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]


def tables(evaluation: Evaluation) -> Iterator[Table]:
    yield _agreement(evaluation)
    yield _summaries(evaluation)
    if evaluation.detection:
        yield _detection(evaluation.detection)
    if evaluation.stories:
        yield _stories(evaluation.stories)


def _agreement(evaluation: Evaluation) -> Table:
    columns = list(next(iter(evaluation.kendall_tau.values())))
    rows = [
        [name, *[""] * (len(columns) - len(taus))]
        + ["-" if tau is None else f"{tau:.2f}" for tau in taus.values()]
        for name, taus in evaluation.kendall_tau.items()
    ]
    caption = f"Kendall tau between the measures' rankings. Pairs: {evaluation.pairs:,}."
    return Table(caption, ["", *(f">{name}" for name in columns)], rows)


def _summaries(evaluation: Evaluation) -> Table:
    least = {row.size: row.loss for row in evaluation.summaries if row.strategy == "sum-k"}
    rows = [
        [
            row.size,
            _NAMES[row.strategy],
            f"{row.loss:,.1f}",
            "" if row.strategy == "sum-k" else _share(row.loss - least[row.size], row.loss),
            _share(row.base_regions, row.base_regions + row.delta_regions),
            *(f"{share:.0%}" for share in row.coverage.values()),
        ]
        for row in evaluation.summaries
    ]
    caption = (
        f"Summaries: mean loss, and coverage by level. Pairs: {evaluation.summarised_pairs:,}.\n"
        "Saved is the loss that SUM-k avoids; Base is the share of regions in the base list."
    )
    levels = (f">{level.title()}" for level in evaluation.summaries[0].coverage)
    return Table(caption, [">K", "Strategy", ">Loss", ">Saved", ">Base", *levels], rows)


def _detection(found: Detection) -> Table:
    rows = [
        [
            rule.threshold or rule.name,
            f"{rule.found:,}",
            _share(rule.found, found.moved),
            f"{rule.false_alerts:,}",
            "" if rule.threshold is None else f"{rule.false_alerts_at_scan_recall:,}",
        ]
        for rule in found.rules
    ]
    caption = (
        f"Against the truth. Pairs that moved: {found.moved:,}. Unmoved: {found.unmoved:,}.\n"
        f"Left out: {found.slight:,} under min-shift, and {found.unscored:,} not compared."
    )
    headings = ["Rule", ">Found", ">Recall", ">False alerts", ">False at scan's recall"]
    return Table(caption, headings, rows)


def _stories(found: Stories) -> Table:
    rows = [[row.kind, row.planted, row.told, _share(row.told, row.planted)] for row in found.kinds]
    caption = f"Alerts of every span. Stories: {found.stories:,}. False: {found.false_stories:,}."
    return Table(caption, ["Event", ">Planted", ">Told", ">Recall"], rows)


def _share(part: float, whole: float) -> str:
    return f"{part / whole:z.0%}" if whole else "-"
