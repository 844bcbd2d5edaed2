"""Where a day begins decides whether a burst is cut in two, and so seems to move."""

from collections.abc import Iterator

from benchmarks.harness import Row
from benchmarks.unmoved import US_TIMEZONES, bursts, hashtags_alerting
from tagdrift.simulate import decoys


def run() -> Iterator[Row]:
    for decoy in decoys.spike, decoys.broadcast:
        work = f"Of 12 hashtags with a {decoy.__name__}, those that alert"
        trial = bursts("us", decoy)
        most = max(hashtags_alerting(trial.alerts(timezone=zone)) for zone in US_TIMEZONES)
        yield Row(f"{work}, in the worst US timezone", "", "", most, "", at_most=0)
        trials = [bursts("world", decoy, seed) for seed in (1, 2, 3)]
        by_utc, by_own = (
            sum(
                hashtags_alerting(t.alerts(own_days, spans=["day"], topics=["hashtags"]))
                for t in trials
            )
            for own_days in (False, True)
        )
        work = f"Of 36 hashtags with a {decoy.__name__}, those with a day's alert on world"
        yield Row(work, "", f"each place's own day: {by_own}", by_utc, "")
