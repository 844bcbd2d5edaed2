"""Profile strings beside Carmen: how fast and how well each places them."""

import csv
import gzip
import hashlib
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from importlib.resources import files

import numpy as np
import pyarrow as pa

from benchmarks.harness import SHARED_DATA, Row, timed
from tagdrift.geo import NO_LEAF, Geotagger, load_geography, tree
from tagdrift.geo.places.leaves import place_leaves
from tagdrift.geo.regions import EARTH_RADIUS_KM, unit_vectors
from tagdrift.posts import read
from tagdrift.settings.reading import Reading

RIGHT_WITHIN_KM = 100
CARMEN_DATABASES = ("geonames_locations_combined.json", "locations.json")

FIRST_ANSWER = """
import time, msgspec, numpy
start = time.process_time()
from tagdrift.geo import Geotagger
geotagger = Geotagger()
geotagger.points([[-74.01, 40.71], [-95.36, 29.76]]), geotagger.profiles(["Houston, TX", "NYC"])
print(time.process_time() - start)
"""


def run() -> Iterator[Row]:
    runs = [subprocess.check_output([sys.executable, "-c", FIRST_ANSWER]) for _ in range(3)]
    yield Row("Geotagger: import, load, first answers", "", "", min(map(float, runs)), " s")
    if not SHARED_DATA.is_dir():
        print("Profile strings skipped: no archives at ../shared/data", file=sys.stderr)
        return
    carmens = [_carmen(database) for database in CARMEN_DATABASES]
    yield from _speed(carmens)
    yield from _counties(carmens)
    yield from _world(carmens)


def _speed(carmens: list[Callable]) -> Iterator[Row]:
    archive = [str(path) for path in sorted((SHARED_DATA / "posts" / "harvey").iterdir())]
    batches = read(archive, Reading())
    stream = [text for batch in batches for text in batch.posts.profile.to_pylist() if text]
    for texts in (stream[:2_000], stream):
        tweets, column = _tweets(texts), pa.array(texts)
        peer_s = min(timed(lambda c=c, t=tweets: list(map(c, t)), 5)[0] for c in carmens)
        for name in ("us", "world"):
            ours_s = min(_from_nothing(name, column) for _ in range(7))
            work = f"Profile strings, {len(texts):,} ({len(set(texts)):,} distinct), `{name}`"
            against = f"Carmen 2.0 {_rate(len(texts), peer_s)}"
            ours = _rate(len(texts), ours_s)
            yield Row(f"{work}, empty caches", ours, against, peer_s / ours_s, at_least=2)


def _from_nothing(name: str, column: pa.StringArray) -> float:
    """Every string is parsed, and every place's leaf found, once before it can recur."""
    place_leaves.cache_clear()
    geotagger = load_geography(name).geotagger()
    return timed(lambda: geotagger.profiles(column, coarse=True), 1)[0]


def _counties(carmens: list[Callable]) -> Iterator[Row]:
    rows = _reference("profiles")
    truth = tree().vectors[[tree().index[row["posted_from_county"]] for row in rows]]
    texts = [row["profile_location"] for row in rows]
    yield from _county_rows("US counties", texts, truth, carmens, (0.57, 0.83))

    rows = [row for row in _held_back() if row["country"] == "US"]
    lonlat = np.array([(row["longitude"], row["latitude"]) for row in rows], float)
    county = Geotagger().points(lonlat)
    truth = np.where((county == NO_LEAF)[:, None], unit_vectors(lonlat), tree().vectors[county])
    texts = [row["profile"] for row in rows]
    yield from _county_rows("US counties, held-back half", texts, truth, carmens, (0.61, 0.89))


def _county_rows(
    work: str, texts: list[str], truth: np.ndarray, carmens: list[Callable], targets: tuple
) -> Iterator[Row]:
    def quality(counties: np.ndarray) -> tuple[float, float]:
        km = EARTH_RADIUS_KM * np.linalg.norm(tree().vectors[counties] - truth, axis=1)
        return _quality(km <= RIGHT_WITHIN_KM, counties != NO_LEAF)

    ours, strict = (quality(Geotagger(strict).profiles(texts)) for strict in (False, True))
    theirs = max(quality(_carmen_counties(list(map(c, _tweets(texts))))) for c in carmens)
    for at, measure in enumerate(("yield", "precision")):
        against = f"Carmen 2.0 {theirs[at]:.3f}; strict rule {strict[at]:.3f}"
        yield Row(f"{work}, {measure}", "", against, ours[at], "", at_least=targets[at])


def _world(carmens: list[Callable]) -> Iterator[Row]:
    rows = [row for row in _held_back() if row["country"] != "US"]
    texts, truth = [row["profile"] for row in rows], np.array([row["country"] for row in rows])
    world = load_geography("world")
    leaves = world.geotagger().profiles(texts, coarse=True)
    countries = np.array([region.country for region in world.tree.regions])[leaves]
    ours = _quality(countries == truth, leaves != NO_LEAF)

    codes = {r.name: r.country for r in world.tree.regions if r.level == "country"}

    def of_carmen(carmen: Callable) -> tuple[float, float]:
        places = [answer and answer[1] for answer in map(carmen, _tweets(texts))]
        found = np.array([place and codes.get(place.country) for place in places])
        # A country whose name we cannot match counts neither for Carmen nor against it.
        return _quality(found == truth, found.astype(bool))

    theirs = max(map(of_carmen, carmens))
    for at, (measure, target) in enumerate((("yield", 0.78), ("precision", 0.87))):
        work = f"Countries outside the US, held-back half, {measure}"
        yield Row(work, "", f"Carmen 2.0 {theirs[at]:.3f}", ours[at], "", at_least=target)


def _reference(name: str) -> list[dict[str, str]]:
    with gzip.open(SHARED_DATA / "reference" / f"{name}.csv.gz", "rt", newline="") as file:
        return list(csv.DictReader(file))


def _held_back() -> list[dict[str, str]]:
    """The half that the rules were not tuned on. It shares no string with the other."""
    return [
        row
        for row in _reference("world-profiles")
        if hashlib.sha256(row["profile"].strip().casefold().encode()).digest()[0] % 2
    ]


def _tweets(texts: Sequence[str]) -> list[dict]:
    return [{"user": {"location": text}} for text in texts]


def _carmen(database: str) -> Callable:
    with warnings.catch_warnings(action="ignore"):
        import carmen

        resolver = carmen.get_resolver(order=["profile"])
        resolver.load_locations(str(files("carmen") / "data" / database))
    return resolver.resolve_tweet


def _carmen_counties(answers: Sequence) -> np.ndarray:
    """The county under each of Carmen's answers that is smaller than a state."""
    places = [answer and answer[1] for answer in answers]
    return Geotagger().points(
        [
            (place.longitude, place.latitude)
            if place and (place.city or place.county)
            else (np.nan, np.nan)
            for place in places
        ]
    )


def _quality(right: np.ndarray, answered: np.ndarray) -> tuple[float, float]:
    return (right & answered).mean(), right[answered].mean()


def _rate(count: int, seconds: float) -> str:
    return f"{count / seconds / 1e6:.2f}M/s"
