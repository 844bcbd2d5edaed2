"""The same posts, in everything that can hold them."""

import gzip
import io
import json
import pickle
import random
import zipfile
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
import shapely

from tagdrift.errors import TagdriftError
from tagdrift.posts import blocks, limits, total_size
from tagdrift.posts.tables import columnar
from tagdrift.settings.reading import Reading
from tests.posts.samples import (
    ESCAPED,
    ISO,
    POST,
    TULSA,
    V2_PLACE,
    V2_USER,
    faults,
    line,
    lines,
    read_all,
    shown,
    v1,
    v2_tweet,
    without,
)

PLAIN = without(POST, "place")
ROW = {
    "tweet_id": 101,
    "created_at": datetime(2020, 9, 13, 12, 26, 40, tzinfo=UTC),
    "user_id": 7.0,
    "text": ESCAPED,
    "hashtags": ["Storm"],
    "location": "Norman, OK",
}
TABLE = pa.Table.from_pylist([ROW | {"lon": TULSA[0], "lat": TULSA[1]}] * 3)


def written(table, write=pq.write_table, **options):
    write(table, sink := io.BytesIO(), **options)
    return sink.getvalue()


def stream(table, sink):
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write(table)


def zipped(members):
    with zipfile.ZipFile(sink := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return sink.getvalue()


def feature(**changes):
    properties = ROW | {"created_at": ISO}
    return {
        "type": "Feature",
        "id": 0,
        "geometry": {"type": "Point", "coordinates": TULSA},
        "properties": properties,
    } | changes


COLLECTION = {
    "type": "FeatureCollection",
    "bbox": TULSA * 2,
    "features": [feature()] * 3,
    "crs": {"properties": {}},
}
FILES = {
    "parquet": written(TABLE, row_group_size=2),
    "gzipped parquet": gzip.compress(written(TABLE)),
    "geoparquet": written(pa.Table.from_pylist([ROW | {"geometry": shapely.Point(TULSA).wkb}] * 3)),
    "tweets in parquet": written(pa.Table.from_pylist([without(v1(), "place")] * 3)),
    "feather": written(TABLE, pyarrow.feather.write_feather, chunksize=2),
    "arrow stream": written(TABLE, stream),
    "geojson": line(COLLECTION),
    "indented geojson": json.dumps(COLLECTION, indent=1, sort_keys=True),
    "geojson with NaN": line(COLLECTION | {"features": [feature(score=float("nan"))] * 3}),
    "geojson lines": lines([feature()] * 3),
    "zip": zipped(
        {
            "a/b.parquet": written(TABLE[:2]),
            "c.gz": gzip.compress(lines([PLAIN])),
            "README": "Hi",
            "__MACOSX/c.json": "\0",
        }
    ),
    "an account's download": "window.YTD.tweets.part0 = "
    + json.dumps([{"tweet": without(v1(), "place")}] * 3, indent=2),
}


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_every_container_gives_the_same_posts(saved, content):
    batch = read_all(path := saved(content))
    assert (shown(batch), batch.rejects) == ([PLAIN] * 3, [])
    assert sum(block.size for block in blocks([path], Reading())) == total_size([path])


def test_tables_in_memory_read_like_files():
    import pandas as pd
    import polars as pl

    mixed = pd.DataFrame(TABLE.to_pylist()).assign(user_id=[7, "7", 7.0], other=[{}, 1, None])
    frames = [
        TABLE,
        pl.from_arrow(TABLE),
        mixed.set_index("created_at"),
        mixed.astype({"text": "category"}),
    ]
    assert shown(read_all(*frames)) == [PLAIN] * 12


def test_a_block_of_a_table_carries_its_own_rows_alone(monkeypatch):
    monkeypatch.setattr(columnar, "BATCH_ROWS", 10)
    first = next(blocks([TABLE.take([0] * 3000)], Reading()))
    assert len(pickle.dumps(first)) < 5000


def test_a_bad_row_of_a_table_is_reported_by_its_number(saved):
    text = pa.array([b"a", b"b", b"\xff"]).view(pa.string())
    table = TABLE.set_column(1, "created_at", pa.array([ISO, None, ISO])).set_column(
        3, "text", text
    )
    batch = read_all(saved(written(table, row_group_size=1)))
    assert (batch.posts.text.to_pylist(), faults(batch)) == (
        ["a", "\ufffd"],
        [(2, "the post has no time")],
    )


def test_a_damaged_group_of_rows_costs_no_other(saved):
    content = bytearray(written(TABLE, row_group_size=1))
    start = pq.read_metadata(io.BytesIO(content)).row_group(1).column(0).data_page_offset
    content[start : start + 20] = b"\xff" * 20
    batch = read_all(saved(bytes(content)))
    assert (shown(batch), [at for at, _ in faults(batch)]) == ([PLAIN] * 2, [2])


def test_a_collection_may_be_larger_than_a_record(saved, small_blocks, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_BYTES", 1000)
    features = b",\n".join([line(feature())] * 20 + [line(feature())[:60], line(feature())])
    batch = read_all(saved(b'{"type": "FeatureCollection", "features": [\n%s]}' % features))
    assert (shown(batch), [at for at, _ in faults(batch)]) == ([PLAIN] * 21, [22])


@pytest.mark.parametrize("comma", [b",", b""])
def test_a_broken_object_in_an_array_on_one_line_costs_no_other(saved, comma):
    objects = [line(v1()), line(v1()).replace(b'"Wind', b"Wind"), line(v1())]
    batch = read_all(saved(b"[%s]" % comma.join(objects)))
    assert (shown(batch), len(batch.rejects)) == ([POST] * 2, 1)


@pytest.mark.parametrize("given", ["", "data_9.json"])
def test_a_page_is_joined_with_the_file_of_its_users(saved, tmp_path, given):
    saved(line([v2_tweet()]), "data_9.json")
    saved(line({"users": [V2_USER], "places": [V2_PLACE]}), "users_9.json")
    batch = read_all(tmp_path / given)
    assert (shown(batch), batch.rejects) == ([POST], [])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(b"X\n\0\0\0\3\0\4\1,a,b\n"), r"an R data file \(\.rds"),
        (zipped({"[Content_Types].xml": ""}), "a workbook"),
        (FILES["zip"][:-30], "a zip file that is empty, cut short"),
        (FILES["parquet"][:-30], "Parquet, but cannot be opened"),
        (pickle.dumps(ROW), "a Python pickle"),
        (f"{v1()}\n", r"Python dicts.*json\.dumps"),
        ('{"id":{"0":101}}', 'orient="records"'),
        ("1305120806400000001\n1305120806400000002\n", "a list of ids"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0,\0", "a binary file"),
        (
            written(TABLE.drop_columns(["lon", "lat", "location"])),
            "Parquet, but has no location.*--column",
        ),
    ],
    ids=range(10),
)
def test_a_refusal_names_the_format_and_the_remedy(saved, content, message):
    with pytest.raises(TagdriftError, match=f"seems to be .*{message}"):
        read_all(saved(content))


@pytest.mark.parametrize("name", ["parquet", "feather", "geojson", "zip"])
def test_a_fuzzed_container_is_read_or_refused(saved, name):
    rng = random.Random(name)
    for _ in range(15):
        content = bytearray(FILES[name])
        content[rng.randrange(len(content))] = rng.randrange(256)
        try:
            batch = read_all(saved(bytes(content)))
        except TagdriftError:
            continue
        assert len(batch.posts) == 3 or batch.rejects
