"""A seeded stream of posts in which it is known what moved."""

from tagdrift.settings.simulation import Simulation
from tagdrift.simulate.output import stream, write
from tagdrift.simulate.truth import Decoy, Movement, Truth, read_truth, truth_path

DEMO = Simulation(format="flat")

__all__ = [
    "DEMO",
    "Decoy",
    "Movement",
    "Simulation",
    "Truth",
    "read_truth",
    "stream",
    "truth_path",
    "write",
]
