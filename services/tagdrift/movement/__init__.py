"""Whether, how far and where a frame moved. Arrays in, records out: no I/O and no clocks."""

from tagdrift.movement.counts import Counts
from tagdrift.movement.flows import Flow, flows
from tagdrift.movement.scores import Scores, measure
from tagdrift.movement.sentence import sentence
from tagdrift.movement.stream_shift import StreamShift, stream_shift
from tagdrift.movement.summary import STRATEGIES, Strategy, Summary, summarise
from tagdrift.movement.verdict import Verdict, judge

__all__ = [
    "STRATEGIES",
    "Counts",
    "Flow",
    "Scores",
    "Strategy",
    "StreamShift",
    "Summary",
    "Verdict",
    "flows",
    "judge",
    "measure",
    "sentence",
    "stream_shift",
    "summarise",
]
