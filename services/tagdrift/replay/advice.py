"""What to tell someone whose replay found nothing, or looked at the wrong map."""

from collections import Counter
from typing import Any

from tagdrift.movement.sentence import join
from tagdrift.pipeline import Archive
from tagdrift.pipeline.topic import KINDS, STREAM
from tagdrift.settings.rules import Rules

_MANY_ABROAD = 0.25  # of the posts that could be placed
_CLOSEST = 3
_WHY_NOT = {
    "not_significant": "within sampling noise",
    "small_shift": "sure, but under --min-shift",
    "precision": "only how precisely people gave their place",
    "stream_shift": "as the whole stream did",
    "usual_wobble": "within its usual wobble",
    "clock": "as other places on the same clock did",
}


def advice(archive: Archive, rules: Rules, totals: dict[str, Any]) -> list[str]:
    """Sentences; none for a replay that needs no explaining."""
    lines = []
    abroad, located = totals["abroad"], totals["located"]
    if abroad > _MANY_ABROAD * (abroad + located):
        lines.append(
            f"{abroad:,} posts are from outside the geography {archive.geography.name}, and were"
            " not counted. Try --geography world, or a country's code such as --geography IN."
        )
        if abroad > 4 * located:
            return lines
    if totals["alerts"]:
        return lines
    if not located:
        return [*lines, "No post could be placed: `tagdrift geotag` shows what each one gave."]
    return [*lines, *_nothing_found(archive, rules, totals)]


def _nothing_found(archive: Archive, rules: Rules, totals: dict[str, Any]) -> list[str]:
    days = archive.days()
    scores = [(day, score) for day in days for score in archive.scores(day)]
    kinds = Counter(topic.kind for topic in {score.topic for _, score in scores})
    counted = [
        f"{kinds[kind]:,} {kind}{'s' * (kinds[kind] > 1)}" for kind in KINDS[:3] if kinds[kind]
    ]
    if not scores:
        return [_too_small(archive, rules, totals)]
    looked_at = join(counted + ["the whole stream"] * kinds["stream"])
    lines = [f"Looked at {looked_at} over {len(days)} days, by {join(rules.spans)}. Closest:"]
    closest = sorted(scores, key=lambda found: (found[1].p_value, -found[1].count.after))
    for day, score in closest[:_CLOSEST]:
        counts = f"{score.count.before:,} → {score.count.after:,}"
        size = f", {100 * score.shift:.0f} points" if score.shift else ""
        why = _WHY_NOT.get(score.reason, score.reason.replace("_", " "))
        lines.append(f"  {day}  {score.topic}: {counts}, p {score.p_value:.0e}{size}; {why}")
    small = [score.shift for _, score in scores if score.reason == "small_shift"]
    looser = f"--min-shift {int(100 * max(small)) / 100}" if small else "--alpha 0.01"
    return [
        *lines,
        f"To see weaker moves: tagdrift sweep DIR {looser}. --groups pools related words.",
    ]


def _too_small(archive: Archive, rules: Rules, totals: dict[str, Any]) -> str:
    days = archive.days()
    if len(days) < 2:
        return "The posts span one day. Days are compared with earlier ones, so add more of them."
    size = max(archive.frame(STREAM, day).size for day in days)
    if size >= rules.min_count:
        return (
            f"No topic reached --min-count {rules.min_count} in hours that two days in a row both"
            f" cover, though one day has {size:,}. Longer or unbroken captures would help."
        )
    return (
        f"No topic reached --min-count {rules.min_count}: the largest day has {size:,} located"
        f" {rules.count}, of {totals['read']:,} records in all. Try a lower one, or more posts."
    )
