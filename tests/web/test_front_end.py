"""The report in Chromium. The `page` fixture fails any test that logs an error."""

import re

import pytest
from playwright.sync_api import expect

from tests.streams import BOSTON, CHICAGO, FIPS, SEATTLE, TULSA, crowd, day
from tests.web.reports import MARKUP, documents_in, report_of


@pytest.fixture(scope="module")
def alert_url(report):
    """#storm leaves Tulsa for Birmingham."""
    return f"{report.as_uri()}#/alerts/{documents_in(report)['alerts']['alerts'][-1]['id']}"


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_the_list_leads_to_an_alert_and_on_to_its_hashtag(page, report):
    page.goto(report.as_uri())
    expect(page.locator(".alerts li")).to_have_count(3)
    page.get_by_role("link", name="#storm moved from Tulsa").click()
    expect(page.locator("h1")).to_contain_text("to Birmingham")
    expect(page.locator("#change .arrow")).to_have_count(1)
    expect(page.locator("#change .labels")).to_contain_text("Tulsa100% → 0%")
    expect(page.locator("#scores dt")).to_have_count(6)
    expect(page.locator("#summary .outline").first).to_be_visible()
    page.get_by_role("link", name="All days of #storm").click()
    expect(page.locator("h1")).to_have_text("#storm")
    expect(page.locator("#map h2")).to_have_text("Sat, Mar 2, 2024")
    expect(page.locator(".timeline path.moved")).to_have_count(2)
    page.go_back()
    expect(page.locator("h1")).to_contain_text("to Birmingham")


def test_the_heat_lies_on_the_county_that_was_counted(page, alert_url):
    page.goto(alert_url)
    for side, county in enumerate(["Tulsa County, OK60 → 0", "Jefferson County, AL0 → 90"]):
        hottest = page.locator("#days .heat").nth(side).locator("path").last
        hottest.scroll_into_view_if_needed()
        page.mouse.move(*centre(hottest))
        expect(page.locator(".tip")).to_contain_text(county)


def test_alaska_and_hawaii_are_on_the_map(page, tmp_path):
    posts = crowd(0, (-147.72, 64.84), 40) + crowd(1, (-155.08, 19.71), 40)
    page.goto(report_of(tmp_path, posts).as_uri())
    page.locator(".alerts a").click()
    expect(page.locator("#change .labels rect")).to_have_count(2)
    for side, state in enumerate([", AK", ", HI"]):
        hottest = page.locator("#days .heat").nth(side).locator("path").last
        hottest.scroll_into_view_if_needed()
        page.mouse.move(*centre(hottest))
        expect(page.locator(".tip")).to_contain_text(state)


def test_the_days_flip_in_one_place(page, alert_url):
    page.goto(alert_url)
    page.get_by_role("button", name="Flip").click()
    shown = page.locator("#days figcaption:visible")
    expect(shown).to_contain_text("Mar 2")
    assert page.url.endswith("days=flip")
    page.get_by_role("button", name="Pause").click()
    paused_on = shown.inner_text()
    page.get_by_role("button", name="Other day").click()
    expect(shown).not_to_have_text(paused_on)


def test_markup_in_a_post_or_an_address_stays_text(page, alert_url, report):
    page.goto(alert_url)
    expect(page.locator("blockquote").first).to_have_text(f"#storm {MARKUP}")
    page.goto(f"{report.as_uri()}#/hashtags/%3Cimg%20src%3Dx%3E")
    expect(page.locator(".empty")).to_contain_text("#<img src=x> was not used")
    assert page.locator("img").count() == 0 and page.title() != "ran"


