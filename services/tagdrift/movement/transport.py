"""Exact optimal transport that searches few arcs.

An optimal plan uses under m + n of the m·n arcs. For a large problem, a rough Sinkhorn plan
suggests which; the simplex solves over those; and its potentials then either prove the plan
optimal over all arcs, or name arcs to add. The guess affects only the time taken.
"""

import math

import numpy as np

from tagdrift.movement.counts import Floats, Nodes
from tagdrift.movement.simplex import Solution, solve_dense, solve_sparse

# These trade one part of the work against another; they were set by timing.
DENSE_ARCS = 25_000
_SHARPNESS = 25  # the mean cost, over Sinkhorn's first regularisation
_SINKHORN_STEPS = 12
_OVER_RELAXATION = 1.6
_LIKELY_SHARE = 0.005
_NEW_ARCS_PER_NODE = 4


def transport(supply: Floats, demand: Floats, cost: Floats) -> Solution:
    """The cheapest plan that carries supply [m] to an equal demand [n], at cost [m, n]."""
    # POT's tolerances are absolute. Scaling by a power of two meets them and loses no digits.
    scale = 2.0 ** -math.frexp(supply.sum())[1]
    solve = solve_dense if cost.size <= DENSE_ARCS else _solve_on_few_arcs
    solution = solve(supply * scale, demand * scale, cost)
    return solution._replace(mass=solution.mass / scale)


def _solve_on_few_arcs(supply: Floats, demand: Floats, cost: Floats) -> Solution:
    arcs = np.concatenate([_likely_arcs(supply, demand, cost), _feasible_arcs(supply, demand)])
    solution, reduced = None, np.empty_like(cost)
    while True:
        solution = solve_sparse(supply, demand, cost, arcs, solution)
        u, v = solution.potentials
        np.subtract(cost, v, out=reduced)
        reduced -= u[:, None]
        reduced.put(arcs, 0)  # any less is rounding error, and would never end the loop
        cheaper = np.flatnonzero(reduced < 0)
        if not len(cheaper):
            return solution
        if stride := len(cheaper) // (_NEW_ARCS_PER_NODE * sum(cost.shape)):
            best = reduced.argmin(axis=1) + np.arange(0, cost.size, len(demand))
            cheaper = np.concatenate([cheaper[::stride], best])
        arcs = np.concatenate([arcs, cheaper])


@np.errstate(all="ignore")  # a guess that overflows only suggests fewer arcs
def _likely_arcs(supply: Floats, demand: Floats, cost: Floats) -> Nodes:
    """Arcs that carry a fair share of either end's mass in an entropy-smoothed plan."""
    a, b = (np.asarray(mass * len(supply), np.float32) for mass in (supply, demand))
    plan = cost.astype(np.float32)
    plan *= -_SHARPNESS / plan.mean()
    np.exp(plan, out=plan)
    for power in 1, 2:  # squaring a plan halves its regularisation
        np.maximum(plan, 1e-18 ** (1 / power), out=plan)  # denormal numbers are slow
        plan **= power
        v = b / plan.sum(axis=0)
        u = a / (plan @ v)
        for _ in range(_SINKHORN_STEPS):
            v *= (b / (v * (u @ plan))) ** _OVER_RELAXATION
            u *= (a / (u * (plan @ v))) ** _OVER_RELAXATION
        plan *= u[:, None]
        plan *= v
    return np.flatnonzero((plan > _LIKELY_SHARE * a[:, None]) | (plan > _LIKELY_SHARE * b))


def _feasible_arcs(supply: Floats, demand: Floats) -> Nodes:
    """The north-west corner rule: a staircase of arcs that can carry everything."""
    run_out = np.concatenate([supply.cumsum()[:-1], demand.cumsum()[:-1]]).argsort(kind="stable")
    steps = np.where(run_out < len(supply) - 1, len(demand), 1)
    return np.append(0, steps.cumsum())
