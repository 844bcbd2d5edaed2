"""Apache Kafka as one KRaft node or three, run from its makers' jars."""

import hashlib
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

from tagdrift.broker import admin, reaching_kafka
from tagdrift.errors import UnavailableError
from tagdrift.settings.connection import Connection
from tests.servers.process import (
    CACHE,
    MissingProgramError,
    Server,
    find_program,
    free_port,
    wait_until,
)

POM = Path(__file__).with_name("pom.xml")
COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
QUICK_JVM = ["-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]

ONE_SMALL_NODE = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAIN",
    "log.dirs": "data",
    "auto.create.topics.enable": "false",
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.state.log.num.partitions": 1,
    "transaction.abort.timed.out.transaction.cleanup.interval.ms": 1000,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 2000,
    # After kill -9 the node cannot register again until its old session has run out.
    "broker.heartbeat.interval.ms": 500,
    "broker.session.timeout.ms": 5000,
    "log.cleaner.enable": "false",
    "log.index.size.max.bytes": 256 * 1024,
    "num.network.threads": 2,
    "num.io.threads": 2,
}


def kafka_jars():
    """The folder of jars, fetched by Maven on first use into the user's cache."""
    jars = CACHE / f"kafka-{hashlib.sha256(POM.read_bytes()).hexdigest()[:12]}"
    if not jars.is_dir():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            (Path(scratch) / "pom.xml").write_bytes(POM.read_bytes())
            fetch = [find_program("mvn"), "-B", "-q", COPY_JARS, "-DoutputDirectory=jars"]
            done = subprocess.run(fetch, cwd=scratch, capture_output=True, text=True)
            if done.returncode:
                raise MissingProgramError(f"Maven could not fetch Kafka:\n{done.stdout[-2000:]}")
            with suppress(OSError):  # another run got there first
                (Path(scratch) / "jars").rename(jars)
    return jars


class KafkaServer(Server):
    """With `security`, it also listens with TLS and SASL, at `secure_address`."""

    def __init__(self, folder, port=None, security=None):
        super().__init__(folder, port)
        self.security = security
        self.address = f"127.0.0.1:{self.port}"
        self.secure_address = f"127.0.0.1:{free_port()}"
        self.controller_address = f"127.0.0.1:{free_port()}"
        self.properties = {}  # in place of the usual ones

    def command(self):
        java = [find_program("java"), *QUICK_JVM, "-cp", f"{kafka_jars()}/*"]
        properties = "".join(f"{name}={value}\n" for name, value in self._properties().items())
        (self.folder / "server.properties").write_text(properties)
        if not (self.folder / "data").exists():
            storage = [*java, "kafka.tools.StorageTool", "format", "-c", "server.properties"]
            storage += ["--cluster-id", "dGFnZHJpZnQtdGVzdHMtMQ"]
            if security := self.security:
                user = f'name={security.username},password="{security.password}"'
                storage += ["--add-scram", f"SCRAM-SHA-512=[{user}]"]
            subprocess.run(storage, cwd=self.folder, check=True, capture_output=True)
        return [*java, "kafka.Kafka", "server.properties"]

    def _properties(self):
        listeners = f"PLAIN://{self.address}"
        secure = {}
        if security := self.security:
            listeners += f",SECURE://{self.secure_address}"
            modules = "org.apache.kafka.common.security"
            secure = {
                "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
                "listener.name.secure.plain.sasl.jaas.config": (
                    f"{modules}.plain.PlainLoginModule required "
                    f'user_{security.username}="{security.password}";'
                ),
                "listener.name.secure.scram-sha-512.sasl.jaas.config": (
                    f"{modules}.scram.ScramLoginModule required;"
                ),
                "ssl.keystore.type": "PEM",
                "ssl.keystore.location": security.server_pem,
            }
        return {
            **ONE_SMALL_NODE,
            **secure,
            "controller.quorum.voters": f"1@{self.controller_address}",
            "listeners": f"{listeners},CONTROLLER://{self.controller_address}",
            "advertised.listeners": listeners,
            "listener.security.protocol.map": (
                "PLAIN:PLAINTEXT,CONTROLLER:PLAINTEXT,SECURE:SASL_SSL"
            ),
            **self.properties,
        }

    def is_ready(self):
        try:
            admin(Connection(kafka=self.address)).close()
        except UnavailableError:
            return False
        return True


class KafkaCluster:
    """Three nodes, each a broker and a controller, with three replicas of everything."""

    def __init__(self, folder):
        self.nodes = {number: KafkaServer(folder / str(number)) for number in (1, 2, 3)}
        self.address = ",".join(node.address for node in self.nodes.values())
        voters = ",".join(f"{n}@{node.controller_address}" for n, node in self.nodes.items())
        for number, node in self.nodes.items():
            node.properties = {
                "node.id": number,
                "controller.quorum.voters": voters,
                "default.replication.factor": 3,
                "min.insync.replicas": 2,
                "offsets.topic.replication.factor": 3,
                "transaction.state.log.replication.factor": 3,
                "transaction.state.log.min.isr": 2,
            }

    def partitions(self, *topics):
        def describe():  # the node that is asked may be one that has just died
            connection = Connection(kafka=self.address)
            with (
                suppress(UnavailableError),
                reaching_kafka(connection),
                closing(admin(connection)) as client,
            ):
                return client.describe_topics(list(topics) or None)

        return [partition for topic in wait_until(describe) for partition in topic["partitions"]]

    def leader(self, topic):
        """The node that leads partition 0."""
        [first] = (p for p in self.partitions(topic) if p["partition_index"] == 0)
        return self.nodes.get(first["leader_id"])

    def wait_until_in_step(self):
        wait_until(lambda: all(len(p["isr_nodes"]) == 3 for p in self.partitions()), 120)

    def __enter__(self):
        try:
            with ThreadPoolExecutor() as pool:  # none is ready until two have met
                list(pool.map(KafkaServer.start, self.nodes.values()))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for node in self.nodes.values():
            if node.process:
                node.kill()
