"""Every service at once, under TLS, passwords, ACLs and a real Prometheus."""

import json
import re
import signal
import subprocess
import sys
import urllib.error
import urllib.parse
import urllib.request
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from tagdrift import broker
from tests.deploy.permissions import AUTHORIZING, allow_on_kafka, allow_on_redis
from tests.notify.receivers import Receiver
from tests.servers.fixtures import skipping_if_missing
from tests.servers.kafka_server import KafkaServer
from tests.servers.process import Server, find_program, free_port, wait_until
from tests.sources.x.loopback import TOKEN, LoopbackX
from tests.stream.deployment import Deployment
from tests.stream.world import day_of_posts, nth_day

ROOT = Path(__file__).parents[2]


def get(port, path):
    """The status and the body; 0 while nothing listens."""
    try:
        with urllib.request.urlopen(f"http://127.0.0.1:{port}{path}", timeout=30) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()
    except OSError:
        return 0, ""


class Prometheus(Server):
    """Scrapes loopback ports under the job names of deploy/prometheus/prometheus.yml."""

    def __init__(self, folder, ports):
        super().__init__(folder)

        def target(name, **labels):
            return {"targets": [f"127.0.0.1:{ports[name]}"], "labels": labels}

        workers = [target(stage, stage=stage) for stage in ("ingest", "score")]
        configuration = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(ROOT / "deploy" / "prometheus" / "rules.yml")],
            "scrape_configs": [
                {"job_name": "tagdrift", "static_configs": [target("dashboard")]},
                {"job_name": "tagdrift-workers", "static_configs": workers},
            ],
        }
        (folder / "prometheus.yml").write_text(json.dumps(configuration))

    def command(self):
        flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
        return [find_program("prometheus"), *flags, f"--web.listen-address=127.0.0.1:{self.port}"]

    def is_ready(self):
        return get(self.port, "/-/ready")[0] == 200

    def values(self, query):
        query = query.replace("$__rate_interval", "1m")
        status, body = get(self.port, f"/api/v1/query?{urllib.parse.urlencode({'query': query})}")
        assert status == 200, body
        return [float(series["value"][1]) for series in json.loads(body)["data"]["result"]]


def grafana_queries():
    dashboard = json.loads((ROOT / "deploy/grafana/dashboards/tagdrift.json").read_text())
    return [target["expr"] for panel in dashboard["panels"] for target in panel["targets"]]


def run_the_guides_subscriber(brokers, topic, count):
    (source,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/subscribing.md").read_text(), re.S)
    command = [sys.executable, "-c", source, brokers, topic]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as subscriber:
        try:
            return [subscriber.stdout.readline().split()[0] for _ in range(count)]
        finally:
            subscriber.kill()


@pytest.fixture
def kafka(tmp_path, security):
    """In place of the shared broker, one that checks ACLs."""
    server = KafkaServer(tmp_path / "kafka", security=security)
    server.properties = AUTHORIZING
    with skipping_if_missing(), server:
        yield server


@pytest.fixture
def stack(connection, secure_connection, secure_redis_server, security, tmp_path):
    """The services know only the secure ports."""
    allow_on_kafka(connection, security.username)
    allow_on_redis(secure_redis_server, connection.namespace, security.username, security.password)
    secure_connection.redis = secure_connection.redis.replace("//", f"//{security.username}@")
    with Deployment(connection, tmp_path, day_start=0, log_level="debug", stall_s=3) as deployment:
        deployment.environment |= {
            f"TAGDRIFT_{name.upper()}": str(value)
            for name, value in msgspec.structs.asdict(secure_connection).items()
        }
        yield deployment
    for process in deployment.processes:
        print(process.log.read_text())  # shown if the test failed


def test_the_secured_services_alert_and_prometheus_sees_them_work_and_die(
    stack, connection, secure_connection, tmp_path
):
    def is_closed():
        stored = json.loads(get(ports["dashboard"], "/api/status")[1] or "{}").get("stored")
        return stored and stored["last_closed_day"] == str(nth_day(2))

    def is_true(query):
        return lambda: prometheus.values(query)

    ports = {name: free_port() for name in ("ingest", "score", "dashboard")}
    with (
        skipping_if_missing(),
        Prometheus(tmp_path / "prometheus", ports) as prometheus,
        closing(Receiver().start()) as receiver,
    ):
        workers = [stack.start(name, "--probe-port", ports[name]) for name in ("ingest", "score")]
        stack.start("dashboard", "--port", ports["dashboard"])
        notifier = stack.start("notify", "--to", receiver.url(), "--every-alert")
        wait_until(lambda: "delivering from" in notifier.log.read_text())
        archive = tmp_path / "posts.jsonl"
        archive.write_bytes(b"\n".join(post for day in range(3) for *_, post in day_of_posts(day)))
        stack.run("feed", archive)
        wait_until(is_closed, 120, "the last day to close")

        alerts = stack.run("alerts").stdout
        ids = [json.loads(line)["id"] for line in alerts.splitlines()]
        assert len(set(ids)) == len(ids) >= 8
        wait_until(is_true(f"tagdrift_alerts_total == {len(ids)}"))
        assert run_the_guides_subscriber(connection.kafka, stack.topics.alerts, len(ids)) == ids
        wait_until(lambda: receiver.ids() == ids)

        with LoopbackX() as x:
            x.script.append([1])
            flags = ["--x-url", x.url, "--x-token", TOKEN, "--watch", "tornado"]
            listened = stack.run("listen", "x", *flags, check=False)
        assert "X answered 401" in listened.stderr
        for query in grafana_queries():
            wait_until(is_true(query), 30, query)
        wait_until(lambda: all(get(port, "/healthz")[0] == 200 for port in ports.values()))
        assert json.loads(stack.run("status", "--json").stdout)["destinations"][0]["running"]
        rules = json.loads(get(prometheus.port, "/api/v1/rules")[1])["data"]["groups"][0]["rules"]
        assert {rule["health"] for rule in rules} == {"ok"}

        for worker in workers:
            worker.send_signal(signal.SIGTERM)
        assert [worker.wait(30) for worker in workers] == [0, 0]
        with closing(broker.producer(secure_connection)) as producer:
            producer.send(stack.topics.posts, b"{}").get(30)
        wait_until(is_true('tagdrift_lag_seconds{stage="ingest"} > 4'))
        wait_until(is_true('ALERTS{alertname="TagdriftWorkersDown", stage="ingest"}'))
        assert get(ports["dashboard"], "/healthz")[0] == 503

    logs = "".join(process.log.read_text() for process in stack.processes)
    assert all(json.loads(line)["service"] for line in logs.splitlines())
    for secret in (TOKEN, receiver.url(), *secure_connection.secrets()):
        assert secret not in logs + listened.stderr + alerts
