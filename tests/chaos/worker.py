"""`tagdrift`, with traps at the moments that a fault at a random time would seldom hit.

The campaign sets a trap by making the file MOMENT.ACTION in the folder $CHAOS_TRAPS. The first
worker to reach that moment renames the file to its own pid, and suffers the action.
"""

import os
import signal
from pathlib import Path

from kafka import KafkaProducer

from tagdrift.cli import main
from tagdrift.pipeline.steps import Steps
from tagdrift.store.turn import Turn
from tagdrift.stream import ingest

TRAPS = Path(os.environ["CHAOS_TRAPS"])


def reach(moment):
    for trap in TRAPS.glob(f"{moment}.*"):
        try:
            trap.rename(TRAPS / f"sprung-{os.getpid()}")
        except FileNotFoundError:
            return
        if trap.suffix == ".raise":
            raise RuntimeError(f"injected at {moment}")
        os.kill(os.getpid(), signal.SIGKILL if trap.suffix == ".kill" else signal.SIGSTOP)


def before(owner, name, moment, when=lambda *_: True):
    original = getattr(owner, name)

    def trapped(*arguments, **keywords):
        if when(*arguments):
            reach(moment)
        return original(*arguments, **keywords)

    setattr(owner, name, trapped)


if __name__ == "__main__":
    before(ingest, "advance", "store_batch")
    before(Steps, "fold", "fold")
    before(Steps, "tell", "tell")
    before(Turn, "drop_texts", "close")
    before(KafkaProducer, "begin_transaction", "publish")
    before(KafkaProducer, "commit_transaction", "commit")
    before(Turn, "commit", "finish", lambda *arguments: "last_alert_ms" in arguments[-1])
    main()
