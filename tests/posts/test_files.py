import bz2
import gzip
import io
import json
import lzma
import multiprocessing
import os
import pickle
import random
import threading
import tracemalloc
import zlib
from concurrent.futures import ProcessPoolExecutor

import pytest
import zstandard

from tagdrift.errors import TagdriftError
from tagdrift.posts import blocks, decode, limits, read, total_size
from tagdrift.posts.records import documents
from tagdrift.settings.reading import Reading
from tests.posts.samples import (
    ISO,
    POST,
    faults,
    line,
    lines,
    read_all,
    shown,
    v1,
    v2,
    v2_tweet,
    without,
)

TWEETS = [v1(id_str=str(n), text=f'{n} {{"[\\ é') for n in range(60)]
IDS = [str(n) for n in range(60)]
LAYOUTS = {
    "lines": lines(TWEETS),
    "lines from Windows": b"\xef\xbb\xbf" + lines(TWEETS).replace(b"\n", b"\r\n").strip(),
    "lines from an old Mac": lines(TWEETS).replace(b"\n", b"\r"),
    "no line ends": lines(TWEETS).replace(b"\n", b""),
    "array": line(TWEETS),
    "array of lines": b"[\n" + b",\n".join(map(line, TWEETS)) + b",\n]\n",
    "indented array": json.dumps(TWEETS, indent=2).encode(),
    "unindented array": json.dumps(TWEETS, indent=0).encode(),
    "indented objects": "\n".join(json.dumps(tweet, indent=4) for tweet in TWEETS).encode(),
    "one document": json.dumps({"statuses": TWEETS}, indent=1).encode(),
    "csv": ("id,time,text,location\n" + "".join(f"{n},{ISO},a,b\n" for n in IDS)).encode(),
}
COMPRESSORS = {
    "none": bytes,
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
    "zst": zstandard.compress,
}


@pytest.mark.parametrize("compress", COMPRESSORS.values(), ids=COMPRESSORS)
@pytest.mark.parametrize("content", LAYOUTS.values(), ids=LAYOUTS)
def test_every_layout_reads_under_every_compression(saved, small_blocks, content, compress):
    path = saved(compress(content[:1000]) + compress(content[1000:]))
    batch = read_all(path)
    assert (batch.posts.id.to_pylist(), batch.rejects, batch.control) == (IDS, [], 0)
    assert sum(block.size for block in blocks([path], Reading())) == total_size([path])


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_blocks_decode_in_any_order_with_true_line_numbers(saved, small_blocks, compress):
    records = [b"{broken" if n % 7 == 3 else b"" if n % 7 == 5 else v1() for n in range(70)]
    path = saved(compress(lines(records)))
    pieces = pickle.loads(pickle.dumps(list(blocks([path], Reading()))))
    batches = [decode(block) for block in reversed(pieces)]
    assert len(pieces) > 10
    assert sorted((r.source, r.line) for b in batches for r in b.rejects) == [
        (str(path), n) for n in range(4, 71, 7)
    ]
    assert sum(len(b.posts) + b.control + len(b.rejects) for b in batches) == 70


def test_decompressed_lines_reach_another_process_outside_its_pipe(saved):
    [block] = blocks([saved(gzip.compress(LAYOUTS["lines"] * 10 + b"{broken\n"))], Reading())
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        batch = pool.submit(decode, block).result()
    assert (batch.posts.id.to_pylist(), batch.rejects[0].line) == (IDS * 10, 601)
    sent = pickle.dumps(block)
    assert len(sent) < 2000
    assert len(decode(pickle.loads(sent)).posts) == 600


@pytest.mark.parametrize("layout", ["lines", "csv"])
@pytest.mark.parametrize("lost", [30, 41, 52])
def test_a_truncated_gzip_keeps_every_whole_line(saved, layout, lost):
    cut = gzip.compress(LAYOUTS[layout])[:-lost]
    whole = zlib.decompressobj(31).decompress(cut).count(b"\n")
    batch = read_all(saved(cut))
    assert batch.posts.id.to_pylist() == IDS[: whole - (layout == "csv")]
    assert faults(batch) == [(whole + 1, "the compressed file is cut short here")]


@pytest.mark.parametrize("name", ["gz", "bz2", "xz", "zst"])
@pytest.mark.parametrize("damage", [lambda data: data[:50], lambda data: b"not compressed"])
def test_damage_to_a_compressed_file_is_reported(saved, name, damage):
    packed = COMPRESSORS[name](LAYOUTS["lines"])
    batch = read_all(saved(packed + damage(packed)))
    assert batch.posts.id.to_pylist() == IDS
    assert [(at, "compressed" in reason) for at, reason in faults(batch)] == [(61, True)]


