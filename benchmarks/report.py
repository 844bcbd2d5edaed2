"""The report: its size, the time to write it, and the time for Chromium to open it."""

import json
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Row, timed
from tagdrift.geo import tree
from tagdrift.pipeline import Archive
from tagdrift.replay.driver import replaying
from tagdrift.settings.reading import Reading
from tagdrift.settings.rules import Rules
from tagdrift.simulate import DEMO, write
from tagdrift.web.report import write_report
from tests.web.browser import chromium

_PLAIN = Rules(day_start=0, spans=["day"], topics=["hashtags"], measures="alerts")


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        demo, tours, tail = (
            Path(scratch, name) for name in ("demo.jsonl", "tours.csv", "tail.csv")
        )
        write(demo, DEMO)
        report, cpu_s, totals = _report_of(demo, Rules())
        ours = f"{totals['alerts']} alerts, written in {cpu_s * 1000:.0f} ms"
        yield Row("Size of the demo's report", ours, "", _megabytes(report), " MB", at_most=5)

        _write_tours(tail, hashtags=10, days=3, lone_hashtags=1_000_000)
        report, cpu_s, totals = _report_of(tail, _PLAIN)
        yield Row(
            "Writing the report of 1M hashtags", f"{_megabytes(report):.1f} MB", "", cpu_s, " s"
        )

        _write_tours(tours, hashtags=250, days=5)
        report, cpu_s, totals = _report_of(tours, _PLAIN)
        assert totals["alerts"] >= 990
        ours = f"{_megabytes(report):.1f} MB, written in {cpu_s:.2f} s"
        first = json.loads(
            (tours.with_suffix("") / "alerts.jsonl").read_bytes().partition(b"\n")[0]
        )
        for work, view, sign in [
            ("Opening a report of 1,000 alerts", "stories", ".story .arrow"),
            ("Opening it at the list of alerts", "alerts", ".alerts .arrow"),
            ("Opening it at one alert's maps", f"alerts/{first['id']}", ".arrow"),
        ]:
            wall_s, tab_s = _seconds_to_open(f"{report.as_uri()}#/{view}", sign)
            yield Row(work, f"{ours}; {tab_s:.2f} s of the tab's CPU", "", wall_s, " s", at_most=2)


def _write_tours(path: Path, hashtags: int, days: int, lone_hashtags: int = 0) -> None:
    """Each hashtag has 300 authors a day: half all over the country, half in a new state."""
    random, regions = np.random.default_rng(7), tree()
    population = regions.population  # none in a coarse leaf
    states = [node for node, region in enumerate(regions.regions) if region.level == "state"]
    spots = [f"{lat:.3f},{lon:.3f}" for lon, lat in regions.lonlat[: regions.exact_count]]

    def draw(counties: np.ndarray, size: int) -> list[int]:
        weights = population[counties] / population[counties].sum()
        return random.choice(counties, size, p=weights).tolist()

    everywhere = np.arange(regions.exact_count)
    posts = [
        (n % days, county, f"#lone{n}") for n, county in enumerate(draw(everywhere, lone_hashtags))
    ]
    for number in range(hashtags):
        for day, state in enumerate(random.choice(states, days, replace=False)):
            counties = draw(everywhere, 150) + draw(regions.leaves(state), 150)
            text = f"The doors open at seven and the line is already round the block #tour{number}"
            posts += [(day, county, text) for county in counties]
    minutes = random.integers(0, 1440, len(posts)).tolist()
    clock = [f"{minute // 60:02}:{minute % 60:02}" for minute in minutes]
    with path.open("w") as file:
        file.write("id,created_at,latitude,longitude,text\n")
        file.writelines(
            f"{n + 1},2024-03-{day + 1:02}T{clock[n]}:00Z,{spots[county]},{text}\n"
            for n, (day, county, text) in enumerate(posts)
        )


def _report_of(posts: Path, rules: Rules) -> tuple[Path, float, dict]:
    report = posts.with_suffix(".html")
    with replaying([str(posts)], posts.with_suffix(""), rules, Reading(), workers=1) as done:
        unread, totals = Archive(done.archive.store, done.archive.geography), done.totals
        cpu_s, _ = timed(lambda: write_report(unread, report, title="", totals=totals))
    return report, cpu_s, totals


def _seconds_to_open(url: str, sign: str) -> tuple[float, float]:
    """Wall and CPU time in a new tab, until `sign` is painted: the middle of three."""
    runs = []
    with chromium() as browser:
        for _ in range(3):
            with browser.new_page() as page:
                tools = page.context.new_cdp_session(page)
                tools.send("Performance.enable")
                start = time.perf_counter()
                page.goto(url)
                page.locator(sign).first.wait_for()
                page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
                wall_s = time.perf_counter() - start
                metrics = tools.send("Performance.getMetrics")["metrics"]
                runs.append(
                    (wall_s, next(m["value"] for m in metrics if m["name"] == "ProcessTime"))
                )
    return sorted(runs)[1]


def _megabytes(path: Path) -> float:
    return path.stat().st_size / 1e6
