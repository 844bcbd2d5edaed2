"""Columns are found by their values where their names do not tell, and the choice is told."""

import itertools
import json
import random

import pytest

from tagdrift.errors import TagdriftError
from tests.posts.samples import ISO, POST, TIME_MS, X_ID, lines, read_all, shown, without
from tests.posts.test_tables import HEADER, PLAIN, ROW, TWARC, TWITTER_R, UTC_TIME, table

HOMES = ["Norman, OK", "", "earth", "Tulsa, OK"]
ROWS = [
    {
        "id": str(int(X_ID) + (n * 60_000 << 22)),
        "created_at": f"2020-09-13T12:{26 + n}:40Z",
        "author": str(1_300_000_000 + n * 7_654_321),  # these would pass for times
        "text": f"Hail number {n} #storm",
        "latitude": f"36.1{n}",
        "longitude": f"-95.9{n}",
        "location": HOMES[n % 4],
    }
    for n in range(8)
]
NOISE = [{"a": n % 2, "b": "en", "c": n / 9, "d": 1 - n / 7} for n in range(8)]


def headless(rows):
    return table(*rows).partition("\n")[2]


@pytest.mark.parametrize("seed", range(12))
def test_a_table_with_no_header_reads_like_one_with(saved, seed):
    rng = random.Random(seed)
    groups = [["id"], ["created_at"], ["author"], ["text"], ["location"], ["a"], ["b"], ["c", "d"]]
    groups.append(rng.sample(["latitude", "longitude"], 2))
    order = list(itertools.chain(*rng.sample(groups, len(groups))))
    rows = [
        {name: (row | noise)[name] for name in order}
        for row, noise in zip(ROWS, NOISE, strict=True)
    ]
    batch = read_all(saved(headless(rows)))
    assert shown(batch) == shown(read_all(saved(table(*ROWS))))
    assert f"no header: id={order.index('id') + 1}, " in batch.note


@pytest.mark.parametrize("write", [lambda rows: table(*rows), lines], ids=["csv", "json"])
def test_names_in_another_language_do_not_matter(saved, write):
    names = ["numero", "fecha", "usuario", "mensaje", "y", "x", "location"]
    rows = [dict(zip(names, row.values(), strict=True)) for row in ROWS]
    assert shown(read_all(saved(write(rows)))) == shown(read_all(saved(table(*ROWS))))


def test_a_column_may_be_given_by_position(saved):
    path = saved(headless([row | {"home": "India"} for row in ROWS]))
    first = shown(read_all(path, column={"author": "1", "country": "8"}))[0]
    assert (first["author"], first["country"]) == (X_ID, "India")
    with pytest.raises(TagdriftError, match="no column '9'"):
        read_all(path, column={"text": "9"})


def test_a_field_of_json_may_be_given_a_role(saved):
    tweet = {"created_at": ISO, "text": "a", "user": {"id": 7, "derived": {"town": "Ada, OK"}}}
    (post,) = shown(read_all(saved(lines([tweet])), column={"profile": "user.derived.town"}))
    assert (post["author"], post["profile"]) == ("7", "Ada, OK")


def test_the_note_tells_the_format_and_columns_once(saved):
    first, again = saved(HEADER + ROW, "a.csv"), saved(HEADER + ROW, "b.csv")
    assert read_all(first, again).note == (
        f"{first} is read as CSV: id=id, time=created_at, author=author_id, text=text, "
        "latitude=latitude, longitude=longitude, profile=location"
    )


@pytest.mark.parametrize(
    "content", [table(without(ROWS[0], "author")), lines([without(POST, "author")])]
)
def test_the_note_tells_when_posts_are_counted(saved, content):
    assert "no author, so posts are counted" in read_all(saved(content)).note


def test_what_looks_like_an_author_or_a_location_is_not_ignored_in_silence(saved):
    rows = [
        without(row, "author", "location") | {"wer": f"ann{n}", "wo": row["location"]}
        for n, row in enumerate(ROWS)
    ]
    assert "--column author=wer or --column profile=wo" in read_all(saved(table(*rows))).note


def test_a_table_of_accounts_is_not_taken_for_posts(saved):
    users = [{"created_at": ISO, "description": "I chase #storms", "location": "Ada, OK"}]
    with pytest.raises(TagdriftError, match="seems to be CSV, but has no text column"):
        read_all(saved(table(*users)))


def test_a_pair_is_read_in_the_only_order_that_it_can_have(saved):
    row = {"time": ISO, "text": "a", "coordinates": "(36.15° N, 95.99° W)"}
    assert shown(read_all(saved(table(row))))[0]["point"] == POST["point"]


def test_a_town_and_a_state_make_a_profile(saved):
    rows = [{"time": ISO, "text": "a", "city": city, "state": "Ohio"} for city in ("Ada", "")]
    assert read_all(saved(table(*rows))).posts.profile.to_pylist() == ["Ada, Ohio", "Ohio"]