@pytest.mark.parametrize("layout", ["array of lines", "indented array", "indented objects"])
@pytest.mark.parametrize("end", [b'"cut off', b'"never closed", "a": {'])
def test_a_broken_object_does_not_cost_the_rest_of_its_document(saved, layout, end):
    content = LAYOUTS[layout]
    start = content.index(b'"30 {')
    batch = read_all(saved(content[:start] + end + content[content.index(b"\n", start) :]))
    assert batch.posts.id.to_pylist() == IDS[:30] + IDS[31:]
    opening = content.rindex(b"{", 0, content.rindex(b"created_at", 0, start))
    assert [at for at, _ in faults(batch)] == [content.count(b"\n", 0, opening) + 1]


def test_lines_longer_than_a_first_look_are_still_lines(saved):
    page = line(v2([v2_tweet()] * 2000))
    batch = read_all(saved(lines([page, b"", page[:999], page])))
    assert (len(batch.posts), batch.control, [at for at, _ in faults(batch)]) == (4000, 1, [3])


def test_an_array_cut_short_keeps_its_whole_objects(saved):
    batch = read_all(saved(LAYOUTS["array"][:-40]))
    assert (batch.posts.id.to_pylist(), len(batch.rejects)) == (IDS[:-1], 1)


@pytest.mark.parametrize("window", [16, 700, 1 << 18])
def test_splitting_fuzzed_documents_ends_and_keeps_what_precedes_the_damage(monkeypatch, window):
    monkeypatch.setattr(documents, "_LOOK_AHEAD_BYTES", window)
    rng = random.Random(window)
    for _ in range(60):
        content = json.dumps(TWEETS[:6], indent=rng.choice([None, 0, 2])).encode()
        at = rng.randrange(content.index(b'"3 {'), len(content))
        damage = bytes(rng.choices(b'{}[]"\\\n x', k=rng.randint(1, 4)))
        content = content[:at] + damage + content[at + rng.randint(0, 50) :]
        pieces = (content[start : start + 97] for start in range(0, len(content), 97))
        found = list(documents.split(pieces))
        assert [json.loads(each.value) for each in found[:3]] == TWEETS[:3]
        assert all(each.value in content for each in found)


def test_endless_nesting_is_one_reject(saved):
    batch = read_all(saved(b"[\n" + line(v1()) + b"{" * 1_000_000 + b"\n" + line(v1())))
    assert (shown(batch), [at for at, _ in faults(batch)]) == ([POST, POST], [2])


def test_an_endless_array_is_read_in_bounded_memory():
    piece = (line(v1()) + b",") * 500
    tracemalloc.start()
    count = sum(1 for _ in documents.split(iter([b"[", *[piece] * 100])))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 50_000
    assert peak < len(piece) * 100 / 5


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
@pytest.mark.parametrize("layout", ["lines", "array of lines", "csv"])
def test_an_overlong_line_is_passed_over(saved, small_blocks, monkeypatch, layout, compress):
    monkeypatch.setattr(limits, "RECORD_BYTES", 3000)
    monkeypatch.setattr(documents, "_LOOK_AHEAD_BYTES", 1000)
    rows = LAYOUTS[layout].splitlines(keepends=True)
    rows.insert(20, b'{"text": "' + b"x" * 20_000 + b'"}\n')
    batch = read_all(saved(compress(b"".join(rows))))
    assert (batch.posts.id.to_pylist(), faults(batch)) == (IDS, [(21, limits.RECORD_TOO_LONG)])


def test_a_compression_bomb_is_refused(saved, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_FREE_BYTES", 1 << 20)
    with pytest.raises(TagdriftError, match="expands more than 1,000 times"):
        read_all(saved(zstandard.compress(lines(TWEETS) + bytes(30 << 20))))


@pytest.mark.parametrize(("layout", "bad"), [("lines", b"x\n"), ("lines", b"\n"), ("csv", b"x\n")])
def test_a_flood_of_bad_lines_is_refused(saved, monkeypatch, layout, bad):
    monkeypatch.setattr(limits, "REJECTS_PER_BLOCK", 100)
    with pytest.raises(TagdriftError, match="not an archive of posts"):
        read_all(saved(LAYOUTS[layout] + bad * 500))


@pytest.mark.parametrize(
    ("preface", "layout"),
    [(b'il"}, "x": 1}\n', "lines"), (b"// saved\n", "lines"), (b"// saved\n", "indented array")],
)
def test_json_may_follow_a_stray_first_line(saved, preface, layout):
    batch = read_all(saved(preface + LAYOUTS[layout]))
    assert (batch.posts.id.to_pylist(), [at for at, _ in faults(batch)]) == (IDS, [1])


@pytest.mark.parametrize("layout", ["lines", "array", "csv"])
def test_standard_input_is_read(monkeypatch, small_blocks, layout):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(LAYOUTS[layout]))))
    assert read_all("-").posts.id.to_pylist() == IDS


