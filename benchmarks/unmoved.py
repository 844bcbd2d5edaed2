"""What a replay says of topics that do not move, with the default settings."""

from collections.abc import Callable, Iterator

from benchmarks.harness import Row
from benchmarks.trials import Trial, stories
from tagdrift.pipeline.alert import Alert
from tagdrift.simulate import decoys
from tagdrift.simulate.crowds import NO_HASHTAG, Crowd, Stage

US_TIMEZONES = (
    *(f"America/{city}" for city in ("New_York", "Chicago", "Denver", "Los_Angeles", "Anchorage")),
    "Pacific/Honolulu",
)
_BURST_SIZES = (100, 300, 1000, 3000)


def false_share(
    geography: str, count: int, authors: int, days: int, wobble: float = 0, seed: int = 1
) -> float:
    """The share of pairs of days with an alert of any span. Those that wobble are regional."""
    trial = Trial(geography, days, seed)
    hashtags = trial.hashtags(count, ["regional"]) if wobble else trial.hashtags(count)
    for name, usual, _ in hashtags:
        for day in range(days):
            today = trial.maps.wobbled(usual, wobble, trial.random)
            trial.add(day, f"#{name}", trial.crowd(today, authors))
    return len({(alert.topic, alert.day) for alert in trial.alerts()}) / (count * (days - 1))


def bursts(geography: str, decoy: Callable[[Stage, int, int], Crowd], seed: int = 1) -> Trial:
    """Twelve nationwide hashtags, each of which has five days' posts more in one burst."""
    trial = Trial(geography, 9, seed)
    for number, authors in enumerate(_BURST_SIZES * 3):
        burst_day = 3 + number // len(_BURST_SIZES)
        for day in range(trial.days):
            trial.add(day, f"#t{number}", trial.crowd(trial.maps.nationwide(), authors))
            if decoy is decoys.spike:
                burst = decoys.spike(trial.stage, NO_HASHTAG, 5 * authors, day - burst_day)
                trial.add(day, f"#t{number}", burst)
            elif day == burst_day:
                trial.add(day, f"#t{number}", decoy(trial.stage, NO_HASHTAG, 5 * authors))
    return trial


def hashtags_alerting(alerts: list[Alert]) -> int:
    return len({alert.topic for alert in alerts if alert.topic.kind == "hashtag"})


def rows(geography: str, label: str) -> Iterator[Row]:
    for count, authors, wobble, most in (300, 300, 0, 0.1), (150, 300, 0.2, 1), (40, 3000, 0.2, 1):
        share = false_share(geography, count, authors, 7, wobble) * 100
        work = f"False alerts in the first week, {authors:,} authors, {wobble:.0%} wobble, {label}"
        yield Row(work, f"of {count * 6:,} pairs", "", share, "%", at_most=most)
    for decoy in decoys.spike, decoys.broadcast:
        alerts = bursts(geography, decoy).alerts()
        work = f"Stories from 12 {decoy.__name__}s, {label}"
        yield Row(work, f"{len(alerts)} alerts", "", stories(alerts), "", at_most=0)


def run() -> Iterator[Row]:
    return rows("us", "us")
