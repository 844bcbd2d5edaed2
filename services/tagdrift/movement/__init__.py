"""Whether, how far and where a frame moved. Arrays in, records out: no I/O and no clocks."""

from tagdrift.movement.counts import Counts
from tagdrift.movement.scores import Scores, measure
from tagdrift.movement.summary import STRATEGIES, Strategy, Summary, summarise

__all__ = ["STRATEGIES", "Counts", "Scores", "Strategy", "Summary", "measure", "summarise"]
