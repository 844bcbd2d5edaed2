import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagdrift.content import documents
from tagdrift.content.documents import Mark, parse


def terms(parsed, row=0):
    return {parsed.vocabulary[term] for term in parsed.terms[parsed.rows == row]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RT @news: The #Levee broke https://t.co/abc via @desk", {"levee", "broke"}),
        ("Roads &amp; bridges pic.twitter.com/abc", {"roads", "bridges"}),
        ("ＦＬＯＯＤ at 10", {"flood", "10"}),
        ("El incendio en la refineri\u0301a", {"incendio", "refinería"}),
        ("Пожар на заводе", {"пожар", "заводе"}),
        ("दिल्ली में भूकंप", {"दिल्ली", "भूकंप"}),
        ("東京地震 https://t.co/abc速報", {"東京", "京地", "地震", "速報"}),
        ("first\nsecond\r\nthird\x00fourth", {"first", "second", "third", "fourth"}),
        ("😀 ❤️ !!! \ud83d", set()),
    ],
)
def test_terms_are_the_folded_content_words_of_any_script(text, expected):
    assert terms(parse([text])) == expected


@pytest.mark.parametrize(
    ("mark", "marked", "unmarked"),
    [
        (Mark.CUT_SHORT, "The bridge has coll…", "Wait... it stands"),
        (Mark.CUT_SHORT, "The bridge has... http://t.co/a", "It stands http://t.co/a"),
        (Mark.CUT_SHORT, "The bridge fell http://t.c…", "It stands."),
        (Mark.EMOJI, "safe :)", "Update:Dam holds at 30°"),
        (Mark.DIGIT, "3 hurt", "@user3 http://t.co/3"),
        (Mark.COLON, "Police: stay in", "RT @police: see http://t.co/a"),
        (Mark.QUESTION, "¿Dónde", "http://example.org/?q"),
        (Mark.PERSONAL_WORD, "I'm safe", "Miami is safe"),
    ],
)
def test_marks_are_counted_only_where_they_are_meant(mark, marked, unmarked):
    assert (parse([marked, unmarked]).marks[:, mark] > 0).tolist() == [True, False]


PIECES = st.sampled_from(["\n", " ", "RT @", "http://", "...", ":", "地震", "flood", "\u2028"])


@given(st.lists(st.lists(PIECES | st.text(max_size=4)).map("".join), max_size=6))
def test_a_text_is_read_the_same_whatever_lies_beside_it(texts):
    together = parse(texts)
    assert len(together) == len(texts)
    for row, text in enumerate(texts):
        alone = parse([text])
        assert terms(together, row) == terms(alone)
        assert np.array_equal(together.marks[row], alone.marks[0])


def test_terms_keep_their_numbers_from_scan_to_scan(monkeypatch):
    monkeypatch.setattr(documents, "_TEXTS_A_SCAN", 2)
    parsed = parse(["levee", "rain", "rain levee levee"])
    assert parsed.frequencies.tolist() == [2, 2]
    assert parsed.counts.tolist() == [1, 1, 2, 1]


def test_only_the_opening_of_a_huge_text_is_read():
    assert terms(parse(["opening" + " " * 1_000_000 + "ending"])) == {"opening"}
