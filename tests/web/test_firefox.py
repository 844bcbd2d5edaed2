"""Taps and Back, which differ most between browsers."""

import pytest
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput

from tests.servers.fixtures import skipping_if_missing
from tests.servers.process import wait_until
from tests.web.browser import firefox


@pytest.fixture(scope="module")
def driver():
    with skipping_if_missing(), firefox() as started:
        started.set_window_size(500, 1000)
        started.implicitly_wait(30)
        yield started


def find(driver, selector):
    return driver.find_element("css selector", selector)


def tap(driver, element):
    finger = ActionBuilder(driver, mouse=PointerInput("touch", "finger"))
    finger.pointer_action.move_to(element).pointer_down().pointer_up()
    finger.perform()


def test_a_tip_stays_until_the_next_tap(driver, alert_url):
    driver.get(alert_url)
    tap(driver, find(driver, "#change .end.gain"))
    assert find(driver, ".tip").text == "Jefferson County, AL\n0 → 90 authors"
    tap(driver, find(driver, "h1"))
    wait_until(lambda: driver.execute_script("return !document.querySelector('.tip')"))


def test_back_returns_to_the_same_row_of_a_long_list(driver, long_report):
    driver.get(f"{long_report.as_uri()}#/topics")
    find(driver, ".more button").click()
    row = find(driver, "tbody tr:nth-child(76) a")
    place = driver.execute_script("arguments[0].scrollIntoView(); return scrollY", row)
    tap(driver, row)
    find(driver, "#map")
    assert driver.execute_script("return scrollY") == 0 < place
    driver.back()
    wait_until(lambda: abs(driver.execute_script("return scrollY") - place) <= 1)
