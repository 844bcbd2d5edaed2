import pytest

from tests.chaos.campaign import Campaign
from tests.chaos.faults import FAULTS, strike
from tests.servers.redis_server import RedisServer

SHORT = [
    "duplicate records",
    "null record",
    "undecodable record",
    "oversized record",
    "post with a 600 kB id",
    "marker nested 2,000 deep",
    "post dated 2099",
    "exception in the agent",
    "transaction markers, and an aborted transaction",
    "Redis rolled back across a close",
    "ingest killed before storing a batch",
    "scorer killed between publishing and committing",
    "late post",
    "partition added",
    "Redis out of memory",
    "scorer paused before publishing",
    "Redis rolled back in a fold",
    "retention of what was read",
    "partition a day behind",
]


@pytest.mark.timeout(600)
def test_the_outcome_equals_a_replay_after_faults(kafka, tmp_path):
    with (
        RedisServer(tmp_path / "redis") as redis,
        Campaign(kafka.start(), redis, tmp_path, 0) as run,
    ):
        strike(run, [(name, FAULTS[name]) for name in SHORT])
        assert run.verify()["alerts"]["day"] > 20