def test_filters_narrow_the_list_and_live_in_the_url(page, report):
    rows = page.locator(".alerts li")
    page.goto(report.as_uri())
    page.get_by_label("Hashtag").fill("#ÉT")
    expect(rows).to_contain_text(["#été"])
    expect(rows).to_have_count(1)
    page.get_by_role("link", name="Clear").click()
    page.get_by_label("Region").select_option(label="Alabama")
    expect(rows).to_have_count(2)
    page.get_by_label("Day").fill(str(day(1)))
    page.reload()
    expect(rows).to_have_count(1)
    page.goto(f"{report.as_uri()}#/alerts?region={FIPS[SEATTLE]}&hashtag=storm")
    expect(page.locator(".empty")).to_contain_text("Clear the filters")


def test_a_hashtag_says_why_there_was_no_alert(page, report):
    for hashtag, why in [
        ("rare", "too few authors.*need 30 authors.*has 5"),
        ("steady", "not significant.*needs p < 0.001"),
        ("nudge", "too small a shift.*6 points and an alert needs 10 points"),
    ]:
        page.goto(f"{report.as_uri()}#/hashtags/{hashtag}?day={day(1)}")
        expect(page.locator(".verdict")).to_have_text(re.compile(why))


def test_the_keyboard_reaches_an_alert_and_plays_its_days(page, report):
    def tab_to(name):
        for _ in range(30):
            page.keyboard.press("Tab")
            if name in "".join(page.locator(":focus").all_inner_texts()):
                return expect(page.locator(":focus")).to_have_css("outline-style", "solid")
        pytest.fail(f"Tab never reached {name}")

    page.goto(report.as_uri())
    for name in ("from Tulsa", "All days of"):
        tab_to(name)
        page.keyboard.press("Enter")
        expect(page.locator("main")).to_be_focused()
    tab_to("Play")
    page.keyboard.press("Tab")
    page.keyboard.press("Home")
    expect(page.locator("#map h2")).to_contain_text("Mar 1")
    first_heat = page.locator(".heat").inner_html()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Space")
    expect(page.locator("#map h2")).to_contain_text("Mar 3")
    assert page.locator(".heat").inner_html() != first_heat and page.url.endswith(str(day(2)))


def test_every_view_fits_a_phone(page, report, alert_url):
    page.set_viewport_size({"width": 340, "height": 700})
    views = {
        "alerts": "Alerts",
        "hashtags": "Hashtags",
        "hashtags/storm": "#storm",
        "replay": "This",
    }
    urls = {f"{report.as_uri()}#/{view}": heading for view, heading in views.items()}
    for url, heading in {**urls, alert_url: "Tulsa"}.items():
        page.goto(url)
        expect(page.locator("h1")).to_contain_text(heading)
        assert page.evaluate("document.documentElement.scrollWidth") == 340, url


def test_a_wrong_address_leads_back(page, report):
    for view in ("alerts/0123", "hashtags/%E0%A4", "operations", "constructor"):
        page.goto(f"{report.as_uri()}#/{view}")
        page.get_by_role("link", name="See all alerts").click()
        expect(page.locator(".alerts li")).to_have_count(3)


def test_a_replay_with_no_alert_says_what_to_do(page, tmp_path):
    page.goto(report_of(tmp_path, crowd(0, TULSA, 3), count="posts").as_uri())
    expect(page.locator(".empty")).to_contain_text("30 posts on two closed days")


def test_a_stream_shift_has_no_hashtag_and_a_part_day_names_its_hours(page, tmp_path):
    text = " ".join(f"#tag{number}" for number in range(25))
    posts = [
        *crowd(0, SEATTLE, 80, text, hours=(12, 24)),
        *crowd(0, CHICAGO, 80, text, hours=(12, 24)),
        *crowd(1, CHICAGO, 160, text),
        *crowd(2, BOSTON, 1, text),
    ]
    page.goto(report_of(tmp_path, posts).as_uri())
    page.get_by_role("link", name="The whole stream").click()
    expect(page.locator(".note")).to_contain_text([":00–24:00 (UTC)", "Most hashtags shifted"])
    expect(page.locator("#change .arrow")).to_have_count(1)
    expect(page.get_by_role("link", name="All days")).to_have_count(0)
