"""Whether a finding gained where earlier ones did."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from tagdrift.geo import Tree
from tagdrift.movement import Changed
from tagdrift.pipeline.records import Finding

_SAME_PLACE = 0.5


def is_within(tree: Tree, finding: Finding, places: Sequence[Changed]) -> bool:
    """Whether most of the authors where the topic gained are in one of these places."""
    if not places:
        return False
    authors = finding.frames[1].dense(tree.leaf_count) * finding.changed.place(tree)
    # "Everywhere but Texas" holds Miami, and yet Miami is somewhere new.
    alike = [place.place(tree) for place in places if place.gained or not finding.changed.gained]
    return bool(alike) and authors[np.any(alike, axis=0)].sum() >= _SAME_PLACE * authors.sum()


def reaches_further(
    tree: Tree, finding: Finding, known: Sequence[Changed], min_shift: float
) -> bool:
    """Whether it gained somewhere new: on the whole, or by `min_shift` in any one region."""
    before, after = (
        tree.totals(frame.dense(tree.leaf_count) / frame.size) for frame in finding.tested
    )
    large = [node for node in finding.changed.gained if after[node] - before[node] >= min_shift]
    parts = [finding, *(replace(finding, changed=Changed([node], [])) for node in large)]
    return not all(is_within(tree, part, known) for part in parts)
