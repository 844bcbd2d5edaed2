"""A real redis-server; a primary with its replica; and a Cluster."""

import redis

from tests.servers.process import Server, find_program, free_port, wait_until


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

    def primaries(self):
        return [self]

    def replication(self):
        with self.client() as client:
            return client.info("replication")

    def is_in_step(self):
        return self.replication().get("master_link_status") == "up"


class RedisGroup:
    """Several nodes. `with` starts and kills them."""

    def __init__(self, folder, count, options=()):
        options = ("--repl-diskless-sync-delay", 0, *options)
        self.nodes = [RedisServer(folder / str(at), options=options) for at in range(count)]
        self.url = f"redis://{','.join(f'127.0.0.1:{node.port}' for node in self.nodes)}/0"

    def primaries(self):
        return [node for node in self.running() if node.replication()["role"] == "master"]

    def running(self):
        return [node for node in self.nodes if node.process and node.process.poll() is None]

    def replica_of(self, primary):
        [node] = (n for n in self.running() if n.replication().get("master_port") == primary.port)
        return node

    def __enter__(self):
        try:
            for node in self.nodes:
                node.start()
            self.link()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for node in self.running():
            node.kill()


class ReplicatedRedis(RedisGroup):
    """A primary and its replica."""

    def __init__(self, folder):
        super().__init__(folder, 2)

    def link(self):
        self.follow(self.nodes[1], self.nodes[0])

    def follow(self, replica, primary):
        replica.client().replicaof("127.0.0.1", primary.port)
        wait_until(replica.is_in_step)


class RedisCluster(RedisGroup):
    """Three primaries, each with a replica if `replicated`."""

    def __init__(self, folder, replicated=False):
        options = ("--cluster-enabled", "yes", "--cluster-node-timeout", 2000)
        super().__init__(folder, 6 if replicated else 3, options)
        for node in self.nodes:
            node.bus_port = free_port()
            node.options += (
                "--cluster-port",
                node.bus_port,
                "--cluster-replica-validity-factor",
                0,
            )

    def link(self):
        first, slots = self.nodes[0], 16_384
        for at, node in enumerate(self.nodes):
            node.client().cluster("set-config-epoch", at + 1)
            if at < 3:
                node.client().cluster("addslotsrange", at * slots // 3, (at + 1) * slots // 3 - 1)
        for node in self.nodes[1:]:
            node.client().cluster("meet", "127.0.0.1", first.port, first.bus_port)
        self.wait_until_whole()
        for primary, replica in zip(self.nodes, self.nodes[3:], strict=False):
            replica.client().cluster("replicate", primary.client().cluster("myid"))
        wait_until(lambda: all(replica.is_in_step() for replica in self.nodes[3:]))

    def wait_until_whole(self):
        def is_whole(node):
            with node.client() as client:
                info = client.execute_command("CLUSTER INFO")
            known = int(info["cluster_known_nodes"])
            return info["cluster_state"] == "ok" and known == len(self.nodes)

        wait_until(lambda: all(map(is_whole, self.running())), what="the cluster")

    def holder(self, key):
        """The primary that has this key's slot."""
        with redis.RedisCluster("127.0.0.1", self.running()[0].port) as client:
            port = client.get_node_from_key(key).port
        return next(node for node in self.nodes if node.port == port)
