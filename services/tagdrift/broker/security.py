"""TLS and SASL, for every Kafka client."""

import ssl
from typing import Any

from tagdrift.errors import TagdriftError
from tagdrift.settings.connection import Connection


def tls_context(connection: Connection) -> ssl.SSLContext | None:
    """A context that checks the broker's certificate and host name; None without TLS."""
    if not connection.kafka_tls:
        return None
    setting = "kafka_ca_file"
    try:
        context = ssl.create_default_context(cafile=connection.kafka_ca_file or None)
        if connection.kafka_cert_file:
            setting = "kafka_cert_file"
            context.load_cert_chain(connection.kafka_cert_file)
    except OSError as error:
        raise TagdriftError(f"bad setting {setting}: {error.strerror}") from None
    return context


def client_security(connection: Connection) -> dict[str, Any]:
    """Keywords that kafka-python's clients and Faust's aiokafka consumer all take."""
    protocol = "SSL" if connection.kafka_tls else "PLAINTEXT"
    options = {"security_protocol": protocol, "ssl_context": tls_context(connection)}
    if connection.kafka_username:
        options |= {
            "security_protocol": f"SASL_{protocol}",
            "sasl_mechanism": connection.kafka_mechanism,
            "sasl_plain_username": connection.kafka_username,
            "sasl_plain_password": connection.kafka_password,
        }
    return options
