"""Words, onsets, drifts, hours and the whole stream each have a view that fits."""

from playwright.sync_api import expect

from tests.streams import BOSTON, CHICAGO, SEATTLE, TULSA, crowd, day
from tests.web.reports import open_alert, report_of


def test_a_word_that_breaks_out_has_places_and_its_posts_but_no_flows(page, tmp_path):
    usual = [p for n in range(3) for at in (BOSTON, SEATTLE) for p in crowd(n, at, 200, "coffee")]
    posts = usual + crowd(2, TULSA, 60, "a Sinkhole!")
    open_alert(page, report_of(tmp_path, posts, topics=["words"]), kind="onset")
    expect(page.locator("#change h2")).to_have_text("Where it broke out")
    expect(page.locator("#change .labels")).to_have_text("Tulsa0 → 60")
    expect(page.locator("#change .arrow")).to_have_count(0)
    expect(page.locator("mark").first).to_have_text("Sinkhole")
    expect(page.locator("#trend h2")).to_have_text("Day by day")
    page.get_by_role("link", name='All days of "sinkhole"').click()
    expect(page.locator(".verdict")).to_contain_text("broke out in Tulsa")


def test_a_drift_shows_the_share_growing_day_by_day(page, tmp_path):
    posts = [
        post
        for n in range(6)
        for post in crowd(n, TULSA, 100 + 16 * n) + crowd(n, BOSTON, 300 - 16 * n)
    ]
    open_alert(page, report_of(tmp_path, posts, spans=["day", "drift"]), span="drift")
    expect(page.locator(".eyebrow")).to_contain_text("Drift over")
    bars = page.locator("#trend svg .gained")
    heights = [float(bar.get_attribute("height")) for bar in bars.all()]
    assert len(set(heights)) >= 6 and heights == sorted(heights)


def test_an_hourly_alert_and_its_topic_go_hour_by_hour(page, tmp_path):
    usual = [p for n in range(3) for at in (BOSTON, CHICAGO) for p in crowd(n, at, 240)]
    posts = usual + crowd(2, TULSA, 180, hours=(12, 15))
    report = report_of(tmp_path, posts, spans=["hours"], timezone="UTC")
    open_alert(page, report, span="hours")
    expect(page.locator(".eyebrow")).to_contain_text("Mar 3, 10:00–13:00 UTC")
    expect(page.locator(".figures")).to_contain_text("All authors in 3 h60 → 120")
    expect(page.locator("#trend h2")).to_have_text("Hour by hour")
    page.goto(f"{report.as_uri()}#/hashtags/storm?day={day(2)}")
    page.get_by_role("button", name="Hours").click()
    page.get_by_role("slider", name="Hour").fill("12")
    expect(page.locator("#map header")).to_contain_text("Mar 3, 12:00–13:00 UTC80 authors")
    expect(page.locator("#map .top-places")).to_contain_text("Most in Tulsa (75%)")


def test_a_stream_shift_is_noted_on_its_own_alert_and_on_those_net_of_it(page, tmp_path):
    text = " ".join(f"#tag{number}" for number in range(25))
    posts = [
        *crowd(0, SEATTLE, 80, text, hours=(12, 24)),
        *crowd(0, CHICAGO, 80, text, hours=(12, 24)),
        *crowd(0, CHICAGO, 60, "#storm", hours=(12, 24)),
        *crowd(1, CHICAGO, 160, text),
        *crowd(1, TULSA, 120, "#storm"),
        *crowd(2, BOSTON, 1, text),
    ]
    report = report_of(tmp_path, posts, topics=["hashtags", "stream"])
    open_alert(page, report, kind="stream_shift")
    expect(page.locator(".note")).to_contain_text([":00–24:00 (UTC)", "stream as a whole shifted"])
    open_alert(page, report, hashtag="storm")
    expect(page.locator(".note").last).to_contain_text("once that is taken out")
