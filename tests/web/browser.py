"""The machine's own Chromium, headless, kept from calling anyone."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.servers.process import MissingProgramError

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
]


@contextmanager
def chromium():
    found = [shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome")]
    if not any(found):
        raise MissingProgramError("chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=next(filter(None, found)), args=FLAGS)
        try:
            yield browser
        finally:
            browser.close()
