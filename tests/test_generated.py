import json

import jsonschema
import pytest

from scripts.generate import ROOT, generated
from tests.streams import BIRMINGHAM, TULSA, crowd, replay


@pytest.mark.parametrize("name", generated())
def test_a_generated_file_is_current(name):
    assert (ROOT / name).read_text(encoding="utf-8") == generated()[name], "run `make generate`"


def test_the_schema_takes_a_real_alert_and_refuses_a_damaged_one(tmp_path):
    folder = replay(tmp_path, crowd(0, TULSA, 40) + crowd(1, BIRMINGHAM, 40)).folder
    alert = json.loads((folder / "alerts.jsonl").read_text())
    schema = json.loads((ROOT / "schemas" / "alert.json").read_text())
    jsonschema.validate(alert, schema)
    del alert["flows"][0]["from"]
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(alert, schema)