@pytest.mark.parametrize(("home", "country"), [("Windhoek", "NA"), ("NA", "")])
def test_na_is_namibia_unless_the_table_uses_it_for_nothing(saved, home, country):
    row = {"time": ISO, "text": "a", "location": home, "country": "NA"}
    assert read_all(saved(table(row))).posts.country.to_pylist() == [country]


@pytest.mark.parametrize("write", [table, lambda row: lines([row])], ids=["csv", "json"])
def test_row_numbers_do_not_merge_the_posts_of_two_files(saved, write):
    paths = [saved(write(ROWS[0] | {"id": 1, "text": word}), word) for word in "ab"]
    first, second, again = read_all(*paths, paths[0]).posts.key.tolist()
    assert first == again != second


def test_an_id_of_xs_is_preferred_to_a_row_number(saved):
    rows = [row | {"id": n, "original": row["id"]} for n, row in enumerate(ROWS)]
    assert read_all(saved(table(*rows))).posts.id.to_pylist() == [row["id"] for row in ROWS]


@pytest.mark.parametrize("write", [table, lambda row: lines([row])], ids=["csv", "json"])
@pytest.mark.parametrize(
    "row",
    [
        {"created_at": UTC_TIME, "unix": TIME_MS // 1000},
        {"created_at": "2020-09-13 17:56:40", "id": X_ID},
        {"created_at": UTC_TIME, "id": f"{int(X_ID):.15e}"},
        {"created_at": "2020-09-13", "id": X_ID},
        {"Date (UTC)": UTC_TIME},
        {"created_at": "2020-09-13 07:26:40", "id": "101", "collected": TIME_MS + 3_600_000},
    ],
)
def test_an_epoch_column_or_the_id_settles_a_zone_and_else_the_setting_does(saved, write, row):
    path = saved(write(row | {"text": "a", "location": "b"}))
    batch = read_all(path, timezone="Asia/Tokyo", input_timezone="America/Chicago")
    assert batch.posts.time_ms.tolist() == [TIME_MS]


def test_a_named_zone_overrules_an_exporters_habit(saved):
    path = saved(table(TWITTER_R | {"created": "2020-09-13 07:26:40"}))
    assert shown(read_all(path, input_timezone="America/Chicago")) == [PLAIN]


def test_the_ids_settle_the_order_of_day_and_month(saved):
    september_first = str(int(X_ID) - (12 * 86_400_000 << 22))
    path = saved(table({"id": september_first, "date": "1/9/20 12:26:40", "text": "a", "geo": ""}))
    assert read_all(path).posts.time_ms.tolist() == [TIME_MS - 12 * 86_400_000]


@pytest.mark.parametrize("encode", [lambda cell: repr(cell.encode()), json.dumps])
def test_cells_written_as_literals_are_their_text(saved, encode):
    text, home = 'Feliz "día"\n#Año2020 \\n', "San José, CA"
    (post,) = shown(
        read_all(saved(table({"time": ISO, "text": encode(text), "location": encode(home)})))
    )
    assert (post["text"], post["hashtags"], post["profile"]) == (text, ["año2020"], home)


def test_a_post_in_quotes_keeps_them(saved):
    texts = ['"A saying"', "b'day"]
    assert (
        read_all(saved(table(*(TWARC | {"text": t} for t in texts)))).posts.text.to_pylist()
        == texts
    )


@pytest.mark.parametrize(("kind", "text"), [("retweeted", "All #flood"), ("quoted", "#flo…")])
def test_only_a_retweet_takes_its_sources_text(saved, kind, text):
    row = ROWS[0] | {"text": "#flo…", "sourcetweet_type": kind, "sourcetweet_text": "All #flood"}
    assert shown(read_all(saved(table(row))))[0]["text"] == text


@pytest.mark.parametrize("first", [{"text": "two\nlines #a"}, {"created_at": "soon"}])
def test_an_odd_first_row_is_not_taken_for_a_header(saved, first):
    batch = read_all(saved(headless([ROWS[0] | first, *ROWS[1:]])))
    assert len(batch.posts) + len(batch.rejects) == len(ROWS)


def test_numbers_for_names_are_no_names(saved):
    numbered = [dict(enumerate(row.values())) for row in ROWS]
    assert shown(read_all(saved(table(*numbered)))) == shown(read_all(saved(table(*ROWS))))


def test_unusual_names_are_taken_though_the_first_rows_leave_them_empty(saved):
    bare = {"time": ISO, "text": "a", "gps_lat": "", "gps_lon": "", "usr_loc": "earth"}
    rows = [bare | {"user_posts": 9, "poster_name": "ann"}] * 400
    batch = read_all(saved(table(*rows, rows[0] | {"gps_lat": 36.15, "gps_lon": -95.99})))
    assert (
        "author=poster_name, text=text, latitude=gps_lat, longitude=gps_lon, profile=usr_loc"
        in batch.note
    )
    assert shown(batch)[-1]["point"] == POST["point"]
