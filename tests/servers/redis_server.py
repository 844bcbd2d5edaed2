"""A real redis-server."""

import redis

from tests.servers.process import Server, find_program


class RedisServer(Server):
    """Persists only on SAVE, to `snapshot`, unless `options` say otherwise."""

    def __init__(self, folder, port=None, options=(), security=None):
        super().__init__(folder, port)
        self.options = options
        self.security = security
        self.snapshot = folder / "dump.rdb"
        self.url = f"{'rediss' if security else 'redis'}://127.0.0.1:{self.port}/0"

    def command(self):
        listen = ["--port", self.port]
        if security := self.security:
            listen = [
                *("--port", 0, "--tls-port", self.port, "--tls-auth-clients", "no"),
                *("--tls-cert-file", security.server_pem, "--tls-key-file", security.server_pem),
                *("--requirepass", security.password),
            ]
        options = ["--bind", "127.0.0.1", "--save", "", *listen, *self.options]
        return [find_program("redis-server"), *map(str, options)]

    def client(self):
        if security := self.security:
            return redis.from_url(
                self.url, password=security.password, ssl_ca_certs=str(security.ca_pem)
            )
        return redis.from_url(self.url)

    def is_ready(self):
        try:
            with self.client() as client:
                return client.ping()
        except redis.ConnectionError:
            return False
