import json
import random

import numpy as np
import pytest

from tagdrift.posts import limits, times
from tests.posts.samples import EVERY_FORMAT, POST, decoded, faults, line, only, shown, v1

RECORDS = [record for record, _ in EVERY_FORMAT.values()]
ODD_VALUES = [None, "", [], {}, 0, -1, 1e308, 10**30, True, "\ud800", "\0", [[]], [None], "é" * 400]
ODD_VALUES += [float("nan"), {"id": {}}, [[1, 2], [3]], "9999-12-31T23:59:59Z", "1\n2", "1,2"]


def test_formats_mix_in_any_order():
    chosen = random.Random(1).choices(list(EVERY_FORMAT.values()), k=4000)
    batch = decoded(*(record for record, _ in chosen))
    assert shown(batch) == [post for _, post in chosen]
    assert batch.posts.position.tolist() == list(range(4000))


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (None, "null"),
        (b"42", "not a JSON object"),
        (b"\xff\xfe\x00", "not valid JSON"),
        (line(v1())[:70], "cut short"),
        (b'{"hello": 1}', "any known format"),
        (line(v1(created_at=[])), "created_at"),
        (line(v1(id_str="9" * 600_000)), "the id is over the limit of 256"),
        (b"{'id': 1}", "a Python dict"),
        (b'{"created_at": 1, "text": ' + b"[" * 501 + b"]" * 501 + b"}", "over 500 levels"),
        (line(v1(created_at="yesterday")), "'yesterday' is not a time"),
        (line(v1(created_at="1969-12-31T23:59:59Z")), "1970 to 9998"),
        (line(v1(created_at="9999-01-01T00:00:00Z")), "1970 to 9998"),
        (line(v1(created_at="1/2/2015 10:00")), "day first or month first"),
        (line(POST | {"time_ms": 10**18}), "time_ms"),
        (b'{"id_str": "1", "x": ' + b"[" * 200_000 + b"]" * 200_000 + b"}", "nested too deeply"),
        (b'{"id": ' + b"9" * 5000 + b"}", "too long"),
        (line(v1(text="x" * (limits.TEXT_CHARS + 1))), "100,000 characters"),
        (line(v1(entities=None, text="#a " * 501)), "500 hashtags"),
        (b" " * limits.RECORD_BYTES + line(v1()), "16 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_record_is_reported_and_spares_its_neighbours(value, reason):
    batch = decoded(v1(), value, v1())
    assert shown(batch) == [POST, POST]
    assert batch.posts.position.tolist() == [0, 2]
    ((at, given),) = faults(batch)
    assert at == 1
    assert reason in given


@pytest.mark.parametrize("levels", [501, 900, 960, 990, 5000])
def test_a_row_nested_too_deeply_is_a_reject_in_any_company(levels):
    row = b'{"time": 1600000000, "text": %s}'
    batch = decoded(row % b'"a"', row % (b"[" * levels + b"]" * levels))
    assert (len(batch.posts), faults(batch)) == (1, [(1, limits.TOO_DEEP)])


def test_records_at_the_limits_are_read():
    deep = line(v1())[:-1] + b', "x": ' + b"[" * 500 + b"]" * 500 + b"}"
    batch = decoded(deep, v1(entities=None, text="#a " * 500), v1(text="x" * limits.TEXT_CHARS))
    assert len(batch.posts) == 3


@pytest.mark.parametrize(
    ("written", "text"),
    [(b"\xe9", "\ufffd"), (b"\\ud83d", "\ufffd"), (b"\\ud83d\\ude00", "😀"), (b"\t", "\t")],
)
def test_damage_inside_a_text_costs_only_that_character(written, text):
    assert only(line(v1(text="a@b")).replace(b"@", written)) == POST | {"text": f"a{text}b"}


def test_a_stray_byte_is_warned_of():
    batch = decoded(v1(), line(v1()).replace(b"hail", b"h\xe4il"))
    assert [(each.line, "UTF-8" in each.reason) for each in batch.warnings] == [(1, True)]


def test_numbers_may_be_written_as_text():
    assert only(v1(coordinates={"coordinates": ["-95.99", "36.15"]}, geo=None)) == POST


@pytest.mark.parametrize("shape", [b"%s%s", b"[%s, %s]", b"%s, %s,", b"\xef\xbb\xbf[%s,%s]"])
def test_one_value_may_hold_several_records(shape):
    assert shown(decoded(shape % (line(v1()), line(v1())))) == [POST, POST]


def mutated(record, rng):
    copy = json.loads(line(record))
    for _ in range(rng.randint(1, 3)):
        holder = copy
        while True:
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not (holder[key] and isinstance(holder[key], dict | list)) or rng.random() < 0.3:
                break
            holder = holder[key]
        holder[key] = json.loads(json.dumps(rng.choice(ODD_VALUES)))
    if rng.random() < 0.2:
        copy = rng.choice(RECORDS) | copy
    value = bytearray(line(copy))
    if rng.random() < 0.2:
        at = rng.randrange(len(value))
        value[at : at + rng.choice([0, 1, 999])] = rng.choice([b"", b'"', b"}", b"\\", b"\xc3"])
    return bytes(value)


@pytest.mark.parametrize("seed", range(2))
def test_fuzzed_records_read_the_same_alone_as_together(seed):
    rng = random.Random(seed)
    values = [mutated(rng.choice(RECORDS), rng) for _ in range(700)]
    together, alone = decoded(*values), [decoded(value) for value in values]
    assert shown(together) == [post for batch in alone for post in shown(batch)]
    assert faults(together) == [(at, why) for at, b in enumerate(alone) for _, why in faults(b)]
    assert all(len(batch.posts) + batch.control + len(batch.rejects) for batch in alone)
    posts = together.posts
    assert len(posts) > 200 and len(together.rejects) > 50
    assert ((posts.time_ms >= 0) & (posts.time_ms < times.END_MS)).all()
    assert not np.isinf(posts.point).any()
    "".join(str(reject) + reject.reason for reject in together.rejects).encode()
