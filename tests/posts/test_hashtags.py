import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from tagdrift.posts import arrays, fold
from tagdrift.posts.hashtags import extract, from_texts

PIECES = [
    *"#＃ \n.,:/?&_'…aB1é½ß٣漢\u0301\u200d\ufe0f\u20e3😀",
    "http://",
    "x.com/",
    "… http",
    " http",
    "\ufffd",
    "a" * 30,
    " #",
    " #a",
]


def found_together(texts):
    names, rows = from_texts(arrays.strings(texts))
    names = names.to_pylist()
    return [[n for n, r in zip(names, rows, strict=True) if r == row] for row in range(len(texts))]


def test_twitter_texts_conformance_suite_passes(shared_data):
    suite = yaml.safe_load((shared_data / "formats/twitter-text-extract.yml").read_bytes())["tests"]
    cases = [case for name in suite if name.startswith("hashtags") for case in suite[name]]
    texts = [case["text"] for case in cases]
    expected = [
        [tag["hashtag"] if isinstance(tag, dict) else tag for tag in case["expected"]]
        for case in cases
    ]
    assert len(cases) > 60
    assert list(map(extract, texts)) == expected
    assert found_together(texts) == [list(map(fold, tags)) for tags in expected]


@pytest.mark.parametrize(
    ("text", "hashtags"),
    [
        ("#One, (#two) #3 #4x a#no &#39; #a#b", ["one", "two", "4x"]),
        ("see https://example.org/a?b=#part and example.org/#part #yes", ["yes"]),
        ("＃Ｗｉｄｅ #cafe\u0301 #STRASSE #Straße", ["wide", "café", "strasse", "strasse"]),
        ("#whole … #flo… #caf\ufffd #so... #" + "long" * 9, ["whole", "so", "long" * 9]),
        ("#first… https://a.org #é… https://a.org #not… then", ["first", "é"]),
        ("keycap #\ufe0f\u20e3 and a heart\u2764\ufe0f#love", ["love"]),
    ],
)
def test_hashtags_are_found_and_folded(text, hashtags):
    assert found_together(["", text, "none"]) == [[], hashtags, []]


@settings(max_examples=400)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=5))
def test_the_quick_pass_agrees_with_the_full_rules(texts):
    assert found_together(texts) == [list(map(fold, extract(text))) for text in texts]


@given(st.text(st.characters(categories=["L", "M", "Nd"]), max_size=6))
def test_a_folded_hashtag_folds_to_itself(name):
    assert fold(fold(name)) == fold(name)
