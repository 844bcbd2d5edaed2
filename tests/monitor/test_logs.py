import json
import subprocess
import sys

SECRET = 'pa"ss\\wörd\n'

PROGRAM = f"""
import logging, warnings
from tagdrift.monitor.logs import log_as_json
secret = {SECRET!r}
log_as_json("ingest", "debug", [secret, ""])
logging.getLogger("kafka").debug("settings that a library prints")
logging.getLogger("tagdrift").debug("as %s and %r", secret, secret, extra={{"n": 3, "s": [secret]}})
for attempt in range(50):
    logging.getLogger("kafka").error("connection %d failed", attempt)
warnings.warn(secret)
raise ValueError(secret)
"""


def test_every_line_is_json_and_none_repeats_or_holds_a_secret():
    log = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True).stderr
    message, retry, warning, crash = map(json.loads, log.splitlines())
    assert message["message"] == "as [secret] and '[secret]'"
    assert (message["service"], message["n"], message["s"]) == ("ingest", 3, "['[secret]']")
    assert retry["message"] == "connection 0 failed"
    assert "UserWarning: [secret]" in warning["message"]
    assert crash["exception"].endswith("ValueError: [secret]")
