"""`tagdrift`, with traps at the moments that a fault at a random time would seldom hit.

The campaign sets a trap by making the file MOMENT.ACTION in the folder $CHAOS_TRAPS. The first
worker to reach that moment renames the file to its own pid, and suffers the action.
"""

import os
import signal
import sys
from pathlib import Path

from kafka import KafkaProducer
from tagdrift.store.ledger import Ledger

from tagdrift.cli import main
from tagdrift.pipeline import Scoring, closing
from tagdrift.store.redis import RedisStore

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

    def trapped(*arguments):
        if when(*arguments):
            reach(moment)
        return original(*arguments)

    setattr(owner, name, trapped)


def has_sent_alerts(producer):
    producer.flush()
    return bool(producer._transaction_manager._partitions_in_transaction)


if __name__ == "__main__":
    if sys.argv[1] == "ingest":
        before(Ledger, "advance", "store_batch")
    else:
        before(closing, "fold_ledger", "mid_close")
        before(closing, "comparable", "mid_record")
        before(RedisStore, "confirm", "mid_score")
        before(KafkaProducer, "begin_transaction", "publish")
        before(KafkaProducer, "commit_transaction", "commit", has_sent_alerts)
        before(Scoring, "finish", "finish", Scoring.alerts)
    main()
