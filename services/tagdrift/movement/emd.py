"""Earth mover's distance, EMD and EMD_log (Ruiz et al. 2013, section 3.2)."""

import numpy as np

from tagdrift.geo import tree
from tagdrift.movement.counts import Counts, Floats, Nodes
from tagdrift.movement.transport import transport


def _change(before: Counts, after: Counts) -> Floats:
    return after / after.sum() - before / before.sum()


def emd(before: Counts, after: Counts, *, unnormalised: bool = False) -> tuple[float, float]:
    change = (after - before).astype(float) if unnormalised else _change(before, after)
    sources, targets = np.flatnonzero(change < 0), np.flatnonzero(change > 0)
    if not len(sources) or not len(targets):
        return 0.0, 0.0
    km = tree().distances_km(sources, targets)
    supply, demand, log = -change[sources], change[targets], np.log1p(km)
    if unnormalised:
        spare = supply.sum() - demand.sum()
        supply, demand = np.append(supply, max(-spare, 0)), np.append(demand, max(spare, 0))
        km, log = np.pad(km, (0, 1)), np.pad(log, (0, 1))
    return transport(supply, demand, km)[1], transport(supply, demand, log)[1]


def plan(before: Counts, after: Counts) -> tuple[Nodes, Nodes, Floats]:
    change = _change(before, after)
    sources, targets = np.flatnonzero(change < 0), np.flatnonzero(change > 0)
    if not len(sources) or not len(targets):
        return sources[:0], targets[:0], change[:0]
    moved, _ = transport(-change[sources], change[targets], tree().distances_km(sources, targets))
    rows, columns = np.nonzero(moved)
    return sources[rows], targets[columns], moved[rows, columns]
