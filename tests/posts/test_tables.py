import csv
import io
import random

import pytest

from tagdrift.errors import TagdriftError
from tests.posts.samples import (
    COARSE,
    ESCAPED,
    ISO,
    POST,
    TIME_MS,
    TULSA,
    faults,
    read_all,
    shown,
    without,
)

HEADER = "id,created_at,author_id,text,latitude,longitude,location\n"
ROW = f'101,{ISO},7,{ESCAPED},36.15,-95.99,"Norman, OK"\n'
CELLS = dict(zip(HEADER.strip().split(","), ROW.strip().split(",", 6), strict=True))
PLAIN = without(POST, "place")
UTC_TIME = "2020-09-13 12:26:40"


def table(*rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


TWARC = {
    "id": "101", "referenced_tweets.retweeted.id": "", "author_id": "7", "created_at": ISO,
    "text": ESCAPED, "entities.hashtags": '["#Storm"]', "edit_history_tweet_ids": '["101"]',
    "author.created_at": "2010-01-01T00:00:00Z", "author.location": "Norman, OK",
    "geo.coordinates.coordinates": "[-95.99, 36.15]", "geo.full_name": "Tulsa, OK",
    "geo.geo.bbox": "[-96.1, 35.9, -95.7, 36.3]", "geo.place_type": "city",
}  # fmt: skip
RTWEET = {
    "user_id": "x7", "status_id": "x101", "created_at": UTC_TIME, "screen_name": "ann",
    "text": ESCAPED, "is_retweet": "FALSE", "hashtags": "Storm", "retweet_text": "NA",
    "place_full_name": "Tulsa, OK", "place_type": "city", "geo_coords": "36.15 -95.99",
    "coords_coords": "NA NA", "bbox_coords": "-96.1 -95.7 -95.7 -96.1 35.9 35.9 36.3 36.3",
    "location": "Norman, OK",
}  # fmt: skip
TWITTER_R = {
    "": "1", "text": ESCAPED, "created": UTC_TIME, "id": "101", "statusSource": "web",
    "screenName": "7", "isRetweet": "FALSE", "longitude": "-95.99", "latitude": "36.15",
    "location": "Norman, OK",
}  # fmt: skip
TWINT = {
    "id": "101", "created_at": "2020-09-13 05:26:40 PDT", "date": "2020-09-13", "time": "05:26:40",
    "timezone": "-0800", "user_id": "7", "tweet": ESCAPED, "hashtags": "['storm']", "near": "Paris",
    "place": "{'type': 'Point', 'coordinates': [36.15, -95.99]}", "geo": "48,2,9km",
}  # fmt: skip
KAGGLE = {
    "tweet_id": "101", "name": "7", "text": ESCAPED, "tweet_coord": "[36.15, -95.99]",
    "tweet_created": "2020-09-13 04:26:40 -0800", "tweet_location": "Norman, OK",
}  # fmt: skip


@pytest.mark.parametrize(
    ("row", "post"),
    [
        (TWARC, POST),
        (TWARC | {"id": "102", "edit_history_tweet_ids": '["101", "102"]'}, POST),
        (TWARC | {"referenced_tweets.retweeted.id": "55"}, POST | {"retweet": True}),
        (TWARC | {"geo.geo.bbox": "[-95.7, 36.3, -96.1, 35.9]"}, POST),
        (TWARC | {"geo.place_type": "admin"}, COARSE),
        (
            TWARC | {"geo.place_type": "", "geo.geo.bbox": "[-103, 33, -94, 37]"},
            COARSE | {"place": COARSE["place"] | {"box": [-103, 33, -94, 37]}},
        ),
        (TWARC | {"entities.hashtags": '[{"start": 1, "tag": "St\\u006frm"}]'}, POST),
        (TWARC | {"entities.hashtags": "", "text": r"a\n#Storm"}, POST | {"text": "a\n#Storm"}),
        (RTWEET, POST),
        (
            RTWEET
            | {"text": "Wi…", "hashtags": "Sto", "is_retweet": "TRUE", "retweet_text": ESCAPED},
            POST | {"retweet": True},
        ),
        (TWITTER_R, PLAIN),
        (TWITTER_R | {"location": "NA", "latitude": "NA"}, without(PLAIN, "profile", "point")),
        (TWINT, without(PLAIN, "profile")),
        (
            TWINT | {"created_at": "2020-09-13 20:26:40 CST", "timezone": "+0800"},
            without(PLAIN, "profile"),
        ),
        (TWINT | {"created_at": str(TIME_MS)}, without(PLAIN, "profile")),
        (KAGGLE, PLAIN),
        (KAGGLE | {"tweet_coord": "[0.0, 0.0]"}, without(PLAIN, "point")),
    ],
)
def test_each_exporter_is_read_whatever_the_time_zone_setting(saved, row, post):
    assert shown(read_all(saved(table(row)), timezone="Asia/Tokyo")) == [post]


def test_escapes_from_r_are_undone(saved):
    text = "<U+2764> #Espa<U+00F1>a <ed><U+00A0><U+00BD><ed><U+00B8><U+0080> <U+D83D> <b>"
    (post,) = shown(read_all(saved(table(TWITTER_R | {"text": text}))))
    assert (post["text"], post["hashtags"]) == ("❤ #España 😀 \ufffd <b>", ["españa"])


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + HEADER + ROW,
        (HEADER + ROW).replace("\n", "\r\n"),
        (HEADER + ROW).replace("\n", "\r"),
        (HEADER + ROW).replace("\n", "\r\r\n"),
        HEADER + ROW.strip(),
        "Storm posts, exported today\n\n" + HEADER + "\n  \n" + ROW + ",,,,,,\n" + HEADER,
        "ID, Created At, Author ID, Text, Lat, Lng, Location\n"
        f'101.0, {ISO}, 7, {ESCAPED}, 36.15, \u221295.99, "Norman, OK"\n',
        f'sep=;\n{HEADER.replace(",", ";")}101;{ISO};7;"{ESCAPED}";36,15;-95,99;Norman, OK\n',
        HEADER.replace(",", "\t") + f"'101\t{ISO}\t7\t{ESCAPED}\t36.15° N\t95.99° W\tNorman, OK\n",
        HEADER.replace("created_at", "date,time") + ROW.replace(ISO, "9/13/20,12:26:40"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved, content):
    batch = read_all(saved(content))
    assert (shown(batch), batch.rejects, batch.control) == ([PLAIN], [], 0)


def test_other_columns_are_named_by_role(saved):
    path = saved("n,when,who,said,y,x,home,text\n" + ROW.replace("\n", ",other\n"))
    column = {"id": "n", "created_at": "when", "author": "who", "text": "said", "lat": "y"}
    assert shown(read_all(path, column=column | {"longitude": "x", "profile": "Home"})) == [PLAIN]


@pytest.mark.parametrize(
    ("header", "column", "message"),
    [
        ("id,created_at,text\n", {}, "no location column"),
        ("id,created_at,text,latitude,location\n", {}, "no longitude column"),
        ("id,text,location\n", {}, "no time column.*--column time=NAME"),
        ("id,created_at,location\n", {}, "no text column"),
        (HEADER, {"profile": "hoem"}, "no column 'hoem'"),
        (HEADER, {"colour": "text"}, "'colour' is not one of"),
    ],
)
def test_a_missing_column_is_named(saved, header, column, message):
    with pytest.raises(TagdriftError, match=message):
        read_all(
            saved(header + ",".join(CELLS[name] for name in header.strip().split(","))),
            column=column,
        )


def test_a_role_can_be_left_unfilled(saved):
    assert shown(read_all(saved(HEADER + ROW), column={"profile": ""})) == [
        without(PLAIN, "profile")
    ]


def test_locations_can_be_done_without(saved):
    assert len(read_all(saved(f"created_at,text\n{ISO},hi\n"), located=False).posts) == 1


def test_a_time_without_a_zone_is_local(saved):
    path = saved(HEADER + ROW.replace(ISO, "2020-09-13 07:26:40"))
    assert shown(read_all(path, timezone="America/Chicago")) == [PLAIN]


def test_the_order_of_day_and_month_is_learnt_from_any_row(saved):
    early = ROW.replace(ISO, "1/2/15 0:00") * 6000
    for telling, first_ms in (("1/13/15", 1_420_156_800_000), ("13/1/15", 1_422_748_800_000)):
        batch = read_all(saved(HEADER + early + ROW.replace(ISO, telling)))
        assert (batch.posts.time_ms[0], batch.rejects) == (first_ms, [])


def test_a_day_like_its_month_leaves_the_order_open(saved):
    new_year = HEADER + ROW.replace(ISO, "1/1/15 0:00") * 6000
    assert len(read_all(saved(new_year)).posts) == 6000
    batch = read_all(
        saved(new_year + ROW.replace(ISO, "1/2/15 0:00") + ROW.replace(ISO, "12/31/14"))
    )
    assert batch.posts.time_ms[-2] == 1_420_156_800_000


def test_the_longest_posts_survive_cutting(saved):
    text = "a line, of verse\n" * 1400
    rows = [{"id": n, "time": ISO, "text": text if n % 9 else "", "geo": ""} for n in range(90)]
    assert read_all(saved(table(*rows))).posts.text.to_pylist() == [row["text"] for row in rows]


def test_ambiguous_dates_are_refused_until_their_order_is_given(saved):
    path = saved(HEADER + ROW.replace(ISO, "1/2/15 0:00"))
    with pytest.raises(TagdriftError, match=r"ambiguous.*1/2/15.*--date-order"):
        read_all(path)
    assert read_all(path, date_order="day-first").posts.time_ms[0] == 1_422_748_800_000
    with pytest.raises(TagdriftError, match="mixes dates"):
        read_all(saved(HEADER + ROW.replace(ISO, "1/13/15") + ROW.replace(ISO, "13/1/15")))


@pytest.mark.parametrize("rounded", ["5.57854E+17", "5.57854e17", "557854123456789000", "", "NA"])
def test_ids_that_identify_nothing_merge_only_true_copies(saved, rounded):
    row = ROW.replace("101", rounded)
    others = [row.replace(",7,", ",8,"), row.replace("hail", "rain"), row.replace(":40", ":41")]
    keys = read_all(saved(HEADER + row + row + "".join(others))).posts.key.tolist()
    assert keys[0] == keys[1]
    assert len(set(keys)) == 4


def test_ids_that_differ_at_all_stay_apart(saved):
    ids = ["123", "x123", "y123", "0123", "-123", str(2**64 + 123), "１２３"]
    posts = read_all(saved(HEADER + "".join(ROW.replace("101", one) for one in ids))).posts
    assert (posts.id.to_pylist(), len(set(posts.key.tolist())), posts.key[0]) == (
        ids,
        len(ids),
        123,
    )


def test_rows_with_neither_id_nor_author_are_told_apart_by_any_cell(saved):
    rows = [{"time": ISO, "text": "#a", "location": "", "seen by": who} for who in "aab"]
    first, copy, other = read_all(saved(table(*rows))).posts.key.tolist()
    assert first == copy != other


def test_a_rounded_author_gives_way_to_the_name(saved):
    rows = [RTWEET | {"user_id": "1.2E+17", "screen_name": name} for name in ("Ann", "ann", "bob")]
    ann, again, bob = read_all(saved(table(*rows))).posts.author.tolist()
    assert ann == again != bob


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (f'102,{ISO},7,"cut off mid-\n', "cut short"),
        (f"102,{ISO},7\n", "3 cells where the header has 7"),
        (ROW.replace("Wind", "Wind, rain"), "8 cells where the header has 7"),
        (ROW.replace(ISO, "soon"), "'soon' is not a time"),
        (ROW.replace("Wind", "x" * 200_000), "limit"),
    ],
    ids=range(5),
)
def test_a_bad_row_is_reported_by_line_and_spares_the_rest(saved, bad, reason):
    two_lines = ROW.replace(ESCAPED, '"two\nlines"')
    batch = read_all(saved(HEADER + two_lines + "\n" + bad + two_lines + ROW))
    assert [post["point"] for post in shown(batch)] == [TULSA] * 3
    ((line, given),) = faults(batch)
    assert line == 5
    assert reason in given


