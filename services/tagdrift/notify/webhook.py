"""One attempt to post one message. No error from here holds any part of the URL."""

import asyncio
import base64
import hmac
import math
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from importlib.metadata import version

import aiohttp
import msgspec
from yarl import URL

from tagdrift.errors import TagdriftError, UnavailableError
from tagdrift.monitor.logs import Secrets
from tagdrift.settings.notifying import Notifying

TIMEOUT_S = 30
LONGEST_WAIT_S = 3600
_MAY_PASS = (408, 409, 425, 429)


class RefusedError(TagdriftError):
    """The receiver will not take this message, however often it is asked."""


class TryAgainError(UnavailableError):
    def __init__(self, cause: str, wait_s: float = 0) -> None:
        super().__init__(cause)
        self.wait_s = wait_s  # that the receiver asked for


class _DiscordLimit(msgspec.Struct):
    retry_after: float


class Webhook:
    def __init__(self, settings: Notifying) -> None:
        self._url, self._key = settings.notify_to, settings.signing_key()
        self._name = settings.destination()
        self._secrets = Secrets(settings.secrets())
        # Otherwise Discord says yes before it has tried.
        self._query = {"wait": "true"} if settings.format() == "discord" else {}

    def post(self, message_id: str, body: bytes) -> None:
        try:
            asyncio.run(self._post(body, self._headers(message_id, body)))
        except TimeoutError:
            raise TryAgainError(f"{self._name} gave no answer in {TIMEOUT_S} s") from None
        except aiohttp.InvalidURL:
            raise TagdriftError("bad setting notify_to: expected https://HOST/PATH") from None
        except aiohttp.ClientError as error:
            cause = getattr(error, "os_error", None) or type(error).__name__
            raise TryAgainError(f"cannot reach {self._name}: {self._quote(str(cause))}") from None

    def _headers(self, message_id: str, body: bytes) -> dict[str, str]:
        """As Standard Webhooks has them: the id stays over attempts, and the time does not."""
        time_s = str(int(time.time()))
        headers = {
            "Content-Type": "application/json",
            "User-Agent": f"tagdrift/{version('tagdrift')}",
            "webhook-id": message_id,
            "webhook-timestamp": time_s,
        }
        if self._key:
            digest = hmac.digest(self._key, f"{message_id}.{time_s}.".encode() + body, "sha256")
            headers["webhook-signature"] = f"v1,{base64.b64encode(digest).decode()}"
        return headers

    async def _post(self, body: bytes, headers: dict[str, str]) -> None:
        async with aiohttp.request(
            "POST",
            URL(self._url).update_query(self._query),
            data=body,
            headers=headers,
            allow_redirects=False,
            timeout=aiohttp.ClientTimeout(total=TIMEOUT_S),
        ) as reply:
            if 200 <= reply.status < 300:
                return
            said = await reply.content.read(2000)
        cause = f"{self._name} answered {reply.status} {self._quote(said.decode(errors='replace'))}"
        if reply.status >= 500 or reply.status in _MAY_PASS:
            raise TryAgainError(
                cause.strip(), _asked_wait_s(reply.headers.get("Retry-After"), said)
            )
        raise RefusedError(cause.strip())

    def _quote(self, text: str) -> str:
        printable = "".join(c if c.isprintable() else " " for c in self._secrets.blank(text))
        return " ".join(printable.split())[:200]


def _asked_wait_s(retry_after: str | None, body: bytes) -> float:
    """The header holds seconds or a date, and Discord puts a finer figure in the body."""
    asked = [0.0]
    with suppress(ValueError, RecursionError, msgspec.DecodeError):
        asked.append(msgspec.json.decode(body, type=_DiscordLimit).retry_after)
    with suppress(ValueError):
        asked.append(float(retry_after or ""))
    with suppress(ValueError, OverflowError):
        asked.append(parsedate_to_datetime(retry_after or "").timestamp() - time.time())
    return min(max(filter(math.isfinite, asked)), LONGEST_WAIT_S)
