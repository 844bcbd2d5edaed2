"""Getting around a report in Chromium. The `page` fixture fails any test that logs an error."""

import random
import re

import pytest
from playwright.sync_api import expect

from tagdrift.spelling import fold
from tests.streams import FIPS, SEATTLE, TULSA, crowd, day
from tests.web.reports import MARKUP, documents_in, report_of


def test_a_story_leads_to_an_alert_and_on_to_its_topic(page, report):
    page.goto(report.as_uri())
    story = page.locator(".story", has_text="#storm")
    expect(story.locator("h2")).to_have_text("#storm · Tulsa → Birmingham → Boston")
    expect(story.locator("time")).to_have_text(["Mar 2", "Mar 3"])
    expect(story.locator(".arrow")).to_have_count(2)
    titles = [page.title()]
    for link, heading in [
        ("#storm · Tulsa", "Tulsa → Birmingham"),
        ("#storm moved from Tulsa", "moved from Tulsa"),
        ("All days of #storm", re.compile("^#storm$")),
    ]:
        page.get_by_role("link", name=link).click()
        expect(page.locator("h1")).to_contain_text(heading)
        expect(page).not_to_have_title(titles[-1])
        titles.append(page.title())
    assert len(set(titles)) == 4
    expect(page.locator("#map h2")).to_have_text("Sat, Mar 2, 2024")
    expect(page.locator(".timeline path.moved")).to_have_count(2)
    page.go_back()
    expect(page.locator("h1")).to_contain_text("to Birmingham")


def test_back_returns_to_the_same_row_of_a_long_list(page, long_report):
    page.goto(f"{long_report.as_uri()}#/topics")
    page.get_by_role("button", name="Show more").click()
    row = page.locator("tbody a").nth(75)
    row.scroll_into_view_if_needed()
    place = row.bounding_box()
    row.click()
    expect(page.locator("#map")).to_be_in_viewport()
    page.go_back()
    expect(row).to_be_in_viewport()
    assert row.bounding_box() == place


def test_a_paused_flip_is_shared_as_it_stands(page, alert_url):
    page.goto(alert_url)
    page.get_by_role("button", name="Flip").click()
    shown = page.locator("#days figcaption:visible")
    expect(shown).to_contain_text("Mar 2")
    page.goto(f"{alert_url}?days=flip&paused=before")
    page.get_by_role("button", name="Show after").click()
    page.reload()
    expect(shown).to_contain_text("Mar 2")
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_markup_in_a_post_or_an_address_stays_text(page, alert_url, report):
    page.goto(alert_url)
    expect(page.locator("blockquote").first).to_have_text(f"#storm {MARKUP}")
    page.goto(f"{report.as_uri()}#/hashtags/%3Cimg%20src%3Dx%3E")
    expect(page.locator(".empty")).to_contain_text("#<img src=x> was not used")
    assert page.locator("img").count() == 0 and page.title() != "ran"


def test_filters_narrow_the_list_and_live_in_the_url(page, report):
    rows = page.locator(".alerts li")
    page.goto(f"{report.as_uri()}#/alerts")
    page.get_by_label("Topic").fill("TÉ")
    expect(rows).to_contain_text(["#été"])
    expect(rows).to_have_count(1)
    page.get_by_role("link", name="Clear").click()
    page.get_by_label("Region").select_option(label="Alabama")
    expect(rows).to_have_count(2)
    page.get_by_label("Day", exact=True).fill(str(day(1)))
    page.reload()
    expect(rows).to_have_count(1)
    page.goto(f"{report.as_uri()}#/alerts?region={FIPS[SEATTLE]}&hashtag=storm")
    expect(page.locator(".empty")).to_contain_text("Clear the filters")


def test_a_search_finds_any_part_of_a_name(page, long_report):
    page.goto(f"{long_report.as_uri()}#/hashtags")
    for typed, found in [("IRMA", "#hurricaneirma"), ("ışık", "#ışık"), ("#Straße", "#strasse")]:
        page.get_by_label("Topic").fill(typed)
        expect(page.locator("tbody a")).to_have_text([found])


