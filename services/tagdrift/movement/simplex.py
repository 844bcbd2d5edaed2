"""POT's network simplex, over all arcs or over a few."""

import functools
import os
import sys
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from tagdrift.movement.counts import Floats, Nodes

_MAX_PIVOTS = 10**8
_POT_BACKENDS = {"torch": "PYTORCH", "jax": "JAX", "cupy": "CUPY", "tensorflow": "TENSORFLOW"}


class Solution(NamedTuple):
    """An optimal plan, as in `transport.Plan`, and the potentials that prove it so."""

    arcs: Nodes
    mass: Floats
    potentials: tuple[Floats, Floats]


def solve_dense(supply: Floats, demand: Floats, cost: Floats) -> Solution:
    """The cheapest way to carry supply [m] to an equal demand [n], at cost [m, n]."""
    plan, potentials = _emd(supply, demand, cost)
    arcs = np.flatnonzero(plan > 0)
    return Solution(arcs, plan.take(arcs), potentials)


def solve_sparse(supply: Floats, demand: Floats, cost: Floats, arcs: Nodes) -> Solution:
    """The same, using only `arcs`."""
    from scipy import sparse

    ends = np.divmod(arcs, len(demand))
    plan, potentials = _emd(supply, demand, sparse.coo_array((cost.take(arcs), ends), cost.shape))
    used = plan.row.astype(np.intp) * len(demand) + plan.col
    order = used.argsort()
    return Solution(used[order], plan.data[order], potentials)


@functools.cache
def load_pot() -> ModuleType:
    """POT takes most of a second to import, and several more for each array library it finds."""
    for library, backend in _POT_BACKENDS.items():
        if library not in sys.modules:
            os.environ.setdefault(f"POT_BACKEND_DISABLE_{backend}", "1")
    import ot

    return ot


def _emd(supply: Floats, demand: Floats, cost: Any) -> tuple[Any, tuple[Floats, Floats]]:
    plan, log = load_pot().emd(
        supply, demand, cost, _MAX_PIVOTS, log=True, center_dual=False, check_marginals=False
    )
    if log["warning"]:  # POT itself only warns
        raise ArithmeticError(f"POT found no optimal plan: {log['warning']}")
    return plan, (log["u"], log["v"])
