"""Exact optimal transport that searches few arcs.

An optimal plan uses under m + n of the m·n arcs. For a large problem, a rough Sinkhorn plan
suggests which; the simplex solves over those; and its potentials then either prove the plan
optimal over all arcs, or name arcs to add. The guess affects only the time taken.
"""

import math
from typing import NamedTuple

import numpy as np

from tagdrift.movement.counts import Floats, Nodes
from tagdrift.movement.simplex import Solution, solve_dense, solve_sparse

# These trade one part of the work against another; they were set by timing.
DENSE_ARCS = 30_000
_FIRST_BLUR = 0.28  # Sinkhorn's regularisation, as a share of the mean cost
_HALVINGS = 5
_STEPS_PER_HALVING = 10
_OVER_RELAXATION = 1.7
_LIKELY_SHARE = 0.001
_NEW_ARCS_PER_NODE = 4


class Plan(NamedTuple):
    """What each arc carries. An arc is an index into the flattened cost matrix."""

    arcs: Nodes
    mass: Floats


def transport(supply: Floats, demand: Floats, cost: Floats) -> Plan:
    """The cheapest plan that carries supply [m] to an equal demand [n], at cost [m, n]."""
    if 1 in cost.shape:  # there is only one plan
        return Plan(np.arange(cost.size), demand if len(supply) == 1 else supply)
    # POT's tolerances are absolute. Scaling by a power of two meets them and loses no digits.
    scale = 2.0 ** -math.frexp(supply.sum())[1]
    solve = solve_dense if cost.size <= DENSE_ARCS else _solve_on_few_arcs
    solution = solve(supply * scale, demand * scale, cost)
    return Plan(solution.arcs, solution.mass / scale)


def _solve_on_few_arcs(supply: Floats, demand: Floats, cost: Floats) -> Solution:
    arcs = np.concatenate([_likely_arcs(supply, demand, cost), _feasible_arcs(supply, demand)])
    reduced = np.empty_like(cost)
    while True:
        solution = solve_sparse(supply, demand, cost, arcs)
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
    plan *= -1 / (_FIRST_BLUR * plan[::8].mean())
    np.exp(plan, out=plan)
    floor = np.full_like(b, 1e-9)  # denormal numbers are slow
    for _ in range(_HALVINGS):
        np.maximum(plan, floor, out=plan)
        plan *= plan  # which halves the regularisation
        v = b / np.ones_like(a).dot(plan)
        u = a / plan.dot(v)
        for _ in range(_STEPS_PER_HALVING):
            v *= (b / (v * u.dot(plan))) ** _OVER_RELAXATION
            u *= (a / (u * plan.dot(v))) ** _OVER_RELAXATION
        plan *= u[:, None]
        plan *= v
    return np.flatnonzero((plan > _LIKELY_SHARE * a[:, None]) | (plan > _LIKELY_SHARE * b))


def _feasible_arcs(supply: Floats, demand: Floats) -> Nodes:
    """The north-west corner rule: a staircase of arcs that can carry everything."""
    run_out = np.concatenate([supply.cumsum()[:-1], demand.cumsum()[:-1]]).argsort(kind="stable")
    steps = np.where(run_out < len(supply) - 1, len(demand), 1)
    return np.append(0, steps.cumsum())
