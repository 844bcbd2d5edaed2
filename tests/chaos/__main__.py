"""The full campaigns: `python -m tests.chaos [--seed N] [--rounds N] [FAULT...]`."""

import argparse
import random
import shutil
import tempfile
import time
from functools import partial
from pathlib import Path

from tests.chaos.campaign import Campaign
from tests.chaos.failovers import CLUSTER_FAULTS, REPLICA_FAULTS
from tests.chaos.faults import FAULTS, strike
from tests.servers.kafka_server import KafkaCluster, KafkaServer
from tests.servers.redis_server import RedisCluster, RedisServer, ReplicatedRedis

CAMPAIGNS = {
    "one node each": (KafkaServer, RedisServer, FAULTS),
    "a Redis with a replica": (KafkaServer, ReplicatedRedis, REPLICA_FAULTS),
    "clusters": (KafkaCluster, partial(RedisCluster, replicated=True), CLUSTER_FAULTS),
}


def run_campaign(title, make_kafka, make_redis, faults, seed):
    folder, started, struck = Path(tempfile.mkdtemp(prefix="chaos-")), time.monotonic(), []

    def report(name):
        struck.append(name)
        print(f"{time.monotonic() - started:6.0f} s {len(struck):4} {name}", flush=True)

    print(f"On {title}. Logs are in {folder}, and stay there if it fails.", flush=True)
    with (
        make_kafka(folder / "kafka") as kafka,
        make_redis(folder / "redis") as redis,
        Campaign(kafka, redis, folder, seed) as run,
    ):
        strike(run, faults, report)
        compared = run.verify()
    print(f"Equal to replay after {len(struck)} faults of {len(set(struck))} kinds: {compared}")
    shutil.rmtree(folder)


parser = argparse.ArgumentParser(prog="python -m tests.chaos")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--rounds", type=int, default=2, help="how often each fault strikes")
parser.add_argument("only", nargs="*", metavar="FAULT", help="only those with this in their name")
options = parser.parse_args()

for title, (make_kafka, make_redis, known) in CAMPAIGNS.items():
    faults = [item for item in known.items() if any(p in item[0] for p in options.only or [""])]
    faults *= options.rounds
    random.Random(options.seed).shuffle(faults)
    if faults:
        run_campaign(title, make_kafka, make_redis, faults, options.seed)
