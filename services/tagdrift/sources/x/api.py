"""The two endpoints of the filtered stream: its rules, and the stream itself."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

import aiohttp
import msgspec

from tagdrift.errors import TagdriftError
from tagdrift.settings.listening import Listening
from tagdrift.sources.x.backoff import DisconnectedError

log = logging.getLogger(__name__)

SILENCE_S = 25.0  # X sends a blank line every 20
MAX_LINE_BYTES = 900_000  # fits in one Kafka record; a post is a few thousand
FIELDS = {
    "tweet.fields": "created_at,author_id,entities,geo,lang,note_tweet,referenced_tweets,"
    "edit_history_tweet_ids",
    "expansions": "author_id,geo.place_id,referenced_tweets.id",
    "user.fields": "location",
    "place.fields": "full_name,country_code,place_type,geo",
}
_ADVICE = {
    401: "check x_token",
    403: "check that the token's app may use the filtered stream",
}


class Rule(msgspec.Struct):
    id: str | int = ""
    value: str = ""
    tag: str | None = None


class _Page(msgspec.Struct):
    next_token: str | None = None


class _RulesReply(msgspec.Struct):
    data: list[Rule] = []
    errors: list[dict[str, Any]] = []
    meta: _Page = msgspec.field(default_factory=_Page)


class Api:
    """Raises `DisconnectedError` for what may pass, and `TagdriftError` for what will not."""

    def __init__(self, listening: Listening) -> None:
        self._token = listening.x_token
        self._url = f"{listening.x_url.rstrip('/')}/2/tweets/search/stream"
        self._session = aiohttp.ClientSession(
            headers={
                "Authorization": f"Bearer {self._token}",
                "User-Agent": f"tagdrift/{version('tagdrift')}",
            },
            timeout=aiohttp.ClientTimeout(connect=SILENCE_S, sock_read=SILENCE_S),
        )

    async def aclose(self) -> None:
        await self._session.close()

    async def set_rules(self, values: list[str], tag: str) -> set[str]:
        """Make these the only rules with this tag. Returns the ids of the rules that hold them."""
        present = await self._list_rules()
        if stale := [str(r.id) for r in present if r.tag == tag and r.value not in values]:
            await self._rules("POST", json={"delete": {"ids": stale}})
        # X refuses a value twice, so where another program has the same rule, that one serves.
        held = {rule.value: rule for rule in present if rule.value in values}
        if missing := [{"value": value, "tag": tag} for value in values if value not in held]:
            held |= {r.value: r for r in (await self._rules("POST", json={"add": missing})).data}
        if stale or missing:
            log.info("rules updated", extra={"added": len(missing), "deleted": len(stale)})
        return {str(rule.id) for rule in held.values()}

    @asynccontextmanager
    async def stream(self, backfill_minutes: int) -> AsyncIterator[AsyncIterator[list[bytes]]]:
        """The lines of the stream, as many at a time as have arrived."""
        backfill = {"backfill_minutes": backfill_minutes} if backfill_minutes else {}
        async with self._request("GET", self._url, params=FIELDS | backfill) as response:
            yield _lines(response.content)

    async def _list_rules(self) -> list[Rule]:
        page = await self._rules("GET")
        rules = page.data
        while page.meta.next_token:
            page = await self._rules("GET", params={"pagination_token": page.meta.next_token})
            rules += page.data
        return rules

    async def _rules(self, method: str, **request: Any) -> _RulesReply:
        async with self._request(method, f"{self._url}/rules", **request) as response:
            try:
                reply = msgspec.json.decode(await response.read(), type=_RulesReply)
            except (msgspec.DecodeError, UnicodeError):
                raise DisconnectedError("http", "X's list of rules is unreadable") from None
        if reply.errors:
            raise TagdriftError(f"X refused a rule: {self._quote(str(reply.errors[0]))}")
        return reply

    @asynccontextmanager
    async def _request(
        self, method: str, url: str, **request: Any
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        try:
            async with self._session.request(
                method, url, allow_redirects=False, **request
            ) as reply:
                if reply.status >= 300:
                    raise self._refusal(reply, await reply.content.read(1000))
                yield reply
        except (aiohttp.ClientError, TimeoutError) as error:
            raise DisconnectedError("network", str(error) or "timed out") from None

    def _refusal(self, reply: aiohttp.ClientResponse, body: bytes) -> Exception:
        cause = f"X answered {reply.status}: {self._quote(body.decode(errors='replace'))}"
        if reply.status == 429:
            reset_s = reply.headers.get("x-rate-limit-reset", "")
            return DisconnectedError(
                "rate_limit", cause, reset_s.isdecimal() and int(reset_s) * 1000
            )
        if reply.status == 402:  # credit can run out briefly even with automatic recharge
            return DisconnectedError("http", f"{cause}; the account may be out of credit")
        if reply.status >= 500 or reply.status in (408, 409):
            return DisconnectedError("http", cause)
        return TagdriftError(f"{cause}; {_ADVICE.get(reply.status, 'check the x_ settings')}")

    def _quote(self, text: str) -> str:
        """X's words, fit for one line of a terminal."""
        printable = "".join(c if c.isprintable() else " " for c in text)
        return " ".join(printable.replace(self._token, "[secret]").split())[:300]


async def _lines(content: aiohttp.StreamReader) -> AsyncIterator[list[bytes]]:
    unfinished = b""
    async for chunk in content.iter_any():
        *lines, unfinished = (unfinished + chunk).split(b"\n")
        if lines:
            yield [line for line in map(bytes.strip, lines) if len(line) <= MAX_LINE_BYTES]
        if max(map(len, [*lines, unfinished])) > MAX_LINE_BYTES:
            raise DisconnectedError("network", f"a line of over {MAX_LINE_BYTES} bytes")
    raise DisconnectedError("network", "X closed the stream")
