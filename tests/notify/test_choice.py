"""Which alerts become messages: the filters, and what is news in a story."""

import pytest

from tagdrift.errors import TagdriftError
from tagdrift.notify.filters import Filters
from tagdrift.notify.notice import read_notice
from tagdrift.notify.stories import Told
from tagdrift.settings.notifying import Notifying
from tests.notify.alerts import TREE, alert, notice, of_schema_1

HARRIS, FORT_BEND = "48201", "48157"
WORD = {"topic": {"kind": "word", "name": "rain"}, "hashtag": None}
TAG = {"topic": {"kind": "hashtag", "name": "strasse"}, "hashtag": "strasse"}


def news(*notices):
    """Each alert meets what a restart would read back."""
    note, verdicts = "", []
    for one in notices:
        told = Told(TREE, [note])
        verdicts.append(told.is_news(one))
        told.add(one)
        note = told.encode()
    return verdicts


@pytest.mark.parametrize(
    ("first", "second", "is_news"),
    [
        ("Houston", "Houston", False),
        ("Houston", "Austin", True),
        ("Houston", HARRIS, False),
        (HARRIS, FORT_BEND, False),
        ("Houston", "Texas", False),
        ("Texas", "Houston", True),
        ("Houston", "elsewhere", False),
        ("elsewhere", "Houston", True),
    ],
)
def test_a_story_is_news_when_it_opens_or_reaches_somewhere_new(first, second, is_news):
    assert news(notice(first, status="opens"), notice(second)) == [True, is_news]


def test_a_second_topic_that_opens_in_the_same_story_and_place_is_no_news():
    opening = [notice(status="opens", **TAG), notice(status="opens", **WORD)]
    assert news(*opening, notice(status="opens", story="other")) == [True, False, True]


def test_the_end_of_an_episode_is_no_news_and_reaches_nowhere():
    assert news(notice(), notice("Austin", status="ends"), notice("Austin")) == [True, False, True]


def test_alerts_of_schema_1_make_a_story_of_each_episode():
    later = {"episode": {"status": "opens", "since": "2030-01-01"}}
    alerts = [alert("a"), alert("b"), alert("c", "Austin"), alert("d", **later), alert("e", **TAG)]
    assert news(*(read_notice(of_schema_1(a)) for a in alerts)) == [True, False, True, True, True]


def test_the_memory_fits_a_commit_and_forgets_the_quietest_stories():
    told = Told(TREE, ["set by another tool"])
    others = [notice(county.id, story=county.id) for county in TREE.regions[:400]]
    for other in others:
        told.add(other)
    told.add(others[0])
    assert len(told.encode()) <= 4096
    restarted = Told(TREE, [told.encode()])
    assert not any(map(restarted.is_news, [others[0], *others[-200:]]))
    assert restarted.is_news(others[1])


@pytest.mark.parametrize(
    ("wanted", "fields", "passes"),
    [
        ({"topic": ["#Straße"]}, TAG, True),
        ({"topic": ["snow", "Rain"]}, WORD, True),
        ({"topic": ["#rain"]}, WORD, False),
        ({"topic": ["rain"]}, TAG | {"related": [WORD["topic"]]}, True),
        ({"topic": ["stream"]}, {"topic": {"kind": "stream", "name": ""}}, True),
        ({"region": ["texas"]}, {"to": HARRIS}, True),
        ({"region": ["TX"]}, {"source": "Houston", "to": "Ohio"}, True),
        ({"region": [HARRIS]}, {"to": "Houston"}, True),
        ({"region": ["Dallas"]}, {"to": "Dallas-Fort Worth"}, True),
        ({"region": ["Austin", "Ohio"]}, {"to": "Houston"}, False),
        ({"span": ["hours"]}, {"span": "day"}, False),
        ({"span": ["hours"], "region": ["Ohio"]}, {"span": "hours"}, False),
        ({"min_size": 100}, {"count": {"before": 100, "after": 30}}, True),
        ({"min_size": 101}, {"count": {"before": 100, "after": 30}}, False),
    ],
)
def test_filters(wanted, fields, passes):
    settings = Notifying(**{f"notify_{name}": value for name, value in wanted.items()})
    assert Filters(settings, TREE).passes(notice(**fields)) is passes


def test_a_mistyped_region_is_refused_rather_than_never_matched():
    with pytest.raises(TagdriftError, match="did you mean 'texas'"):
        Filters(Notifying(notify_region=["Texsa"]), TREE)
