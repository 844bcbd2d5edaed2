"""Whether, how far and where a frame moved. Arrays in, records out: no I/O and no clocks."""

from tagdrift.movement.changed_regions import Changed, changed_regions
from tagdrift.movement.counts import Counts
from tagdrift.movement.flows import Flow, flows
from tagdrift.movement.scores import Scores, measure
from tagdrift.movement.stream_shift import StreamShift, stream_shift
from tagdrift.movement.summary import STRATEGIES, Strategy, Summary, summarise
from tagdrift.movement.thinning import Pair
from tagdrift.movement.verdict import Thresholds, Verdict, judge

__all__ = [
    "STRATEGIES",
    "Changed",
    "Counts",
    "Flow",
    "Pair",
    "Scores",
    "Strategy",
    "StreamShift",
    "Summary",
    "Thresholds",
    "Verdict",
    "changed_regions",
    "flows",
    "judge",
    "measure",
    "stream_shift",
    "summarise",
]
