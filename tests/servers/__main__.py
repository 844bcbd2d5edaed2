"""`python -m tests.servers` runs Kafka and Redis on tagdrift's default ports until Ctrl-C."""

import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from tests.servers.kafka_server import KafkaServer
from tests.servers.process import MissingProgramError, wait_until
from tests.servers.redis_server import RedisServer


def serve(folder):
    with RedisServer(folder / "redis", 6379) as redis, KafkaServer(folder / "kafka", 9092) as kafka:
        print(f"Kafka is at {kafka.address} and Redis at {redis.url}.")
        print("Ctrl-C stops them and discards their data.", flush=True)
        servers = (redis, kafka)
        wait_until(lambda: any(s.process.poll() is not None for s in servers), float("inf"))
        sys.exit("a server has ended")


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="tagdrift-") as scratch, suppress(KeyboardInterrupt):
        try:
            serve(Path(scratch))
        except (MissingProgramError, RuntimeError) as error:
            sys.exit(str(error))