def test_a_named_pipe_is_read(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[LAYOUTS["lines"] * 30], daemon=True).start()
    assert read_all(pipe).posts.id.to_pylist() == IDS * 30


def test_a_folder_yields_its_archives_and_says_which_it_skipped(saved, tmp_path):
    saved(lines([v1()]), "a.jsonl")
    saved(gzip.compress(lines([v2()])), "deeper/b")
    saved(f"# Storm, 2020\n\nLines look like this:\n\n    {json.dumps(v1())}\n", "README.md")
    saved(b"\x89PNG\r\n\x1a\n\0\0,\xff", "map.png")
    saved(lines([v1()]), ".hidden/c.jsonl")
    saved("", "quiet-hour.jsonl")
    users = saved("name,followers\nann,3\n", "users.csv")
    (tmp_path / "deeper/loop").symlink_to(tmp_path)
    batch = read_all(tmp_path)
    assert shown(batch) == [POST, POST]
    assert [(reject.source, reject.reason[:7]) for reject in batch.rejects] == [
        (str(users), "skipped")
    ]


def test_a_missing_file_fails_before_any_work(saved, tmp_path):
    with pytest.raises(TagdriftError, match=r"gone\.csv: No such file"):
        blocks([saved(LAYOUTS["lines"]), tmp_path / "gone.csv"], Reading())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "it is empty"),
        (b"[]", "holds no posts"),
        (b"Dear diary\n", "neither JSON nor a table"),
        (b"id,time,text,location\n", "no row follows its header"),
        (b"id,time,text,location\n1,noon,a,b\n", "'noon' is not a time"),
        (lines([{"limit": {"track": 1}}]), "only notices"),
        (lines([{"data": [{"start": ISO, "end": ISO, "tweet_count": 3}]}]), "counts of tweets"),
        (lines([{"data": {"id": "1", "text": "#a"}}]), "no time"),
        (lines([without(v1(user={"id": 7}), "geo", "coordinates", "place")]), "no location fields"),
        (LAYOUTS["csv"].decode().encode("utf-16"), "UTF-16"),
        (b"PK\x03\x04", "zip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_useless_file_is_refused_with_the_cause(saved, content, message):
    with pytest.raises(TagdriftError, match=message):
        read([saved(content)], Reading())


def test_a_file_of_deletions_is_welcome_beside_posts(saved):
    deletions = saved(lines([{"delete": {"status": {"id_str": "3"}}}]), "deletions")
    assert read_all(saved(LAYOUTS["lines"]), deletions).deleted == [3]


@pytest.mark.parametrize(
    ("name", "posts", "control", "rejects"),
    [
        ("formats/gnip-activity.jsonl.gz", 25, 0, 0),
        ("formats/kaggle-airline.csv.gz", 500, 0, 0),
        ("formats/rtweet.csv.gz", 177, 0, 0),
        ("formats/snscrape.jsonl.gz", 100, 0, 0),
        ("formats/twarc-csv.csv.gz", 100, 0, 0),
        ("formats/twint.csv.gz", 100, 0, 0),
        ("formats/v1-stream-deletes.jsonl.gz", 155, 25, 0),
        ("formats/v1-stream-geo.jsonl.gz", 646, 2, 0),
        ("formats/v2-edited.jsonl.gz", 1, 0, 0),
        ("formats/v2-flattened.jsonl.gz", 100, 0, 0),
        ("formats/v2-pages-geo.jsonl.gz", 2, 0, 0),
        ("formats/v2-pages.jsonl.gz", 100, 0, 0),
        ("formats/v2-stream.jsonl.gz", 7, 0, 1),
        ("posts/harvey", 33_050, 0, 0),
    ],
)
def test_real_archives_read_with_no_flags(shared_data, name, posts, control, rejects):
    batch = read_all(shared_data / name)
    assert (len(batch.posts), batch.control, len(batch.rejects)) == (posts, control, rejects)


def test_a_real_page_and_its_flattened_form_agree(shared_data):
    pages = read_all(shared_data / "formats/v2-pages.jsonl.gz")
    assert shown(pages) == shown(read_all(shared_data / "formats/v2-flattened.jsonl.gz"))
