"""How many planted movements a replay finds and names, with the default settings."""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np

from benchmarks.harness import Row
from benchmarks.trials import FIRST_DAY, Trial, about
from tagdrift.simulate import vocabulary
from tagdrift.simulate.clocks import DAY_MS


def moves(geography: str, count: int, seed: int = 1) -> float:
    """From one day to the next, 20% of 300 authors move to a far city."""
    trial, cities = Trial(geography, 2, seed), {}
    for name, usual, home in trial.hashtags(count):
        city = cities[name] = trial.maps.next_city([home], trial.random)
        for day, share in enumerate((0, 0.2)):
            today = trial.maps.mix(usual, trial.maps.within(city), share)
            trial.add(day, f"#{name}", trial.crowd(today, 300))
    return _share_named(trial, cities)


def drifts(geography: str, count: int, seed: int = 1) -> float:
    """After two quiet days, a far city gains 3 points a day of 400 authors, for a week."""
    trial, cities = Trial(geography, 9, seed), {}
    for name, usual, home in trial.hashtags(count):
        city = cities[name] = trial.maps.next_city([home], trial.random)
        for day in range(trial.days):
            today = trial.maps.mix(usual, trial.maps.within(city), 0.03 * max(day - 1, 0))
            trial.add(day, f"#{name}", trial.crowd(today, 400))
    return _share_named(trial, cities)


def onsets(geography: str, count: int, seed: int = 1) -> float:
    """90 authors in one city use a word that nobody had."""
    trial, cities = Trial(geography, 6, seed, untagged=30_000), {}
    for number in range(count):
        word = f"new{vocabulary.made_up(number)}"
        city = cities[word] = trial.maps.pick_city(trial.random)
        trial.add(2 + number % 4, word, trial.crowd(trial.maps.within(city), 90))
    return _share_named(trial, cities)


def delays_hours(geography: str, count: int, seed: int = 1) -> list[float]:
    """At any instant of the third day, 30% of 2,500 authors move to a far city. When is it told?"""
    trial, planted = Trial(geography, 4, seed), []
    for name, usual, home in trial.hashtags(count):
        city = trial.maps.next_city([home], trial.random)
        moved = trial.maps.mix(usual, trial.maps.within(city), 0.3)
        at_ms = int(trial.random.uniform(2, 3) * DAY_MS)
        planted.append((name, city, trial.start + timedelta(milliseconds=at_ms)))
        for day in range(trial.days):
            before, after = trial.crowd(usual, 2500), trial.crowd(moved, 2500)
            trial.add(day, f"#{name}", before.take(before.ms < at_ms - day * DAY_MS))
            trial.add(day, f"#{name}", after.take(after.ms >= at_ms - day * DAY_MS))
    alerts = trial.alerts()
    delays = []
    for name, city, at in planted:
        told = [a.window.after.end for a in about(alerts, name) if trial.names(a, city)]
        delays.append(min(((t - at) / timedelta(hours=1) for t in told if t > at), default=np.inf))
    return delays


def _share_named(trial: Trial, cities: dict[str, int]) -> float:
    alerts = [alert for alert in trial.alerts() if alert.day > FIRST_DAY]
    named = [any(trial.names(a, city) for a in about(alerts, n)) for n, city in cities.items()]
    return np.mean(named)


def rows(geography: str, label: str) -> Iterator[Row]:
    for trial, count in (moves, 300), (drifts, 120), (onsets, 120):
        share = trial(geography, count) * 100
        yield Row(f"Found, {trial.__name__}, {label}", f"of {count}", "", share, "%", at_least=95)
    delays = np.array(delays_hours(geography, 90))
    median, share = f"median {np.median(delays):.1f} h", np.mean(delays <= 3) * 100
    yield Row(f"Known within 3 hours, {label}", "of 90", median, share, "%", at_least=95)


def run() -> Iterator[Row]:
    return rows("us", "us")
