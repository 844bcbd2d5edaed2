import re
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

from tests.servers.fixtures import skipping_if_missing
from tests.streams import TULSA, crowd
from tests.web.browser import chromium
from tests.web.reports import documents_in, report_of, story


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    return report_of(tmp_path_factory.mktemp("story"), story())


@pytest.fixture(scope="session")
def alert_url(report):
    """#storm leaves Tulsa for Birmingham."""
    return f"{report.as_uri()}#/alerts/{documents_in(report)['alerts']['alerts'][-1]['id']}"


@pytest.fixture(scope="session")
def long_report(tmp_path_factory):
    names = [*(f"tag{n:03}" for n in range(120)), "HurricaneIrma", "ışık", "Straße", "twister"]
    posts = [post for name in names for post in crowd(0, TULSA, 1, f"#{name}")]
    return report_of(tmp_path_factory.mktemp("long"), posts, groups={"wind": ["#twister"]})


@pytest.fixture(scope="module")
def browser():
    # Not for the session: while Playwright runs, this thread can start no other event loop.
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    with skipping_if_missing(), chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """A tab that fails its test by logging an error, or by asking another host for anything."""
    tab = browser.new_page(has_touch=True)
    tab.errors, urls = [], []
    tab.on(
        "console", lambda line: line.type in ("error", "warning") and tab.errors.append(line.text)
    )
    tab.on("pageerror", lambda error: tab.errors.append(str(error)))
    tab.on("dialog", lambda dialog: tab.errors.append(f"dialog: {dialog.dismiss()}"))
    tab.on("request", lambda request: urls.append(request.url))
    yield tab
    tab.close()
    assert tab.errors == []
    assert [
        url for url in urls if not url.startswith(("file:", "data:", "blob:", "http://127.0.0.1:"))
    ] == []


@contextmanager
def _dashboard(*flags):
    command = [sys.executable, "-m", "tagdrift", "dashboard", "--port", "0", *map(str, flags)]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, **output) as process:
        try:
            first_line = process.stdout.readline()
            url = re.search(r"http://127\.0\.0\.1:\d+/", first_line)
            assert url, first_line
            yield url[0]
        finally:
            process.terminate()
            log = process.communicate(timeout=60)[0]
    assert process.returncode == 0 and "Traceback" not in log, log


@pytest.fixture(scope="module")
def replay_url(report):
    with _dashboard("--replay", report.parent) as url:
        yield url


@pytest.fixture
def start_dashboard():
    """Starts `tagdrift dashboard` on a connection, and returns its URL."""
    with ExitStack() as stack:

        def start(connection):
            flags = [
                f"--{name}={getattr(connection, name)}" for name in ("namespace", "kafka", "redis")
            ]
            return stack.enter_context(_dashboard(*flags))

        yield start
