"""What can be checked without a container engine or a cluster."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import click
import pytest
import yaml

from tagdrift.cli import tagdrift
from tagdrift.monitor.metrics import METRICS
from tagdrift.pipeline import Alert
from tagdrift.settings import loading
from tests.servers.fixtures import skipping_if_missing
from tests.servers.process import MissingProgramError, find_program

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"


def run(program, *arguments, cwd=ROOT):
    with skipping_if_missing():
        command = [find_program(program), *arguments]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def parse_command(arguments):
    """The options of a tagdrift command line; fails unless the command takes them all."""
    command, arguments = tagdrift, list(arguments)
    while isinstance(command, click.Group):
        command = command.get_command(None, arguments.pop(0))
    return command.make_context("tagdrift", arguments).params


def assert_are_settings(variables):
    names = [name for section in loading.sections() for name in section.__struct_fields__]
    assert set(variables) <= {f"TAGDRIFT_{name.upper()}" for name in ["config", *names]}


@pytest.fixture(scope="module")
def compose():
    arguments = ["--profile", "*", "config", "--format", "json"]
    try:
        program = [find_program("docker-compose")]
    except MissingProgramError:
        with skipping_if_missing():
            program = [find_program("docker"), "compose"]
    return json.loads(run(*program, *arguments))["services"]


def test_compose_publishes_ports_on_loopback_only(compose):
    ports = [port for service in compose.values() for port in service.get("ports", [])]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}


def test_compose_mounts_what_exists_and_checks_each_standing_service(compose):
    for name, service in compose.items():
        assert "profiles" in service or "healthcheck" in service, name
        for volume in service["volumes"]:
            assert volume["type"] == "volume" or Path(volume["source"]).exists()


def test_compose_runs_commands_and_settings_that_exist(compose):
    for name in ("ingest", "score", "dashboard", "listen", "notify"):
        assert compose[name]["restart"] == "unless-stopped"  # so it is back after a reboot
        options = parse_command(compose[name]["command"])
        assert_are_settings(compose[name]["environment"])
        if "profiles" not in compose[name]:
            port = options.get("probe_port") or options["port"]
            assert f"127.0.0.1:{port}/" in compose[name]["healthcheck"]["test"][-1]
    for part in compose["demo-feeder"]["command"][0].split("|"):
        parse_command(shlex.split(part)[1:])


@pytest.mark.parametrize("path", ["tagdrift.toml", "kubernetes/tagdrift.toml"])
def test_the_settings_files_are_valid(path):
    values = loading.read_file(DEPLOY / path)
    assert all(loading.build(section, values) for section in loading.sections())


def test_the_secret_of_the_kubernetes_steps_makes_valid_settings():
    steps = (ROOT / "docs" / "deploy.md").read_text()
    given = dict(re.findall(r"--from-literal TAGDRIFT_(\w+)=(\S+)", steps))
    secret = {name.lower(): value for name, value in given.items()}
    assert "kafka_password" in secret
    loading.refuse_unknown(secret, loading.sections())
    values = loading.read_file(DEPLOY / "kubernetes" / "tagdrift.toml") | secret
    assert all(loading.build(section, values) for section in loading.sections())


def test_the_dashboard_answers_to_the_names_by_which_it_is_deployed():
    def allowed(path):
        return loading.read_file(DEPLOY / path)["allowed_hosts"]

    scrapes = yaml.safe_load((DEPLOY / "prometheus" / "prometheus.yml").read_text())
    (target,) = scrapes["scrape_configs"][0]["static_configs"][0]["targets"]
    assert allowed("tagdrift.toml") == [target.partition(":")[0]]
    _, service = yaml.safe_load_all((DEPLOY / "kubernetes" / "dashboard.yaml").read_text())
    names = {host.partition(".")[0] for host in allowed("kubernetes/tagdrift.toml")}
    assert names == {service["metadata"]["name"]}


def test_the_image_copies_what_exists_and_does_not_run_as_root():
    dockerfile = (DEPLOY / "Dockerfile").read_text()
    let_in = (DEPLOY / "Dockerfile.dockerignore").read_text().split()
    for sources in re.findall(r"^COPY ([^-].*) \S+$", dockerfile, re.MULTILINE):
        assert all((ROOT / name).exists() and f"!{name}" in let_in for name in sources.split())
    assert int(re.findall(r"^USER (\d+)$", dockerfile, re.MULTILINE)[-1]) > 0


def test_kustomize_builds_pods_that_run_real_commands(tmp_path):
    folder = shutil.copytree(DEPLOY / "kubernetes", tmp_path / "kubernetes")
    listing = folder / "kustomization.yaml"
    listing.write_text(listing.read_text().replace("# - ", "- "))
    objects = list(yaml.safe_load_all(run("kustomize", "build", folder)))
    (settings,) = (found for found in objects if found["kind"] == "ConfigMap")
    deployments = [found["spec"] for found in objects if found["kind"] == "Deployment"]
    assert sorted(spec["replicas"] for spec in deployments) == [1, 1, 1, 2, 2]
    for spec in deployments:
        pod = spec["template"]["spec"]
        (container,) = pod["containers"]
        options = parse_command(container["args"])
        assert_are_settings(variable["name"] for variable in container["env"])
        assert spec["selector"]["matchLabels"] == spec["template"]["metadata"]["labels"]
        assert pod["securityContext"]["runAsNonRoot"]
        assert pod["volumes"][0]["configMap"]["name"] == settings["metadata"]["name"]
        assert container["image"].startswith("tagdrift:")
        for port in container.get("ports", []):
            assert str(port["containerPort"]) in (options.get("port"), options["probe_port"])


def test_prometheus_accepts_its_configuration_and_the_rules_pass_their_tests():
    run("promtool", "check", "config", "prometheus.yml", cwd=DEPLOY / "prometheus")
    run("promtool", "test", "rules", "rules_test.yml", cwd=DEPLOY / "prometheus")


def test_each_alert_rule_has_a_unit_test_and_a_runbook_entry_and_uses_real_metrics():
    rules = (DEPLOY / "prometheus" / "rules.yml").read_text()
    tested = (DEPLOY / "prometheus" / "rules_test.yml").read_text()
    runbook = (ROOT / "docs" / "runbook.md").read_text()
    alerts = set(re.findall(r"alert: (\w+)", rules))
    assert alerts == set(re.findall(r"alertname: (\w+)\n +exp_alerts", tested))
    assert alerts == set(re.findall(r"^## (Tagdrift\w+)$", runbook, re.MULTILINE))
    assert set(re.findall(r"tagdrift_\w+", rules + runbook)) <= {metric.name for metric in METRICS}


def test_the_subscriber_guide_lists_every_field():
    guide = (ROOT / "docs" / "subscribing.md").read_text()
    listed = " ".join(re.findall(r"^\| (.*?) \|", guide.partition("## Fields")[2], re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", listed)) == set(Alert.__struct_fields__)
