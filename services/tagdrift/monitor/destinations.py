"""The consumer groups of `tagdrift notify`: one for each destination."""

from tagdrift.settings.connection import Connection


def group_of(connection: Connection, destination: str) -> str:
    return f"{connection.namespace}.notify.{destination}"
