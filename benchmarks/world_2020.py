"""Real counts of posts by day, hashtag and country, expanded into posts and replayed."""

from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from benchmarks.harness import SHARED_DATA, Row
from benchmarks.trials import replayed
from tagdrift.pipeline.alert import Alert

SURGES = {
    "IT": date(2020, 2, 21),
    "NG": date(2020, 2, 28),
    "ZA": date(2020, 3, 5),
    "IN": date(2020, 3, 24),
}
SUNDAYS = [date(2020, 1, 5) + timedelta(weeks=week) for week in range(9)]


def alerts_of(data: Path, hashtag: str, first: date, last: date, **settings: object) -> list[Alert]:
    """Each post has an author of its own, a country, and any time of its day."""
    keeping_namibia = pyarrow.csv.ConvertOptions(null_values=[])
    path = data / "reference" / "world-2020-counts.csv.gz"
    counts = pyarrow.csv.read_csv(path, convert_options=keeping_namibia)
    day = pc.field("day")
    counts = counts.filter((pc.field("hashtag") == hashtag) & (day >= first) & (day <= last))
    rows = counts.take(np.repeat(np.arange(len(counts)), counts["posts"]))
    seconds = np.random.default_rng(1).integers(86_400, size=len(rows))
    posts = {
        "created_at": pa.array(rows["day"].to_numpy() + seconds.astype("timedelta64[s]")),
        "author_id": np.arange(len(rows)),
        "text": pa.repeat(f"#{hashtag}", len(rows)),
        "country": rows["country"],
    }
    alerts = replayed(pa.table(posts).sort_by("created_at"), geography="world", **settings)
    return [alert for alert in alerts if alert.hashtag == hashtag]


def arrivals(alerts: list[Alert], country: str) -> set[date]:
    """The days of the alerts that are news of the hashtag reaching a country."""
    news = (alert for alert in alerts if alert.episode.status != "ends")
    return {a.day for a in news if any(flow.to.country == country for flow in a.flows)}


def falls(alerts: list[Alert], country: str) -> list[Alert]:
    """The alerts in the four days after a country's surge whose largest flow leaves it."""
    days = [SURGES[country] + timedelta(later) for later in (1, 2, 3, 4)]
    return [a for a in alerts if a.day in days and a.flows[0].from_.country == country]


def run() -> Iterator[Row]:
    alerts = alerts_of(SHARED_DATA, "coronavirus", date(2020, 1, 1), date(2020, 6, 30))
    on_time = sum(day in arrivals(alerts, country) for country, day in SURGES.items())
    work = "#coronavirus: of four surges, those"
    yield Row(f"{work} told on their day", f"{len(alerts)} alerts", "", on_time, "", at_least=4)
    ended = sum(any(a.episode.status == "ends" for a in falls(alerts, c)) for c in SURGES)
    yield Row(f"{work} whose fall ends the episode", "", "", ended, "")
    days = arrivals(alerts_of(SHARED_DATA, "doctor", date(2020, 1, 3), date(2020, 3, 8)), "GB")
    told = f"{len(days & set(SUNDAYS[:3]))} of the first three"
    yield Row("#doctor: later Sundays told", "", told, len(days & set(SUNDAYS[3:])), "", at_most=0)