def test_the_page_spells_a_name_as_the_server_does(page, report):
    letters = [chr(c) for c in range(0x20000) if chr(c).isalpha() and chr(c).swapcase() != chr(c)]
    draw = random.Random(0)
    typed = "#ıİßẞςΣᾼǅﬁᎠꭰＡ" + "".join(
        draw.choice(letters) + "\u0301" * (n % 2) for n in range(999)
    )
    page.goto(f"{report.as_uri()}#/hashtags/{typed}")
    expect(page.locator(".empty bdi")).to_have_text(f"#{fold(typed)}")


def test_a_groups_member_leads_to_its_group(page, long_report):
    page.goto(f"{long_report.as_uri()}#/hashtags/Twister")
    page.locator("#member").get_by_role("link", name="wind").click()
    expect(page.locator("h1")).to_have_text("wind")
    page.goto(f"{long_report.as_uri()}#/hashtags/wind")
    expect(page.locator("#map")).to_contain_text("Most in Tulsa (100%)")


def test_a_topic_says_where_it_was_and_why_there_was_no_alert(page, report):
    for hashtag, why in [
        ("rare", "too few authors.*need 30 authors.*has 25"),
        ("steady", "not significant"),
        ("nudge", "too small a shift.*6 points and an alert needs 10 points"),
    ]:
        page.goto(f"{report.as_uri()}#/hashtags/{hashtag}?day={day(1)}")
        expect(page.locator(".verdict")).to_have_text(re.compile(why))
    expect(page.locator("#verdicts .chosen")).to_contain_text("Boston (94%) and Washington (6%)")


def test_the_keyboard_reaches_an_alert_a_county_and_the_days(page, report):
    def tab_to(name):
        for _ in range(40):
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
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".tip")).to_have_text("Jefferson County, AL90 authors")
    for key in ("Tab", "Tab", "Home"):
        page.keyboard.press(key)
    expect(page.locator("#map h2")).to_contain_text("Mar 1")
    first_heat = page.locator(".heat").inner_html()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Space")
    expect(page.locator("#map h2")).to_contain_text("Mar 3")
    assert page.locator(".heat").inner_html() != first_heat and page.url.endswith(str(day(2)))
    tab_to("Counts by place")
    page.keyboard.press("Enter")
    page.get_by_label("Find a place").fill("suffolk county, ma")
    expect(page.locator(".places tbody td")).to_have_text(["Suffolk County, MA", "40"])


def test_every_view_fits_a_phone(page, report, alert_url):
    page.set_viewport_size({"width": 340, "height": 700})
    story = documents_in(report)["alerts"]["alerts"][-1]["story"]
    views = {
        "stories": "Stories",
        f"stories/{story}": "→",
        "alerts": "Alerts",
        "topics": "Topics",
        "hashtags/storm": "#storm",
        "replay": "This",
    }
    urls = {f"{report.as_uri()}#/{view}": heading for view, heading in views.items()}
    overflowing = "tables => tables.filter(table => table.scrollWidth > table.clientWidth).length"
    for url, heading in {**urls, alert_url: "Tulsa"}.items():
        page.goto(url)
        expect(page.locator("h1")).to_contain_text(heading)
        assert page.evaluate("document.documentElement.scrollWidth") == 340, url
        assert page.locator(".table").evaluate_all(overflowing) == 0, url


def test_a_wrong_address_leads_back(page, report):
    for view in ("alerts/0123", "stories/x", "hashtags/%E0%A4", "operations", "constructor"):
        page.goto(f"{report.as_uri()}#/{view}")
        page.get_by_role("link", name="See all alerts").click()
        expect(page.locator(".alerts li")).to_have_count(3)


def test_a_replay_with_no_alert_says_what_to_do(page, tmp_path):
    page.goto(report_of(tmp_path, crowd(0, TULSA, 3), count="posts").as_uri())
    expect(page.locator(".empty")).to_contain_text("30 posts before and after")
