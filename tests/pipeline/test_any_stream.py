"""What holds of every alert, on small random streams under loose thresholds."""

import random

import msgspec
import pytest

from tagdrift.pipeline import Alert
from tests.replay.sentences import check_sentences
from tests.timeline import Timeline

PLACES = ("US", "TX", "houston-tx", "boston-ma", "HI", "40143", "west")
PROFILES = (None,) * 6 + ("Texas", "Ohio", "London", "the moon")
TEXTS = ("", "#a", "#a rain", "#b rain wind", "wind", "RT @news: #b flood warning for the coast")


def any_stream(seed):
    rng, timeline = random.Random(seed), Timeline(0, seed=seed)
    for _ in range(rng.randrange(2, 25)):
        start = rng.choice([0, 23, rng.uniform(0, 23)])
        timeline.add(
            rng.choice([0, 0, 1, 1, 2, 3, 8]),
            rng.choice(TEXTS),
            rng.choice([1, 3, 12, 40, 90]),
            rng.choice(PLACES),
            hours=rng.choice([(0, 24), (start, start + 1), (start, start)]),
            profile=rng.choice(PROFILES),
            accounts=rng.choice([None, None, None, ["one"], list("abcdefghijkl")]),
        )
    return timeline, {
        "min_count": rng.choice([2, 10, 30]),
        "alpha": rng.choice([0.001, 0.2]),
        "min_shift": rng.choice([0, 0.1]),
        "groups": rng.choice([{}, {"g": ["#b", "rain"]}]),
        "count": rng.choice(["authors", "authors", "posts"]),
        **rng.choice([{}, {}, {"timezone": "America/Chicago", "day_start": 0}]),
    }


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(20, 24))
def test_every_alert_is_whole_and_true(tmp_path, seed):
    timeline, settings = any_stream(seed)
    done = timeline.replay(tmp_path, **settings)
    assert len({alert.id for alert in done.alerts}) == len(done.alerts)
    for alert in done.alerts:
        assert msgspec.json.decode(msgspec.json.encode(alert), type=Alert) == alert
        before, after = alert.window.before, alert.window.after
        assert before.start < before.end <= after.start < after.end
        assert alert.p_value < settings["alpha"] and alert.shift >= settings["min_shift"] - 1e-9
        assert alert.count.after >= settings["min_count"]
        is_new = alert.count.before < settings["min_count"]
        assert alert.kind in ("stream_shift", "onset" if is_new else "movement")
        assert alert.flows and "no clear" not in alert.text and " ;" not in alert.text, alert.text
    check_sentences(done)
