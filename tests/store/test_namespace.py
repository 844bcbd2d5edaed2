import pytest

from tagdrift.errors import TagdriftError
from tagdrift.settings.rules import Rules
from tagdrift.store.namespace import claim, read_shape, remember, resolve


def start(store, **settings):
    namespace = resolve(store.slots, Rules(**settings), settings)
    claim(store.slots, namespace)
    return namespace


def test_a_setting_that_is_left_out_is_the_namespaces_own(store):
    start(store, timezone="Asia/Tokyo", day_start=0, count="posts", groups={"a": ["#b"]})
    rules = start(store, alpha=0.05).rules
    assert (rules.timezone, rules.day_start, rules.count) == ("Asia/Tokyo", 0, "posts")
    assert (rules.groups, rules.alpha) == ({"a": ["#b"]}, 0.05)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"timezone": "America/Chicago"}, 'timezone = "UTC", not "America/Chicago"'),
        ({"count": "posts"}, 'count = "authors", not "posts"'),
        ({"day_start": 4}, 'day_start = "auto", not 4'),
        ({"geography": "world"}, "other regions than those of geography world"),
    ],
)
def test_settings_that_shape_frames_cannot_change(store, settings, cause):
    racing = resolve(store.slots, Rules(**settings), settings)
    start(store)
    with pytest.raises(TagdriftError, match=cause):
        start(store, **settings)
    with pytest.raises(TagdriftError, match=cause):
        claim(store.slots, racing)


def test_groups_may_change(store):
    start(store, groups={"irma": ["#irma"]})
    groups = {"flood": ["flood"], "irma": ["#irma", "irma"]}
    remember(store.slots, start(store, groups=groups), "groups")
    assert start(store).rules.groups == groups


def test_a_later_format_is_refused(store):
    store.client.hset(f"{store.slots.namespace}:shape", "format", 3)
    with pytest.raises(TagdriftError, match="format 3"):
        read_shape(store.slots)
