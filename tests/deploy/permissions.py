"""Servers on which tagdrift may do only what docs/operations.md says that it needs."""

import re
from contextlib import closing
from pathlib import Path

from kafka import admin as acls

from tagdrift import broker

GUIDE = (Path(__file__).parents[2] / "docs" / "operations.md").read_text()
AUTHORIZING = {
    "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    "super.users": "User:ANONYMOUS",  # the test itself, on the plain port
}
RESOURCES = {"topics": "TOPIC", "groups": "GROUP", "transactional ids": "TRANSACTIONAL_ID"}


def allow_on_kafka(connection, username):
    wanted = [
        acls.ACL(
            f"User:{username}",
            "*",
            acls.ACLOperation[operation.upper()],
            acls.ACLPermissionType.ALLOW,
            acls.ResourcePattern(
                acls.ResourceType[RESOURCES[resource]],
                f"{connection.namespace}.",
                acls.ACLResourcePatternType.PREFIXED,
            ),
        )
        for resource, cell in re.findall(r"\| Kafka (.*) prefixed .* \| (.*) \|", GUIDE)
        for operation in re.findall(r"`([A-Z]\w+)`", cell)
    ]
    with closing(broker.admin(connection)) as admin:
        assert not admin.create_acls(wanted)["failed"]


def allow_on_redis(server, namespace, username, password):
    (rules,) = re.findall(r"\| Redis \| `(.*)` \|", GUIDE)
    rules = rules.replace("NAMESPACE", namespace).split()
    server.client().execute_command("ACL SETUSER", username, "reset", "on", f">{password}", *rules)
