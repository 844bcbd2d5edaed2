"""What one message holds, and what each answer to it means."""

import base64
import hashlib
import hmac
import json
import re
import time
from contextlib import closing
from email.utils import formatdate

import msgspec
import pytest
from click.testing import CliRunner
from hypothesis import example, given
from hypothesis import strategies as st

from tagdrift.cli import tagdrift
from tagdrift.notify import messages
from tagdrift.notify.webhook import RefusedError, TryAgainError, Webhook
from tagdrift.pipeline.alert import Alert
from tagdrift.settings.notifying import Notifying
from tests.notify.alerts import notice
from tests.notify.receivers import TOKEN, Receiver

MARKUP = ["<!channel>", "@everyone", "<@1>", "[a](https://b.c)", "# ", "**", "_", "`", "\\", "\n"]
STRANGERS = st.lists(st.sampled_from(MARKUP) | st.text(max_size=5), max_size=20).map("".join)


@pytest.fixture
def receiver():
    with closing(Receiver().start()) as receiver:
        yield receiver


def send_sample(*flags):
    return CliRunner().invoke(tagdrift, ["notify", "--test", *flags])


def test_the_sample_is_a_whole_alert_signed_by_the_standard(receiver):
    key = bytes(range(32))
    done = send_sample(
        "--to", receiver.url(), "--secret", f"whsec_{base64.b64encode(key).decode()}"
    )
    assert done.exit_code == 0
    (request,) = receiver.taken
    alert = msgspec.json.decode(request.body, type=Alert)
    signed = f"{alert.id}.{request.headers['webhook-timestamp']}.".encode() + request.body
    digest = base64.b64encode(hmac.new(key, signed, hashlib.sha256).digest()).decode()
    assert request.headers["webhook-id"] == alert.id
    assert request.headers["webhook-signature"] == f"v1,{digest}"
    assert abs(int(request.headers["webhook-timestamp"]) - time.time()) < 300


@pytest.mark.parametrize(("service", "field"), [("slack", "text"), ("discord", "content")])
def test_a_chat_gets_the_sentence_the_counts_and_a_link(receiver, service, field):
    url = f"{receiver.url(service)}?thread_id=7"
    send_sample("--to", url, "--format", service, "--dashboard-url", "https://maps.example/td/")
    (request,) = receiver.taken
    sentence, counts, link = request.json[field].split("\n")
    assert "moved from Dallas-Fort Worth to Houston" in sentence
    assert re.match(r"180 authors in the 3 hours to .* UTC; 240 in an earlier 24 hours", counts)
    assert link == f"https://maps.example/td/#/alerts/{request.headers['webhook-id']}"
    assert request.query == {"thread_id": ["7"]} | ({"wait": ["true"]} if field != "text" else {})


@given(STRANGERS)
@example("_" * 5000)
@example("😀" * 5000)
def test_a_strangers_words_stay_text(words):
    text = messages.wording(notice(text=words, related=[{"kind": "word", "name": words}]), [])
    assert text.count("\n") == 1
    slack = json.loads(messages.for_slack(text, ""))
    assert slack["mrkdwn"] is False
    assert not re.search(r"[<>]|&(?!amp;|lt;|gt;)", slack["text"])
    discord = json.loads(messages.for_discord(text, "x" * 500))
    assert discord["allowed_mentions"] == {"parse": []}
    assert len(discord["content"].encode("utf-16-le")) // 2 <= 2000
    assert not re.search(r"(?m)[*_`<\[@|~]|://|^# ", re.sub(r"\\.", "x", discord["content"]))
    assert re.sub(r"\\(.)", r"\1", discord["content"]).startswith(text)


@pytest.mark.parametrize(
    ("status", "headers", "body", "wait_s"),
    [
        (503, {}, b"<html>", 0),
        (429, {"Retry-After": 30}, b"rate_limited", 30),
        (429, {}, b'{"retry_after": 64.57}', 64.57),
        (429, {"Retry-After": "nan"}, b"[" * 2000, 0),
        (429, {"Retry-After": formatdate(2**32)}, b"", 3600),
    ],
)
def test_an_answer_that_may_pass_says_how_long_to_wait(receiver, status, headers, body, wait_s):
    receiver.script.append((status, headers, body))
    with pytest.raises(TryAgainError) as caught:
        Webhook(Notifying(notify_to=receiver.url())).post("id", b"{}")
    assert caught.value.wait_s == wait_s


@pytest.mark.parametrize("status", [307, 400, 403, 404, 410])
def test_a_refusal_is_final_and_quotes_no_part_of_the_url(receiver, status):
    receiver.script.append((status, {"Location": receiver.url()}, f"no\n/json/{TOKEN}".encode()))
    with pytest.raises(RefusedError, match=rf"answered {status} no \[secret\]$"):
        Webhook(Notifying(notify_to=receiver.url())).post("id", b"{}")
    assert len(receiver.attempts) == 1


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://hooks.slack.com/services/T/B/x", "slack"),
        ("https://discord.com/api/webhooks/1/x", "discord"),
        ("https://slack.com.example/discord.com", "json"),
    ],
)
def test_the_url_tells_the_format(url, expected):
    assert Notifying(notify_to=url).format() == expected


@pytest.mark.parametrize("flag", ["--to", "--secret"])
def test_a_bad_secret_is_named_but_not_shown(flag):
    error = str(send_sample(flag, f"htp://{TOKEN}").exception)
    assert error.startswith(f"bad setting notify_{flag[2:]}")
    assert TOKEN not in error