def test_damaged_cells_are_warned_of_and_their_posts_kept(saved):
    stray = ROW.encode().replace(b"hail", b"h\xe4il")
    batch = read_all(saved((HEADER + ROW.replace("36.15", "about 36")).encode() + stray))
    assert [post.get("point") for post in shown(batch)] == [None, TULSA]
    assert batch.posts.text[1].as_py() == "Wind & h\ufffdil #Storm"
    assert sorted(warning.line for warning in batch.warnings) == [2, 3]


@pytest.mark.parametrize("stray_quote", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_cuts_never_fall_inside_a_quoted_cell(saved, small_blocks, seed, stray_quote):
    rng = random.Random(seed)
    pieces = ["\n", "\r\n", '"', ",", "é", "word"]
    if not stray_quote:
        pieces.append(f"\n1,{ISO},a forged row,Tulsa\n")
    texts = ["".join(rng.choices(pieces, k=rng.randint(0, 9))) for _ in range(1500)]
    content = table(
        *({"id": n, "time": ISO, "text": t, "location": ""} for n, t in enumerate(texts))
    )
    if stray_quote:
        content = content.replace("location\r\n", f'location\r\n9,{ISO},a 5" nail,\r\n', 1)
        texts.insert(0, 'a 5" nail')
    batch = read_all(saved(content + "9,never,,\n"))
    assert batch.posts.text.to_pylist() == texts
    assert [line for line, _ in faults(batch)] == [content.count("\n") + 1]


@pytest.mark.parametrize("row", [TWARC, RTWEET, TWITTER_R, TWINT, KAGGLE], ids=range(5))
def test_fuzzed_cells_read_the_same_in_any_company(saved, row):
    rng = random.Random(0)
    odd = ["", "NA", "[", "[]", "[1e999, 1]", '["a"],["b"]', "null", "-", "inf", "\0", "#", "1,2"]
    odd += [
        "<U+FFFFFFFF>",
        '["\\ud800"]',
        "[" * 3000,
        "[1, 2, 3]",
        "()",
        " ",
        "[null]",
        "x\ny",
        "°",
    ]
    rows = [row | {rng.choice(list(row)): rng.choice(odd)} for _ in range(150)]
    together = read_all(saved(table(row, *rows)))
    alone = [post for one in rows for post in shown(read_all(saved(table(row, one))))[1:]]
    assert shown(together)[1:] == alone
    assert len(together.posts) + len(together.rejects) == 151


@pytest.mark.parametrize("seed", range(40))
def test_fuzzed_bytes_cost_only_the_rows_they_touch(saved, seed):
    rng = random.Random(seed)
    rows = [ROW.replace("101", str(n)).encode() for n in range(60)]
    touched = rng.sample(range(60), 3)
    for n in touched:
        at = rng.randrange(len(rows[n]) - 1)
        damage = rng.choice([b'"', b',"', b",", b"\n", b"\r", b"\xff", b"\0", b'\\"'])
        rows[n] = rows[n][:at] + damage + rows[n][at + rng.randint(0, 9) : -1] + b"\n"
    read = set(read_all(saved(HEADER.encode() + b"".join(rows))).posts.id.to_pylist())
    assert read >= {str(n) for n in range(60) if n not in touched}
