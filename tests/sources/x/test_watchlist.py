import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagdrift.errors import TagdriftError
from tagdrift.settings.listening import Listening
from tagdrift.settings.rules import Rules
from tagdrift.sources.x.backoff import Backoff, DisconnectedError
from tagdrift.sources.x.messages import sort_lines
from tagdrift.sources.x.watchlist import Watchlist


def test_hashtags_groups_and_filters_make_one_rule():
    rules = Rules(
        watch=["#Tornado", "irma"],
        groups={"irma": ["#HurricaneIrma", "storm surge"]},
        retweets=False,
    )
    assert Watchlist(rules, "has:geo").rule_values == [
        '("storm surge" OR #hurricaneirma OR #tornado) has:geo -is:retweet'
    ]


def test_a_long_watchlist_is_split_and_loses_nothing():
    names = [f"tag{n}" for n in range(5000)]
    values = Watchlist(Rules(watch=names), "lang:en").rule_values
    assert max(map(len, values)) <= 1024
    assert len(values) < 65
    assert sorted(re.findall(r"#(\w+)", " ".join(values))) == sorted(names)


@given(st.text(st.sampled_from('"\\()-:# \nORa\u201d'), min_size=1) | st.text(min_size=1))
def test_a_members_text_never_becomes_rule_syntax(member):
    try:
        (value,) = Watchlist(Rules(groups={"g": [member]}), "").rule_values
    except (TagdriftError, ValueError):
        return
    assert re.fullmatch(r'\((#[^\s"():\\-]+|"[^"\\\n]+")\)', value)


@pytest.mark.parametrize(
    ("watch", "cause"),
    [([], "nothing to listen for"), (["a)or(b"], "not a hashtag"), (["a" * 1030], "1024")],
)
def test_a_watchlist_that_x_cannot_take_is_refused(watch, cause):
    with pytest.raises(TagdriftError, match=cause):
        Watchlist(Rules(watch=watch), "")


@pytest.mark.parametrize("operators", ["has:geo OR lang:en", ") OR (cats", '"open', "(a OR b"])
def test_a_filter_that_could_widen_the_rule_is_refused(operators):
    with pytest.raises(ValueError, match="x_filter"):
        Listening(x_filter=operators)


def test_a_filter_may_hold_or_inside_brackets_and_quotes():
    operators = '(has:geo OR bio_location:"Salem, OR") -bio_location:"Bend, OR" sample:10'
    assert Listening(x_filter=operators).x_filter == operators


@pytest.mark.parametrize("url", ["http://example.invalid", "example.invalid", "https://"])
def test_the_token_is_never_sent_in_the_clear(url):
    with pytest.raises(ValueError, match="x_url"):
        Listening(x_url=url)


@pytest.mark.parametrize(
    ("failure", "first_ms", "last_ms"),
    [("network", 250, 16_000), ("http", 5_000, 320_000), ("rate_limit", 60_000, 960_000)],
)
def test_waits_grow_to_a_ceiling(failure, first_ms, last_ms):
    backoff = Backoff()
    waits_ms = [backoff.wait_ms(DisconnectedError(failure, ""), 1) for _ in range(100)]
    assert waits_ms == sorted(waits_ms)
    assert (waits_ms[0], waits_ms[-1]) == (first_ms, last_ms)


PIECES = [
    b"{",
    b"}",
    b"[",
    b"]",
    b'"data":',
    b'"errors":',
    b'"matching_rules":',
    b"1",
    b",",
    b"\xff",
]


@given(st.lists(st.sampled_from(PIECES), min_size=1).map(b"".join))
def test_no_line_vanishes_without_a_reason(line):
    received = sort_lines([line], {"1"})
    assert received.forward == [line] or received.disconnect
