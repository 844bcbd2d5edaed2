import json
from datetime import date
from pathlib import Path

import jsonschema
import pytest

from tests.stream.deployment import in_order, without_text

SCHEMAS = Path(__file__).parents[2] / "schemas"


@pytest.mark.parametrize(
    ("archive", "settings"),
    [
        ("tornadoes.csv.gz", {"timezone": "Etc/GMT+6", "min_count": 25}),
        ("hurricanes.jsonl.gz", {"publish_text": True, "min_count": 10, "alpha": 0.05}),
    ],
)
def test_a_fed_archive_gives_the_alerts_of_its_replay(deploy, shared_data, archive, settings):
    live, archive = deploy(**settings), shared_data / "posts" / archive
    live.start("ingest")
    live.start("score")
    live.run("feed", archive)
    expected = live.replayed_alerts(archive)
    totals = json.loads((live.folder / "replay" / "totals.json").read_text())
    live.wait_until_scored(date.fromisoformat(totals["last_day"]))

    alerts = live.alerts()
    assert any(post["text"] for alert in expected for post in alert["posts"])
    expected = expected if "publish_text" in settings else without_text(expected)
    assert in_order(alerts) == in_order(expected)
    assert [json.loads(line) for line in live.run("alerts").stdout.splitlines()] == alerts
    outcomes = live.ledger.read().outcomes
    assert sum(outcomes.values()) == totals["read"]
    assert outcomes["late"] == 0
    schema = json.loads((SCHEMAS / "alert.json").read_text())
    for alert in alerts:
        jsonschema.validate(alert, schema)
