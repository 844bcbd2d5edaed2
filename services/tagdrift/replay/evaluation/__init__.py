"""The paper's experiments (Ruiz et al. 2013, section 5), on any replay."""

from tagdrift.replay.evaluation.experiments import Evaluation, evaluate
from tagdrift.replay.evaluation.tables import tables

__all__ = ["Evaluation", "evaluate", "tables"]
