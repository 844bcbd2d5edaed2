"""What the listener must remember across restarts: its spending, and where its capture ends."""

from datetime import date

import msgspec
from redis import Redis

from tagdrift.errors import TagdriftError

POST_USD = 0.005

_SAVE_UNLESS_REPLACED = """
if tonumber(redis.call('HGET', KEYS[1], 'owner') or 0) > tonumber(ARGV[1]) then return 0 end
redis.call('HSET', KEYS[1], 'owner', ARGV[1], 'account', ARGV[2])
return 1
"""


class Account(msgspec.Struct):
    day: date = date.min
    day_end_ms: int = 0
    spent: int = 0  # on that day, in posts' worth
    budget: int = 0
    accounted_ms: int = 0  # every instant before this is on the topic, as posts or as a gap
    heard_ms: int = 0  # when X last sent anything
    queries: list[str] = []  # what was being captured
    connects_ms: list[int] = []  # the latest attempts that X answered


def read_account(client: Redis, namespace: str) -> Account | None:
    stored = client.hget(_key(namespace), "account")
    return msgspec.json.decode(stored, type=Account) if stored else None


class AccountBook:
    """The newest listener of a namespace owns its account; an older one is told to stop."""

    def __init__(self, client: Redis, namespace: str) -> None:
        self._client = client
        self._key = _key(namespace)
        self._owner = client.hincrby(self._key, "owner")
        self.account = read_account(client, namespace) or Account()

    def save(self) -> None:
        """Writes the whole account, so that it also repairs a Redis that was rolled back."""
        account = msgspec.json.encode(self.account)
        if not self._client.eval(_SAVE_UNLESS_REPLACED, 1, self._key, self._owner, account):
            raise TagdriftError("another `tagdrift listen x` has taken over this namespace")


def _key(namespace: str) -> str:
    return f"{namespace}:x:account"
