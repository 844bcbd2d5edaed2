"""Where Kafka and Redis are, and how every client proves itself to them."""

import re
from typing import Annotated, Literal
from urllib.parse import unquote, urlsplit

from msgspec import Meta, Struct

_HOST_AND_PORT = re.compile(r"(\[[0-9A-Fa-f:.]+\]|[\w.-]+):(\d{1,5})")


class Connection(Struct, kw_only=True):
    """Kafka and Redis."""

    namespace: Annotated[
        str, Meta(description="Prefix of topics, groups and keys; one for each deployment.")
    ] = "tagdrift"
    kafka: Annotated[str, Meta(description="Bootstrap brokers: HOST:PORT,HOST:PORT.")] = (
        "127.0.0.1:9092"
    )
    partitions: Annotated[
        int, Meta(ge=1, le=1024, description="Partitions of the posts topic, when it is created.")
    ] = 8
    replication: Annotated[
        int, Meta(ge=0, description="Replicas of a topic, when created; 0 takes the broker's.")
    ] = 0
    posts_retention_hours: Annotated[
        int, Meta(ge=1, description="How long the posts topic keeps posts, when it is created.")
    ] = 24
    kafka_tls: Annotated[bool, Meta(description="Speak TLS to Kafka.")] = False
    kafka_ca_file: Annotated[
        str, Meta(description="PEM file of Kafka's authority, if not one of the system's.")
    ] = ""
    kafka_cert_file: Annotated[
        str, Meta(description="PEM file of a client certificate and its key, for Kafka.")
    ] = ""
    kafka_username: Annotated[str, Meta(description="SASL user; turns SASL on.")] = ""
    kafka_password: Annotated[str, Meta(description="SASL password. Prefer the variable.")] = ""
    kafka_mechanism: Annotated[
        Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"], Meta(description="SASL mechanism.")
    ] = "SCRAM-SHA-512"
    redis: Annotated[
        str, Meta(description="Redis URL; rediss:// for TLS. May list nodes: redis://A:1,B:1/0.")
    ] = "redis://127.0.0.1:6379/0"
    redis_password: Annotated[
        str, Meta(description="Redis password, unless the URL has it. Prefer the variable.")
    ] = ""
    redis_ca_file: Annotated[
        str, Meta(description="PEM file of Redis's authority, if not one of the system's.")
    ] = ""

    def __post_init__(self) -> None:
        # No message here repeats an address: a mistyped one may hold a password.
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}", self.namespace):
            raise ValueError("namespace: use up to 100 letters, digits, '-' and '_'")
        for broker in self.brokers():
            match = _HOST_AND_PORT.fullmatch(broker)
            if not match or not 0 < int(match[2]) < 65536:
                raise ValueError("kafka: expected HOST:PORT, or several with commas between")
        if bool(self.kafka_username) != bool(self.kafka_password):
            raise ValueError("kafka_username: goes together with kafka_password")
        if (self.kafka_ca_file or self.kafka_cert_file) and not self.kafka_tls:
            raise ValueError("kafka_tls: must be on to use kafka_ca_file or kafka_cert_file")
        if not self._has_redis_url():
            raise ValueError(
                "redis: expected redis[s]://HOST:PORT/DB; percent-encode a password in the URL"
            )
        if self.redis_ca_file and not self.redis.startswith("rediss://"):
            raise ValueError("redis_ca_file: needs a rediss:// URL")

    def __repr__(self) -> str:
        return f"Connection({self.namespace!r} on {self.kafka} and {self.redis_address()})"

    def brokers(self) -> list[str]:
        return [broker.strip() for broker in self.kafka.split(",")]

    def redis_address(self) -> str:
        """Host and port, fit to be shown."""
        return urlsplit(self.redis).netloc.rpartition("@")[2]

    def redis_nodes(self) -> list[tuple[str, int]]:
        nodes = [urlsplit(f"//{node}") for node in self.redis_address().split(",")]
        return [(node.hostname or "", 6379 if node.port is None else node.port) for node in nodes]

    def secrets(self) -> list[str]:
        """What must never be shown."""
        in_url = urlsplit(self.redis).password or ""
        return [s for s in (self.kafka_password, self.redis_password, in_url, unquote(in_url)) if s]

    def _has_redis_url(self) -> bool:
        try:
            url, has_nodes = urlsplit(self.redis), all(map(all, self.redis_nodes()))
        except ValueError:
            return False
        is_plain = re.fullmatch(r"(/\d*)?", url.path) and not url.query and not url.fragment
        return self.redis.startswith(("redis://", "rediss://")) and has_nodes and bool(is_plain)
