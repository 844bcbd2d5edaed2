"""POT's network simplex. All that touches POT's internals is here."""

import functools
import importlib.util
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from tagdrift.movement.counts import Floats

_OPTIMAL = 1
_MAX_PIVOTS = 10**8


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
    del sys.modules[stand_in.__name__], sys.modules["ot.lp.emd_wrap"]
    return module


def transport(supply: Floats, demand: Floats, cost: Floats) -> tuple[Floats, float]:
    """The cheapest plan [m, n] that carries supply [m] to an equal demand [n], and its cost."""
    plan, total, _, _, result = _solvers().emd_c(supply, demand, cost, _MAX_PIVOTS, 1)
    if result != _OPTIMAL:  # POT itself would only warn
        raise ArithmeticError(f"POT found no optimal plan (result code {result})")
    return plan, total
