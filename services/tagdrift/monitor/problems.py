"""Says what is wrong with the services, each thing once and by its cause. No I/O, and no clock."""

from collections.abc import Iterable, Iterator, Sequence
from typing import get_args

from msgspec.structs import replace

from tagdrift.errors import TagdriftError, UnavailableError
from tagdrift.monitor.status import Cause, DeadLetterCause, Destination, Problem, Status
from tagdrift.store.state import LiveState

LOSS_MATTERS_MS = 24 * 3_600_000
REFUSALS_MATTER_MS = 3_600_000
_REFUSED_IN_A_ROW = 100  # fewer may be chance, where some records are good
_TOGETHER_MS = 60_000


def judge(status: Status, state: LiveState | None, of_servers: Iterable[Problem]) -> Status:
    """The snapshot, with its health."""
    found = [*of_servers, *of_workers(status), *of_destinations(status.destinations or [])]
    if state and status.stored:
        found += of_losses(state, status.stored.lost_records, status.time_ms)
        found += of_refusals(state, status.recent_dead_letters or [], status.time_ms)
    if not found:
        return status
    found.sort(key=lambda problem: get_args(Cause).index(problem.cause))
    return replace(
        status,
        healthy=False,
        headline=found[0].headline,
        problems=[problem.text for problem in found],
        causes=[problem.cause for problem in found],
    )


def of_kafka(error: TagdriftError) -> Problem:
    if isinstance(error, UnavailableError):
        return Problem("kafka_down", "Kafka is down", f"{error}. See that it runs there")
    return Problem("kafka_refusing", "Kafka refuses us", f"{error}. Check the login and its ACLs")


def of_workers(status: Status) -> Iterator[Problem]:
    if status.workers is None or status.lag is None:
        return
    if not status.lag["ingest"]:
        advice = "Start `tagdrift ingest` and `tagdrift score`, or check --namespace"
        if status.stored and any(status.stored.posts.values()):
            advice = "Running workers create it again"
        text = f"namespace {status.namespace} has no posts topic. {advice}"
        yield Problem("never_run", "Not started", text)
        return
    if not status.workers["ingest"]:
        unread = sum(lag.records for lag in status.lag["ingest"])
        waiting = f", with {_records(unread)} waiting" if unread else ""
        text = f"no ingest worker is running{waiting}. Start `tagdrift ingest`"
        yield Problem("ingest_down", "Ingest is down", text)
    elif stalled := status.stalled_partitions("ingest"):
        where = f"partition{'s' * (len(stalled) > 1)} {', '.join(map(str, stalled))}"
        text = f"ingest has backlog and makes no progress on {where}. Its log says what it retries"
        yield Problem("ingest_stalled", "Ingest is stalled", text)
    if not status.workers["score"]:
        text = "no scorer is running, so no alert can come. Start `tagdrift score`"
        yield Problem("score_down", "The scorer is down", text)
    elif status.stalled_partitions("score") or (status.day and status.day.stalled):
        text = "the scorers have work and make no progress. Their logs say what they retry"
        yield Problem("score_stalled", "Scoring is stalled", text)


def of_losses(state: LiveState, lost: int, now_ms: int) -> Iterator[Problem]:
    """`lost` includes what ingest has yet to find missing."""
    last_ms = max((own.lost_ms for own in state.partitions.values()), default=0)
    if lost > state.lost_offsets or (lost and now_ms - last_ms < LOSS_MATTERS_MS):
        text = (
            f"Kafka's retention has deleted {_records(lost)} unread. Their time counts as a gap, in"
            " which movements are missed. Keep posts for longer than ingest can be away"
        )
        yield Problem("records_lost", f"{_records(lost)} lost", text)


def of_refusals(
    state: LiveState, causes: Sequence[DeadLetterCause], now_ms: int
) -> Iterator[Problem]:
    last_ms = max((own.record_ms for own in state.partitions.values()), default=0)
    active = [own for own in state.partitions.values() if own.record_ms > last_ms - _TOGETHER_MS]
    refused = sum(own.refused_in_a_row for own in active)
    if state.outcomes["located"] + state.outcomes["unlocated"]:
        is_all = all(own.refused_in_a_row for own in active) and refused >= _REFUSED_IN_A_ROW
        if not is_all or now_ms - last_ms > REFUSALS_MATTER_MS:
            return
    if refused:
        mostly = f" (mostly {causes[0].reason}: {causes[0].detail})" if causes else ""
        text = (
            f"ingest has refused {_records(refused)} in a row{mostly}. See `tagdrift dead-letters`"
        )
        yield Problem("all_refused", "Every record is refused", text)


def of_destinations(destinations: Sequence[Destination]) -> Iterator[Problem]:
    for own in destinations:
        if own.stalled:
            advice = (
                "Its notifier's log says what the receiver answers"
                if own.running
                else f"Start its `tagdrift notify`, or run `tagdrift notify --forget {own.name}`"
            )
            text = f"alerts have waited {own.seconds / 60:,.0f} min to reach {own.name}. {advice}"
            yield Problem("notify_stalled", "Alerts are not delivered", text)


def _records(count: int) -> str:
    return f"{count:,} record{'s' * (count != 1)}"
