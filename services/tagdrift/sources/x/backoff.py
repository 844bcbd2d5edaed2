"""How long X asks a client to wait before it connects again."""

from collections import Counter
from typing import Literal

Failure = Literal["network", "http", "rate_limit"]

MAX_CONNECTS = 50
CONNECT_WINDOW_MS = 15 * 60_000


class DisconnectedError(Exception):
    """X is not streaming now, for a reason that may pass."""

    def __init__(self, failure: Failure, cause: str, retry_at_ms: int = 0) -> None:
        super().__init__(cause)
        self.failure = failure
        self.retry_at_ms = retry_at_ms


class Backoff:
    def __init__(self) -> None:
        self._failures: Counter[Failure] = Counter()
        self._was_streaming = False

    def streaming(self) -> None:
        """The connection has delivered something: a status of 200 alone does not prove it."""
        self._failures.clear()
        self._was_streaming = True

    def wait_ms(self, error: DisconnectedError, now_ms: int) -> int:
        if self._was_streaming:
            self._was_streaming = False
            return 0
        self._failures[error.failure] += 1
        count = self._failures[error.failure]
        if error.failure == "network":
            return min(250 * count, 16_000)
        if error.failure == "http":
            return 5_000 << min(count - 1, 6)
        return max(60_000 << min(count - 1, 4), min(error.retry_at_ms - now_ms, CONNECT_WINDOW_MS))


def next_connect_ms(connects_ms: list[int]) -> int:
    """The earliest time at which one more connect keeps within X's limit."""
    return connects_ms[-MAX_CONNECTS] + CONNECT_WINDOW_MS if len(connects_ms) >= MAX_CONNECTS else 0
