"""POT's network simplex. All that touches POT's internals is here."""

import functools
import importlib.util
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from tagdrift.movement.counts import Floats, Nodes

_OPTIMAL = 1
_MAX_PIVOTS = 10**8


class Solution(NamedTuple):
    """An optimal plan. An arc is an index into the flattened cost matrix."""

    arcs: Nodes
    mass: Floats
    potentials: tuple[Floats, Floats]


def solve_dense(supply: Floats, demand: Floats, cost: Floats) -> Solution:
    """The cheapest way to carry supply [m] to an equal demand [n], at cost [m, n]."""
    plan, _, u, v, result = _solvers().emd_c(supply, demand, cost, _MAX_PIVOTS, 1)
    _check(result)
    arcs = np.flatnonzero(plan > 0)
    return Solution(arcs, plan.take(arcs), (u, v))


def solve_sparse(
    supply: Floats, demand: Floats, cost: Floats, arcs: Nodes, start: Solution | None = None
) -> Solution:
    """The same, using only `arcs`. An earlier solution's potentials speed it up."""
    ends = np.divmod(arcs.astype(np.uint64), np.uint64(len(demand)))
    rows, columns, mass, _, u, v, result = _solvers().emd_c_sparse(
        supply, demand, *ends, cost.take(arcs), _MAX_PIVOTS, *(start.potentials if start else ())
    )
    _check(result)
    used = (rows * len(demand) + columns).astype(np.intp)
    order = used.argsort()
    return Solution(used[order], mass[order], (u, v))


def _check(result: int) -> None:
    if result != _OPTIMAL:  # POT itself would only warn
        raise ArithmeticError(f"POT found no optimal plan (result code {result})")


@functools.cache
def _solvers() -> ModuleType:
    """POT's compiled solvers, without the second or more that `import ot` spends on the rest.

    Their one import from POT is `..utils.dist`, which the network simplex does not use. Loaded
    under another package's name, they take it from a stand-in that defers to the real one.
    """
    if "ot" in sys.modules:
        return importlib.import_module("ot.lp.emd_wrap")
    pot = importlib.util.find_spec("ot")
    assert pot and pot.origin
    spec = PathFinder.find_spec("_pot.lp.emd_wrap", [str(Path(pot.origin).with_name("lp"))])
    assert spec and spec.loader
    stand_in: Any = ModuleType("_pot.utils")
    stand_in.dist = lambda *args, **kwargs: importlib.import_module("ot").dist(*args, **kwargs)
    sys.modules[stand_in.__name__] = stand_in
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    # The module registers its true name; left there, a later `import ot` would not bind it.
    sys.modules.pop("ot.lp.emd_wrap", None)
    return module
