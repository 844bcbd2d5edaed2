"""Earth mover's distance: EMD and EMD_log (Ruiz et al. 2013, section 3.2).

    EMD(f, g) = min Σ w[i, j] · cost(i, j)    over plans w ≥ 0 that turn f into g

The cost is great-circle km for EMD, and log(1 + km) for EMD_log. Both are metrics, so mass that
the frames share in a leaf stays put: only leaves that lost send, to leaves that gained.
"""

import math
from typing import NamedTuple

import numpy as np

from tagdrift.geo import Geography, Tree
from tagdrift.geo.regions import EARTH_RADIUS_KM
from tagdrift.movement.counts import Counts, Floats, Nodes
from tagdrift.movement.transport import transport

# Leaves that lost times leaves that gained. No frame of a built-in geography has more.
MAX_ARCS = 6_500_000
_FIRST_POOL_KM = 0.05
_ROUNDING_ERROR = 1e-6  # coarse authors come in fractions, which do not cancel exactly


class _Problem(NamedTuple):
    sources: Nodes
    targets: Nodes
    supply: Floats
    demand: Floats
    km: Floats


def emd(
    tree: Tree, before: Floats, after: Floats, *, unnormalised: bool = False
) -> tuple[float, float]:
    """EMD and EMD_log, between the frames' shares.

    `unnormalised` gives the paper's form: the total cost of moving the smaller frame's count.
    """
    before_unit, after_unit = (1, 1) if unnormalised else _units(before, after)
    problem = _problem(tree, after * after_unit - before * before_unit)
    if not problem.km.size:
        return 0.0, 0.0
    supply, demand, km = problem.supply, problem.demand, problem.km
    if unnormalised and (spare := supply.sum() - demand.sum()):
        # What the larger frame has to spare goes to, or comes from, nowhere at no cost.
        km = np.pad(km, [(0, int(spare < 0)), (0, int(spare > 0))])
        supply = np.append(supply, -spare) if spare < 0 else supply
        demand = np.append(demand, spare) if spare > 0 else demand

    def least(cost: Floats) -> float:
        solution = transport(supply, demand, cost)
        return math.fsum((solution.mass * cost.take(solution.arcs)).tolist())

    whole = before_unit * after_unit
    return least(km) / whole, least(np.log1p(km, out=km)) / whole


def plan(geography: Geography, before: Counts, after: Counts) -> tuple[Nodes, Nodes, Floats]:
    """EMD's plan: source leaves, target leaves, and the share that goes from each to each."""
    before_unit, after_unit = _units(before, after)
    problem = _problem(geography.tree, after * after_unit - before * before_unit)
    if not problem.km.size:
        return problem.sources[:0], problem.targets[:0], np.empty(0)
    solution = transport(problem.supply, problem.demand, problem.km)
    rows, columns = np.divmod(solution.arcs, len(problem.targets))
    return problem.sources[rows], problem.targets[columns], solution.mass / before_unit / after_unit


def _units(before: Floats | Counts, after: Floats | Counts) -> tuple[float, float]:
    """Masses of one author that make the frames weigh the same. Whole numbers cancel exactly."""
    return float(after.sum()), float(before.sum())


def _problem(tree: Tree, change: Floats | Counts) -> _Problem:
    width_km = 0.0
    while True:
        changed = np.flatnonzero(np.abs(change) > _ROUNDING_ERROR)
        gained = np.count_nonzero(change[changed] > 0)
        if gained * (len(changed) - gained) <= MAX_ARCS:
            break
        width_km = max(width_km * 1.5, _FIRST_POOL_KM)
        change = _pooled(tree, change, changed, width_km)
    # The simplex is a tenth faster with the leaves in order of mass than by state.
    changed = changed[np.abs(change[changed]).argsort(kind="stable")]
    sources, targets = changed[change[changed] < 0], changed[change[changed] > 0]
    supply, demand = -change[sources].astype(float), change[targets].astype(float)
    return _Problem(sources, targets, supply, demand, tree.distances_km(sources, targets))


def _pooled(tree: Tree, change: Floats | Counts, leaves: Nodes, width_km: float) -> Floats:
    """The changes of the leaves in each cube of space, added up in the first of them."""
    cubes = tree.vectors[leaves] * EARTH_RADIUS_KM // width_km
    _, first, cube = np.unique(cubes, axis=0, return_index=True, return_inverse=True)
    return np.bincount(leaves[first[cube.ravel()]], change[leaves], len(change)).astype(float)
