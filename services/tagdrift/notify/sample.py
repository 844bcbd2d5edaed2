"""The made-up alert that `notify --test` sends."""

from datetime import UTC, datetime, timedelta

import msgspec

from tagdrift.geo import Region
from tagdrift.movement import Flow, Scores, Summary
from tagdrift.pipeline.alert import Alert, Count, Episode, Unusualness, Window, Windows
from tagdrift.pipeline.topic import Topic
from tagdrift.settings.rules import Rules


def sample_alert() -> bytes:
    now = datetime.now(UTC)
    end = now.replace(minute=0, second=0, microsecond=0)
    first, middle = end - timedelta(hours=27), end - timedelta(hours=3)
    dallas = Region("dallas-tx", "Dallas-Fort Worth, TX", "metro", "TX", "US")
    houston = Region("houston-tx", "Houston, TX", "metro", "TX", "US")
    alert = Alert(
        schema_version=2,
        id=f"test-{now:%Y%m%d%H%M%S%f}",  # receivers drop an id that they have seen
        story="test",
        kind="movement",
        topic=Topic("hashtag", "sample"),
        hashtag="sample",
        related=[],
        span="hours",
        window=Windows(Window(first, middle), Window(middle, end)),
        day=middle.date(),
        previous_day=first.date(),
        hours=sorted((middle.hour + later) % 24 for later in range(3)),
        count=Count(240, 180),
        p_value=1e-12,
        shift=0.4,
        scores=msgspec.convert(dict.fromkeys(Scores.__struct_fields__, 0), Scores),
        flows=[Flow(dallas, houston, 0.4, 360)],
        summary=Summary([], [], 0, 0),
        text="A test of tagdrift notify: #sample moved from Dallas-Fort Worth to Houston.",
        unusual=Unusualness(0, None, "Too little history to tell."),
        episode=Episode("opens", middle.date()),
        posts=[],
        settings=Rules(),
    )
    return msgspec.json.encode(alert)
