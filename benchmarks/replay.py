"""`tagdrift replay` beside its first release, DuckDB and itself. All run as whole processes."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow.csv
import pyarrow.parquet
from isal import igzip

from benchmarks.harness import Row, first_release, python, tagdrift
from tagdrift.simulate import Simulation, write

PAPER_POSTS_PER_DAY = 720_000
HASHTAGS_ALONE = ("--topics", "hashtags", "--spans", "day", "--measures", "alerts")

DUCKDB = """
import duckdb, sys
duckdb.execute("SET threads = 1; SET enable_progress_bar = false")
print(*duckdb.execute(f'''
    SELECT count(*), sum(authors) FROM (
        SELECT count(DISTINCT author) AS authors FROM ({sys.argv[1]}) GROUP BY hashtag, day, profile
    )''').fetchone())
"""
TABLE_MENTIONS = r"""
    SELECT unnest(regexp_extract_all(lower(text), '#(\w+)', 1)) AS hashtag,
        epoch_ms(created_at) // 86400000 AS day, "author.location" AS profile, author_id AS author
    FROM {}
"""
TWEET_MENTIONS = """
    SELECT lower(unnest(entities.hashtags).text) AS hashtag,
        timestamp_ms // 86400000 AS day, "user".location AS profile, "user".id AS author
    FROM read_ndjson('FILE', columns = {
        timestamp_ms: 'BIGINT',
        "user": 'STRUCT(id BIGINT, location VARCHAR)',
        entities: 'STRUCT(hashtags STRUCT(text VARCHAR)[])'
    })
"""


@contextmanager
def simulated(form: str, posts_per_day: int, days: int) -> Iterator[Path]:
    """A file of posts, in a folder that is its own to write in."""
    with tempfile.TemporaryDirectory() as scratch:
        posts = Path(scratch, "posts.csv" if form == "csv" else "posts.jsonl")
        write(posts, Simulation(seed=8, days=days, posts_per_day=posts_per_day, format=form))
        yield posts


def replay_s(posts: Path, out: str, *options: str, repeat: int = 1, **process) -> float:
    command = "replay", posts, "--out", posts.with_name(out), *options
    return min(tagdrift(*command, **{"cores": 1} | process).wall_s for _ in range(repeat))


def totals(posts: Path, out: str) -> dict:
    found = json.loads((posts.with_name(out) / "totals.json").read_text())
    assert found["read"] == found["located"] + found["unlocated"]
    return found


def defaults(posts_per_day: int = PAPER_POSTS_PER_DAY, days: int = 3) -> Iterator[Row]:
    with simulated("csv", posts_per_day, days) as posts, first_release() as source:
        old_s, new_s = replay_s(posts, "old", source=source), replay_s(posts, "new")
        old, new = totals(posts, "old"), totals(posts, "new")
    assert old["read"] == new["read"]
    yield Row(
        f"`replay` with no flags, {days} days of {posts_per_day:,} CSV rows, one core",
        f"{new_s:.1f} s, {new['pairs']:,} daily pairs",
        f"0.1.0: {old_s:.1f} s, {old['pairs']:,} pairs",
        old_s / new_s,
        at_least=1,
    )


def tables(posts_per_day: int = PAPER_POSTS_PER_DAY, days: int = 2) -> Iterator[Row]:
    with simulated("csv", posts_per_day, days) as posts:
        options = pyarrow.csv.ConvertOptions(
            column_types={"created_at": pyarrow.timestamp("ms", "UTC")}
        )
        parquet = posts.with_suffix(".parquet")
        pyarrow.parquet.write_table(pyarrow.csv.read_csv(posts, convert_options=options), parquet)
        yield _beside_duckdb(posts, "CSV rows", TABLE_MENTIONS.format("read_csv('FILE')"), 0.5)
        yield _beside_duckdb(
            parquet, "Parquet rows", TABLE_MENTIONS.format("read_parquet('FILE')"), 0.5
        )


def tweets(posts_per_day: int = 300_000, days: int = 2) -> Iterator[Row]:
    with simulated("v1", posts_per_day, days) as posts:
        yield _beside_duckdb(posts, "3 kB tweets", TWEET_MENTIONS, 0.6)


def cores(posts_per_day: int = 240_000, days: int = 3) -> Iterator[Row]:
    with simulated("v1", posts_per_day, days) as posts:
        yield _on_two_cores(posts, "3 kB tweets")


def cores_gzip(posts_per_day: int = 240_000, days: int = 3) -> Iterator[Row]:
    with simulated("v1", posts_per_day, days) as posts:
        packed = posts.with_suffix(".jsonl.gz")
        with posts.open("rb") as plain, igzip.open(packed, "wb") as file:
            shutil.copyfileobj(plain, file, 1 << 20)
        yield _on_two_cores(packed, "3 kB tweets in one gzip file")


def small() -> Iterator[Row]:
    """A hundred posts that do alert, so that every library is loaded."""
    help_s = min(tagdrift("--help").wall_s for _ in range(5))
    yield Row("`tagdrift --help`", "", "", help_s, " s", at_most=0.3)
    rows = [
        f'{day}{n:02},2025-03-0{day}T12:{n:02}:00Z,#storm damage on street {n},"{city}"\n'
        for day, city in ((1, "Tulsa, OK"), (2, "Mobile, AL"))
        for n in range(50)
    ]
    with tempfile.TemporaryDirectory() as scratch:
        posts = Path(scratch, "posts.csv")
        posts.write_text("id,created_at,text,location\n" + "".join(rows))
        wall_s = replay_s(posts, "out", repeat=3, cores=2)
        assert totals(posts, "out")["stories"] == 1
    yield Row("`replay`, 100 posts, one story", "", "", wall_s, " s", at_most=2)


def run() -> Iterator[Row]:
    for race in small, defaults, tables, tweets, cores, cores_gzip:
        yield from race()


def _beside_duckdb(posts: Path, name: str, mentions: str, at_least: float) -> Row:
    ours_s = replay_s(posts, "out", *HASHTAGS_ALONE, repeat=2)
    query = mentions.replace("FILE", str(posts))
    theirs = min(python("-c", DUCKDB, query, cores=1) for _ in range(2))
    found, (cells, authors) = totals(posts, "out"), map(int, theirs.printed.split())
    assert found["pairs"] and authors >= cells > found["pairs"]
    return Row(
        f"`replay` of hashtags by day, {found['read']:,} {name}, one core",
        f"{ours_s:.1f} s",
        f"DuckDB, only counting authors: {theirs.wall_s:.1f} s",
        theirs.wall_s / ours_s,
        at_least=at_least,
    )


def _on_two_cores(posts: Path, name: str) -> Row:
    one_s, two_s = replay_s(posts, "one"), replay_s(posts, "two", cores=2)
    for file in ("alerts.jsonl", "scores.csv"):
        assert len({(posts.with_name(out) / file).read_bytes() for out in ("one", "two")}) == 1
    work = f"`replay` with no flags, {totals(posts, 'two')['read']:,} {name}, two cores"
    return Row(work, f"{two_s:.1f} s", f"one core: {one_s:.1f} s", one_s / two_s, at_least=1.8)
