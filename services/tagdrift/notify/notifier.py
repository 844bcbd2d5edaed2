"""Sends one message at a time, and moves on only when the receiver has taken it."""

import logging
import time
from collections.abc import Collection
from contextlib import closing
from threading import Event
from typing import Any

from kafka.errors import AuthorizationError, InvalidSessionTimeoutError, KafkaError

from tagdrift import broker
from tagdrift.errors import TagdriftError, UnavailableError
from tagdrift.geo import load_geography
from tagdrift.monitor.destinations import group_of
from tagdrift.notify import messages
from tagdrift.notify.filters import Filters
from tagdrift.notify.notice import Notice, Place, read_notice
from tagdrift.notify.sample import sample_alert
from tagdrift.notify.stories import Told
from tagdrift.notify.subscription import Subscription
from tagdrift.notify.webhook import RefusedError, TryAgainError, Webhook
from tagdrift.settings.connection import Connection
from tagdrift.settings.notifying import Notifying
from tagdrift.settings.stream import Membership
from tagdrift.stream.service import SessionRefusedError

log = logging.getLogger(__name__)

FIRST_RETRY_S = 1.0
LONGEST_RETRY_S = 60
KAFKA_RETRY_S = 5.0
CHAT_INTERVAL_S = 1.0  # Slack's limit
_POLL_MS = 500
_CHATS = {"slack": messages.for_slack, "discord": messages.for_discord}


def notify(
    connection: Connection,
    membership: Membership,
    settings: Notifying,
    stop: Event,
    skipped: Collection[str] = (),
) -> None:
    """Runs until it is told to stop, or the receiver refuses for good."""
    notifier = Notifier(settings, skipped)
    broker.ensure_topics(connection)
    group = group_of(connection, settings.destination())
    with broker.reaching_kafka(connection):
        subscription = Subscription(connection, membership, group)
    log.info("started for destination %s", settings.destination())
    with closing(subscription):
        while not stop.is_set():
            try:
                stop.wait(notifier.step(subscription))
            except InvalidSessionTimeoutError:
                raise SessionRefusedError(membership) from None
            except AuthorizationError as error:
                raise TagdriftError(f"Kafka at {connection.kafka} refused: {error}") from None
            except (KafkaError, UnavailableError) as error:
                log.warning("cannot read the alerts: %s; trying again", error)
                subscription.close()
                stop.wait(KAFKA_RETRY_S)


class Notifier:
    def __init__(self, settings: Notifying, skipped: Collection[str]) -> None:
        self._settings, self._skipped = settings, skipped
        self._tree = load_geography(settings.geography).tree
        self._filters, self._webhook = Filters(settings, self._tree), Webhook(settings)
        self._not_before_s = 0.0
        self._retry_s = FIRST_RETRY_S
        self._uncommitted: bytes | None = None  # delivered, but Kafka has yet to hear of it

    def step(self, subscription: Subscription) -> float:
        """Deals with one record, if it can. Returns how long to rest."""
        if (record := subscription.first(_POLL_MS)) is None:
            return 0
        told = Told(self._tree, subscription.stories.values())
        if (notice := self._wanted(record)) is not None:
            is_due = self._settings.notify_every_alert or told.is_news(notice)
            if is_due and record.value != self._uncommitted:
                if (rest_s := self._not_before_s - time.monotonic()) > 0:
                    return min(rest_s, 1)
                new_places = told.new_places(notice) if told.knows(notice) else []
                # 1. The receiver takes the message.
                if not self._send(notice, _body(self._settings, record.value, notice, new_places)):
                    return 0
                self._uncommitted = record.value
            told.add(notice)
        # 2. Only then does Kafka learn of it, so a crash can repeat this message and lose none.
        subscription.commit(told.encode())
        self._uncommitted = None
        return 0

    def _wanted(self, record: Any) -> Notice | None:
        try:
            notice = read_notice(record.value or b"")
        except ValueError as error:
            log.warning("skipped offset %d, which is no alert: %s", record.offset, error)
            return None
        return notice if self._filters.passes(notice) and notice.id not in self._skipped else None

    def _send(self, notice: Notice, body: bytes) -> bool:
        try:
            self._webhook.post(notice.id, body)
        except TryAgainError as error:
            wait_s = max(error.wait_s, self._retry_s)
            log.warning("%s; trying again", error, extra={"alert": notice.id, "retry_s": wait_s})
            self._not_before_s = time.monotonic() + wait_s
            self._retry_s = min(2 * self._retry_s, LONGEST_RETRY_S)
            return False
        except RefusedError as error:
            raise TagdriftError(
                f"{error}; check --to, --format and --secret. Alert {notice.id} waits for the next"
                f" start; `--skip {notice.id}` passes over it"
            ) from None
        log.info("delivered alert %s", notice.id, extra={"alert": notice.id})
        self._not_before_s = time.monotonic() + CHAT_INTERVAL_S * (
            self._settings.format() in _CHATS
        )
        self._retry_s = FIRST_RETRY_S
        return True


def send_sample(settings: Notifying) -> None:
    """One attempt, which needs no Kafka."""
    Filters(settings, load_geography(settings.geography).tree)  # a mistyped region shows now
    alert = sample_alert()
    notice = read_notice(alert)
    Webhook(settings).post(notice.id, _body(settings, alert, notice, []))


def forget(connection: Connection, destination: str) -> None:
    """Deletes a stopped destination's place on the topic, and so takes it off `status`."""
    group = group_of(connection, destination)
    with broker.reaching_kafka(connection), closing(broker.admin(connection)) as admin:
        outcome = admin.delete_groups([group])[group]
    causes = {"NonEmptyGroupError": "it is running", "GroupIdNotFoundError": "there is none"}
    if outcome != "OK":
        raise TagdriftError(f"cannot forget {destination}: {causes.get(outcome, outcome)}")


def _body(settings: Notifying, alert: bytes, notice: Notice, new_places: list[Place]) -> bytes:
    if not (for_chat := _CHATS.get(settings.format())):
        return alert
    url = messages.link(settings.dashboard_url, notice)
    return for_chat(messages.wording(notice, new_places), url)
