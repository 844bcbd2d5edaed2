"""Points beside shapely's STRtree, profile strings beside Carmen, and how well each places them."""

import csv
import gzip
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.resources import files

import numpy as np
import shapely

from benchmarks.harness import SHARED_DATA, Row, timed
from tagdrift.geo import NO_COUNTY, Geotagger, tree
from tagdrift.geo.grid import US, grid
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
    yield from _points()
    runs = [subprocess.check_output([sys.executable, "-c", FIRST_ANSWER]) for _ in range(3)]
    yield Row("Geotagger: import, load, first answers", "", "", min(map(float, runs)), " s")
    if SHARED_DATA.is_dir():
        yield from _profiles()
    else:
        print("Profile strings skipped: no archives at ../shared/data", file=sys.stderr)


def _points() -> Iterator[Row]:
    regions, geotagger = tree(), Geotagger()
    shapes = grid(US).boundaries.shapes(np.arange(regions.exact_count, dtype=np.int16))
    index = shapely.STRtree(shapes)

    def by_strtree(lonlat: np.ndarray) -> np.ndarray:
        rows, counties = index.query(shapely.points(lonlat), predicate="intersects")
        found = np.full(len(lonlat), NO_COUNTY)
        found[rows] = counties
        return found

    def by_prepared_polygons(lonlat: np.ndarray) -> np.ndarray:
        # `query` prepares the points, not the polygons; this form is shapely's quickest.
        rows, counties = index.query(shapely.points(lonlat))
        inside = shapely.intersects_xy(shapes[counties], lonlat[rows])
        found = np.full(len(lonlat), NO_COUNTY)
        found[rows[inside]] = counties[inside]
        return found

    rng = np.random.default_rng(0)
    share = regions.population[: regions.exact_count] / regions.population[-1]
    for count, name, peer, target in (
        (1_000, "STRtree.query", by_strtree, 10),
        (200_000, "STRtree.query", by_strtree, 10),
        (200_000, "STRtree.query, then prepared polygons", by_prepared_polygons, None),
    ):
        homes = regions.lonlat[rng.choice(len(share), count, p=share)]
        lonlat = homes + rng.normal(0, 0.1, (count, 2))
        ours_s, ours = timed(partial(geotagger.points, lonlat), 5)
        peer_s, theirs = timed(partial(peer, lonlat), 2)
        on_land = theirs != NO_COUNTY
        assert (ours == theirs)[on_land].all()
        # Beyond the polygons we place piers, and nothing further out.
        piers = ~on_land & (ours != NO_COUNTY)
        assert shapely.dwithin(shapes[ours[piers]], shapely.points(lonlat[piers]), 0.03).all()
        work = f"Points to counties, {count:,}"
        against = f"{name} {_rate(count, peer_s)}"
        yield Row(work, _rate(count, ours_s), against, peer_s / ours_s, at_least=target)


def _profiles() -> Iterator[Row]:
    archive = [str(path) for path in sorted((SHARED_DATA / "posts" / "harvey").iterdir())]
    stream = [
        text
        for batch in read(archive, Reading())
        for text in batch.posts.profile.to_pylist()
        if text
    ]
    with gzip.open(SHARED_DATA / "reference" / "profiles.csv.gz", "rt", newline="") as file:
        labelled, fips = zip(*list(csv.reader(file))[1:], strict=True)
    truth = np.array([tree().index[code] for code in fips])
    carmens = {database: _carmen(database) for database in CARMEN_DATABASES}

    for texts in (stream[:2_000], stream):
        tweets = [{"user": {"location": text}} for text in texts]
        # A new geotagger each time: every string is worked out once before it can recur.
        ours_s, ours = timed(lambda texts=texts: Geotagger().profiles(texts), 7)
        peer_s, theirs = min(
            (timed(lambda c=carmen, t=tweets: list(map(c, t)), 7) for carmen in carmens.values()),
            key=lambda timing: timing[0],
        )
        both = (ours != NO_COUNTY) & ((counties := _counties(theirs)) != NO_COUNTY)
        assert _near(ours[both], counties[both]).mean() > 0.95
        work = f"Profile strings, {len(texts):,} ({len(set(texts)):,} distinct), empty cache"
        against = f"Carmen 2.0 {_rate(len(texts), peer_s)}"
        yield Row(work, _rate(len(texts), ours_s), against, peer_s / ours_s, at_least=2)

    tweets = [{"user": {"location": text}} for text in labelled]
    ours = _quality(Geotagger().profiles(labelled), truth)
    theirs = max(_quality(_counties(list(map(c, tweets))), truth) for c in carmens.values())
    strict = _quality(Geotagger(strict=True).profiles(labelled), truth)
    for at, (measure, target) in enumerate((("yield", 0.57), ("precision", 0.83))):
        against = f"Carmen 2.0 {theirs[at]:.3f}; strict rule {strict[at]:.3f}"
        yield Row(f"Profile strings, {measure}", "", against, ours[at], "", at_least=target)


def _carmen(database: str) -> Callable:
    with warnings.catch_warnings(action="ignore"):
        import carmen

        resolver = carmen.get_resolver(order=["profile"])
        resolver.load_locations(str(files("carmen") / "data" / database))
    return resolver.resolve_tweet


def _counties(answers: Sequence) -> np.ndarray:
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


def _near(counties: np.ndarray, others: np.ndarray) -> np.ndarray:
    km = [tree().distances_km([a], [b])[0, 0] for a, b in zip(counties, others, strict=True)]
    return np.array(km) <= RIGHT_WITHIN_KM


def _quality(counties: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    answered = counties != NO_COUNTY
    right = _near(counties[answered], truth[answered])
    return right.sum() / len(truth), right.mean()


def _rate(count: int, seconds: float) -> str:
    return f"{count / seconds / 1e6:.2f}M/s"
