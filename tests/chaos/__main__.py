"""The full campaign: `python -m tests.chaos [--seed N] [--rounds N] [FAULT...]`."""

import argparse
import random
import shutil
import tempfile
import time
from pathlib import Path

from tests.chaos.campaign import Campaign
from tests.chaos.faults import FAULTS, strike
from tests.servers.kafka_server import KafkaServer
from tests.servers.redis_server import RedisServer

parser = argparse.ArgumentParser(prog="python -m tests.chaos")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--rounds", type=int, default=4, help="how often each fault strikes")
parser.add_argument("only", nargs="*", metavar="FAULT", help="only those with this in their name")
options = parser.parse_args()

names = [name for name in FAULTS if any(part in name for part in options.only or [""])]
names *= options.rounds
random.Random(options.seed).shuffle(names)
folder, started, struck = Path(tempfile.mkdtemp(prefix="chaos-")), time.monotonic(), []


def report(name):
    struck.append(name)
    print(f"{time.monotonic() - started:6.0f} s {len(struck):4} {name}", flush=True)


print(f"Logs are in {folder}, and stay there if the campaign fails.", flush=True)
with (
    KafkaServer(folder / "kafka") as kafka,
    RedisServer(folder / "redis") as redis,
    Campaign(kafka, redis, folder, options.seed) as run,
):
    strike(run, names, report)
    compared = run.verify()
print(f"Equal to replay after {len(struck)} faults of {len(set(struck))} kinds: {compared}")
shutil.rmtree(folder)
