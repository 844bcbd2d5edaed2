"""What the maps show, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.geo.geojson_files import wards, write
from tests.streams import BIRMINGHAM, BOSTON, CHICAGO, SEATTLE, TULSA, crowd
from tests.web.reports import open_alert, report_of


def centre(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def expect_places(page, gained, lost):
    """What a pointer finds under the dots at the two ends of the main flow."""
    for tone, place in [("gain", gained), ("loss", lost)]:
        page.mouse.move(*centre(page.locator(f"#change .end.{tone}").first))
        expect(page.locator(".tip")).to_contain_text(place)


def test_the_heat_lies_on_the_county_that_was_counted(page, alert_url):
    page.goto(f"{alert_url}?dayzoom=out")
    for side, county in enumerate(["Tulsa County, OK60", "Jefferson County, AL90"]):
        page.mouse.move(*centre(page.locator("#days .heat").nth(side).locator("path").last))
        expect(page.locator(".tip")).to_contain_text(county)


def test_a_tip_stays_until_the_next_tap(page, alert_url):
    page.goto(alert_url)
    page.touchscreen.tap(*centre(page.locator("#change .end.gain")))
    expect(page.locator(".tip")).to_have_text("Jefferson County, AL0 → 90 authors")
    page.locator("#change h2").tap()
    expect(page.locator(".tip")).to_have_count(0)


def test_alaska_and_hawaii_are_on_the_map(page, tmp_path):
    posts = crowd(0, (-147.72, 64.84), 40) + crowd(1, (-155.08, 19.71), 40)
    open_alert(page, report_of(tmp_path, posts))
    expect_places(page, ", HI", ", AK")


def test_on_a_phone_each_flow_has_an_arrow_and_each_end_a_label(page, tmp_path):
    before = [TULSA, (-97.5, 35.47), (-94.58, 39.1), (-96.8, 32.78)]
    after = [BIRMINGHAM, (-84.39, 33.75), (-86.78, 36.16)]
    posts = [p for n, own in enumerate([before, after]) for at in own for p in crowd(n, at, 60)]
    page.set_viewport_size({"width": 390, "height": 800})
    flows = open_alert(page, report_of(tmp_path, posts))["flows"]
    page.goto(f"{page.url}?flows=all")
    ends = {flow[end]["id"] for flow in flows for end in ("from", "to")} - {"elsewhere"}
    assert len(ends) >= 5
    expect(page.locator(".flows li")).to_have_count(len(flows))
    expect(page.locator("#change .arrow")).to_have_count(len(flows))
    expect(page.locator("#change .labels rect")).to_have_count(len(ends))
    boxes = [label.bounding_box() for label in page.locator("#change .labels rect").all()]
    dots = [dot.bounding_box() for dot in page.locator("#change .end").all()]

    def gap(a, b):
        sides = [("x", "width"), ("y", "height")]
        return max(max(a[at] - b[at] - b[size], b[at] - a[at] - a[size]) for at, size in sides)

    for box, dot in zip(boxes, dots, strict=True):
        assert gap(box, dot) < 25 and all(
            gap(box, other) > 0 for other in boxes if other is not box
        )


def test_the_summary_accounts_for_every_author(page, tmp_path):
    south = [(-96 + 0.6 * step, 31.5 + 0.5 * (step % 5)) for step in range(10)]
    posts = [p for at in south for p in crowd(0, at, 6)] + crowd(1, BOSTON, 70)
    open_alert(page, report_of(tmp_path, posts, summary_size=3))
    rows = page.locator("#summary table").first.locator("tbody tr")
    expect(rows.filter(has_text="Everywhere")).to_have_count(1)
    assert sum(map(int, rows.locator(".number").all_inner_texts())) == 60


def test_scores_stand_beside_the_topics_quiet_days(page, tmp_path):
    quiet = [
        p for n in range(3) for at in (TULSA, CHICAGO) for p in crowd(n, at, 40 + n * (at == TULSA))
    ]
    open_alert(page, report_of(tmp_path, quiet + crowd(3, SEATTLE, 80)))
    expect(page.locator("#scores header")).to_contain_text("the 2 days")
    distance = page.locator("#scores dl div", has_text="Earth mover's")
    expect(distance).to_contain_text(re.compile(r"Above its usual [\d.]+ km to [\d.]+ km"))


def test_authors_known_only_to_a_state_are_drawn_over_all_of_it(page, tmp_path):
    texans = [post | {"user": post["user"] | {"location": "Texas"}} for post in crowd(0, None, 20)]
    page.goto(f"{report_of(tmp_path, texans + crowd(0, BOSTON, 30)).as_uri()}#/hashtags/storm")
    expect(page.locator("#map .top-places")).to_have_text("Most in Boston (60%) and Texas (40%)")
    hatched, heat = (
        page.locator(f"#map {own}").first.bounding_box() for own in (".hatched", ".heat")
    )
    assert hatched["width"] > 2 * heat["width"] and heat["x"] > hatched["x"] + hatched["width"]


def test_a_move_across_the_antimeridian_is_a_short_arrow(page, tmp_path):
    posts = crowd(0, (178.0, -17.8), 40) + crowd(1, (-172.45, -13.6), 40)
    open_alert(page, report_of(tmp_path, posts, geography="world"))
    expect(page.locator("h1")).to_contain_text("Samoa")
    fiji, samoa = (centre(page.locator(f"#change .end.{tone}")) for tone in ("loss", "gain"))
    assert fiji[0] < samoa[0] and fiji[1] > samoa[1]


@pytest.mark.parametrize(
    ("geography", "start", "end", "places"),
    [
        ("IN", (76.5, 10.0), (75.8, 26.9), ("Rajasthan", "Kerala")),
        ("wards", (-0.2, 51.45), (-0.14, 51.49), ("Ward 5-4", "Ward 2-2")),
    ],
)
def test_the_map_follows_the_geography(page, tmp_path, geography, start, end, places):
    if geography == "wards":
        geography = str(write(tmp_path / "wards.geojson", wards()))
    posts = crowd(0, start, 40) + crowd(1, end, 40)
    open_alert(page, report_of(tmp_path, posts, geography=geography))
    expect_places(page, *places)
    expect(page.locator("#change .filled")).to_have_count(2)
