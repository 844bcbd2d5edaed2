"""The commands that need no server, run as a user runs them."""

import json
import os
import pty
import resource
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tagdrift.simulate import Simulation, write
from tests.servers.process import wait_until
from tests.streams import BOSTON, TULSA, crowd, day, save

COMMAND = [sys.executable, "-m", "tagdrift"]
DAY = (9, 33)  # hours of UTC
MOVED = "#storm moved from Tulsa, OK to Boston, MA; activity was steady"


def run(folder, *arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, **options)


@pytest.fixture
def posts(tmp_path):
    return save(
        tmp_path / "posts.jsonl", crowd(0, TULSA, 48, hours=DAY) + crowd(1, BOSTON, 48, hours=DAY)
    )


def test_a_replay_prints_its_alerts_and_serves_the_backtests(tmp_path, posts):
    assert MOVED in run(tmp_path, "replay", posts, "--out", "out").stdout
    assert MOVED in run(tmp_path, "compare", "out", "#storm", day(0), day(1)).stdout
    rows = run(tmp_path, "sweep", "out", "--min-count", "30,50").stdout.splitlines()[-2:]
    assert [row.split()[2:4] for row in rows] == [["30", "1"], ["50", "0"]]


def test_a_replay_with_no_alerts_says_what_would_help(tmp_path, posts):
    printed = run(tmp_path, "replay", posts, "--min-count", 50).stdout
    assert "No alerts." in printed and "the largest day has 48" in printed


def test_a_new_replay_leaves_no_plot_of_the_old_one(tmp_path, posts):
    plot = tmp_path / "out" / "score-by-rank.svg"
    run(tmp_path, "replay", posts, "--out", "out")
    plot.write_text("<svg/>")
    run(tmp_path, "replay", posts, "--out", "out")
    assert not plot.exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["replay", "absent.csv"], "absent.csv"),
        (["geotag", "absent.csv"], "absent.csv"),
        (["events", "absent.csv"], "absent.csv"),
        (["replay", "posts.jsonl", "--alpha", "2"], "alpha"),
        (["replay", "posts.jsonl", "--config", "absent.toml"], "absent.toml"),
        (["evaluate", "."], "frames.sqlite"),
    ],
)
def test_a_mistake_gives_one_line_that_names_it(tmp_path, posts, arguments, cause):
    done = run(tmp_path, *arguments)
    [line] = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (1, "") and cause in line


@pytest.fixture(scope="module")
def long_archive(tmp_path_factory):
    path = tmp_path_factory.mktemp("long") / "posts.csv"
    write(path, Simulation(format="csv"))
    return path


@pytest.fixture
def running(tmp_path, long_archive):
    """A replay on two workers, in mid-work. Its standard error ends only when all three have."""
    with subprocess.Popen(
        [*COMMAND, "replay", long_archive, "--out", tmp_path, "--workers", "2"],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as replay:
        wait_until(lambda: any(tmp_path.glob(".*/out/rejects.jsonl")), 30, "the reading to begin")
        yield replay
        with suppress(ProcessLookupError):
            os.killpg(replay.pid, signal.SIGKILL)


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_replay_that_is_stopped_leaves_no_process_and_no_file(tmp_path, running, send, number):
    send(running.pid, number)
    assert "Traceback" not in running.communicate(timeout=20)[1]
    assert running.returncode and not any(tmp_path.iterdir())


def test_workers_end_with_a_replay_that_is_killed(running):
    running.kill()
    assert "Traceback" not in running.communicate(timeout=20)[1]


@pytest.mark.skipif(
    sys.platform != "linux" or sys.version_info >= (3, 14), reason="finds forked workers in /proc"
)
def test_a_killed_worker_gives_one_line(running):
    statuses = {}
    for path in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            statuses[int(path.parent.name)] = path.read_text()
    worker = next(pid for pid, status in statuses.items() if f"PPid:\t{running.pid}\n" in status)
    os.kill(worker, signal.SIGKILL)
    [line] = running.communicate(timeout=20)[1].splitlines()
    assert running.returncode == 1 and "worker process was killed" in line


def test_a_full_disk_gives_one_line_and_keeps_the_last_replay(tmp_path, posts, long_archive):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    run(tmp_path, "replay", posts, "--out", "out")
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    [line] = run(
        tmp_path, "replay", long_archive, "--out", "out", preexec_fn=limit_files
    ).stderr.splitlines()
    assert "disk" in line
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


def test_output_in_a_narrow_encoding_still_shows_the_alerts(tmp_path, posts):
    done = run(tmp_path, "replay", posts, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert MOVED in done.stdout


def test_a_terminal_is_shown_the_progress(tmp_path, posts):
    screen, terminal = pty.openpty()
    environment, shown = os.environ | {"TERM": "xterm"}, b""
    with subprocess.Popen(
        [*COMMAND, "replay", posts], cwd=tmp_path, env=environment, stderr=terminal
    ):
        os.close(terminal)
        with suppress(OSError):  # how Linux ends a terminal's output
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    assert b"Reading" in shown and b"Testing" in shown and b"100%" in shown


def test_the_demo_says_that_it_is_simulated_and_writes_its_report(tmp_path):
    printed = run(tmp_path, "demo").stdout
    out = tmp_path / "out" / "demo"
    alerts = [json.loads(line) for line in (out / "alerts.jsonl").read_bytes().splitlines()]
    assert "simulated" in printed.splitlines()[0]
    told = {alert["story"] for alert in alerts if alert["text"] in printed}
    assert len(alerts) > 20 and told == {alert["story"] for alert in alerts}
    shown = {(alert["topic"]["kind"], alert["kind"], alert["span"]) for alert in alerts}
    assert {"word", "onset", "drift", "hours"} <= set().union(*shown)
    assert 1e6 < (out / "report.html").stat().st_size < 5e6
