"""`tagdrift replay`, as a whole process, beside a loop that only decodes the same file."""

import csv
import json
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import msgspec

from benchmarks.harness import Row, tagdrift, timed
from tagdrift.simulate import Simulation, write

PAPER_POSTS_PER_DAY = 720_000


def needed(**fields: object) -> type[msgspec.Struct]:
    declared = [(name, kind | None, None) for name, kind in fields.items()]
    return msgspec.defstruct("Needed", declared, gc=False)


def v1_decoder() -> msgspec.json.Decoder:
    words = {"text": str, "entities": needed(hashtags=list[needed(text=str)])}
    box = needed(coordinates=list[list[list[float]]])
    tweet = needed(
        id_str=str,
        created_at=str,
        user=needed(id_str=str, location=str),
        coordinates=needed(coordinates=list[float]),
        place=needed(place_type=str, full_name=str, bounding_box=box),
        retweeted_status=needed(**words),
        **words,
    )
    return msgspec.json.Decoder(tweet)


def v2_decoder() -> msgspec.json.Decoder:
    words = {"id": str, "text": str, "entities": needed(hashtags=list[needed(tag=str)])}
    data = needed(
        created_at=str,
        author_id=str,
        geo=needed(place_id=str, coordinates=needed(coordinates=list[float])),
        referenced_tweets=list[needed(type=str, id=str)],
        **words,
    )
    includes = needed(
        users=list[needed(id=str, location=str)],
        places=list[needed(id=str, place_type=str, full_name=str, geo=needed(bbox=list[float]))],
        tweets=list[needed(**words)],
    )
    return msgspec.json.Decoder(needed(data=data, includes=includes))


def decode_json(decoder: msgspec.json.Decoder, path: Path) -> int:
    count, decode = 0, decoder.decode
    with path.open("rb", buffering=1 << 20) as file:
        for line in file:
            decode(line)
            count += 1
    return count


def decode_csv(path: Path) -> int:
    with path.open(newline="", encoding="utf-8") as file:
        return sum(1 for _ in csv.reader(file)) - 1


FORMATS = [
    ("v1", "3 kB v1.1 tweets", "msgspec", partial(decode_json, v1_decoder()), 1 / 3),
    ("v2", "v2 stream lines", "msgspec", partial(decode_json, v2_decoder()), 1 / 4),
    ("csv", "CSV", "`csv.reader`", decode_csv, 1 / 4),
]


def replay_s(posts: Path, out: Path, *options: str, cores: int) -> float:
    runs = (tagdrift("replay", posts, "--out", out, *options, cores=cores) for _ in range(2))
    return min(run.wall_s for run in runs)


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        help_s = min(tagdrift("--help").wall_s for _ in range(5))
        yield Row("`tagdrift --help`", "", "", help_s, " s", at_most=0.3)
        yield small_replay(folder)
        for form, name, peer, decode, target in FORMATS:
            posts = folder / f"posts.{'csv' if form == 'csv' else 'jsonl'}"
            sizes = [(4, PAPER_POSTS_PER_DAY, target), (14, 15_000, None)]
            for days, per_day, at_least in sizes:
                write(posts, Simulation(seed=8, days=days, posts_per_day=per_day, format=form))
                decode_s, count = timed(partial(decode, posts), repeat=2)
                one_s = replay_s(posts, folder / "one", cores=1)
                totals = json.loads((folder / "one" / "totals.json").read_text())
                assert totals["read"] == totals["located"] + totals["unlocated"] == count
                work = f"`replay`, {count / 1e6:.2g}M posts, {name}"
                ours, theirs = f"{count / one_s:,.0f}/s", f"{count / decode_s:,.0f}/s"
                against = f"{peer}, decode only: {theirs}"
                yield Row(f"{work}, one core", ours, against, decode_s / one_s, at_least=at_least)
                if at_least:
                    # All but the scoring, whose cost follows the pairs and not the posts.
                    bare_s = replay_s(posts, folder / "bare", "--watch", "absent", cores=1)
                    rate = f"{count / bare_s:,.0f}/s"
                    unscored = f"The same, without scoring its {totals['pairs']:,} pairs"
                    yield Row(unscored, rate, against, decode_s / bare_s)
                if at_least and form == "v1":
                    two_s = replay_s(posts, folder / "two", cores=2)
                    for file in ("alerts.jsonl", "scores.csv"):
                        assert (
                            len({(folder / out / file).read_bytes() for out in ("one", "two")}) == 1
                        )
                    rate = f"{count / two_s:,.0f}/s"
                    yield Row(f"{work}, two cores", rate, "one core", one_s / two_s, at_least=1.7)
                posts.unlink()


def small_replay(folder: Path) -> Row:
    """A hundred posts that do alert, so that every library is loaded."""
    posts, out = folder / "small.csv", folder / "small"
    rows = [
        f'{day}{n:02},2025-03-0{day}T12:{n:02}:00Z,#storm damage on street {n},"{city}"\n'
        for day, city in ((1, "Tulsa, OK"), (2, "Mobile, AL"))
        for n in range(50)
    ]
    posts.write_text("id,created_at,text,location\n" + "".join(rows))
    wall_s = replay_s(posts, out, cores=2)
    assert json.loads((out / "totals.json").read_text())["alerts"] == 1
    return Row("`replay`, 100 posts, one alert", "", "", wall_s, " s", at_most=2)
