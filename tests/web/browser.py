"""The machine's own Chromium and Firefox, headless, kept from calling anyone."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.servers.process import MissingProgramError, find_program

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


@contextmanager
def firefox():
    """A Selenium driver, since Playwright drives only its own build of Firefox."""
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or find_program("firefox")
    options.add_argument("--headless")
    options.set_preference("network.dns.disabled", True)
    options.set_preference("network.proxy.type", 0)
    with webdriver.Firefox(
        options, webdriver.FirefoxService(find_program("geckodriver"))
    ) as driver:
        yield driver
