import random
import re

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagdrift.content import words
from tagdrift.content.stop_words import STOP_WORDS
from tagdrift.content.words import MAX_CHARACTERS, MAX_LETTERS, find_words


def words_of(texts):
    (found, is_topic), each = find_words(pa.array(texts, pa.string())), [[] for _ in texts]
    found = found.keeping(is_topic[found.numbers])
    assert found.rows.tolist() == sorted(found.rows)
    for number, row in zip(found.numbers, found.rows, strict=True):
        each[row].append(found.names[number].as_py())
    return each


def kept(candidates):
    return [w for w in candidates if 3 <= len(w) <= MAX_LETTERS and w not in STOP_WORDS]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The RAIN is here, and it's (heavy)!", "rain heavy"),
        ("rain/wind...hail—sleet", "rain wind hail sleet"),
        ("rain\u00a0wind\u3000hail\nsleet", "rain wind hail sleet"),
        ("rain🌧️wind", "rain wind"),
        ("#storm @weather https://t.co/abc www.example.org pic.twitter.com/abc", ""),
        ("(https://t.co/abc) .@weather rain:https://t.co/abc", "rain"),
        ("rain &amp; wind &gt; hail <U+2764>", "rain wind hail"),
        ("Houston's Houston’s l'orage", "houston houston orage"),
        ("ＲＡＩＮ Straße ZÜRICH Zu\u0308rich", "rain strasse zürich zürich"),
        ("i45 2nd 100mph covid19", ""),
        ("heavy floo…", "heavy"),
        ("बारिश ЛИВЕНЬ أمطار 장마철", "बारिश ливень أمطار 장마철"),
        ("東京で大雨です ฝนตกหนัก", ""),
        ("ox " + "z" * (MAX_LETTERS + 1), ""),
        ("", ""),
    ],
)
def test_what_is_a_word(text, expected):
    assert words_of([text]) == [expected.split()]


def test_no_posts_have_no_words():
    assert words_of([]) == []


def test_only_the_opening_of_a_long_post_is_read():
    assert words_of(["rain" + " " * MAX_CHARACTERS + "wind", "hail"]) == [["rain"], ["hail"]]


def test_a_slice_of_a_column_counts_its_rows_from_its_own_start():
    found, _ = find_words(pa.array(["rain", "wind hail", "", "sleet"])[1:])
    assert found.rows.tolist() == [0, 0, 2]


def test_everyday_text_agrees_with_a_plain_reading():
    rng = random.Random(1)
    stems = ["rain", "Wind", "HAIL", "the", "ox", "Zürich", "ливень", "a1b", "#tag", "@sam"]
    marks = ["", "", ",", "!", "?!", "(", ")", '"', ":", "*", "🌧"]
    texts = [
        "".join(
            rng.choice(marks) + rng.choice(stems) + rng.choice(marks) + rng.choice(" \n\t-")
            for _ in range(rng.randrange(8))
        )
        for _ in range(2000)
    ]
    plain = [kept(filter(str.isalpha, re.findall(r"[#@]?\w+", text.lower()))) for text in texts]
    assert words_of(texts) == plain


PIECES = [
    *"aZé1_#@&;'’.,/:-<>+… \n\u00a0\u0301İßﬁ雨",
    "rain",
    "THE",
    "http://",
    "www.",
    "amp",
    "'s",
]


@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(), max_size=8)
)
def test_the_short_cuts_agree_with_the_full_rules_on_any_text(texts):
    tokens = [re.split(r"[ \t\n\r\f\v]+", text) for text in texts]
    expected = [kept(word for token in own for word in words._words_in(token)) for own in tokens]
    assert words_of(texts) == expected
