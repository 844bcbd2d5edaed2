"""Names keys by their hash tag, and runs Lua scripts on the keys of one tag at a time."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from redis.exceptions import ResponseError

from tagdrift.errors import UnavailableError
from tagdrift.pipeline.topic import SHARDS
from tagdrift.store.connect import Client

Argument = bytes | str | int

MAIN = "main"
SHARD_SLOTS = [f"s{shard}" for shard in range(SHARDS)]

# Closing and pruning days is what makes room, so only ingest is refused by a full Redis.
_EVEN_IF_FULL = "#!lua flags=allow-oom\n"

# A script reads its keys and its arguments as two streams. With a first line such as the above,
# Redis refuses a script before it starts or not at all, so none is ever half applied.
_PRELUDE = """
local fences, marks, keys_taken, taken = KEYS[1], KEYS[2], 2, 2
local function key() keys_taken = keys_taken + 1; return KEYS[keys_taken] end
local function take() taken = taken + 1; return ARGV[taken] end
local function mark(name) return redis.call('HGET', marks, name) or '' end
local function raise(name, value)
    if tonumber(value) > (tonumber(mark(name)) or 0) then redis.call('HSET', marks, name, value) end
end
local function fill(hash) for _ = 1, take() do redis.call('HSET', hash, take(), take()) end end
if ARGV[1] ~= '' and tonumber(redis.call('ZSCORE', fences, ARGV[1])) ~= tonumber(ARGV[2]) then
    return redis.error_reply('FENCED off')
end
"""


class RolledBackError(UnavailableError):
    """What this work has read is no longer what Redis holds."""

    def __init__(self) -> None:
        super().__init__("work was discarded: Redis went back, or another scorer got there first")


class Script(NamedTuple):
    """Lua that may use the prelude's functions. `keys` are names within the slot."""

    slot: str
    lua: str
    keys: Sequence[str] = ()
    arguments: Sequence[Argument] = ()
    needs_room: bool = False


def partition_slot(partition: int) -> str:
    return f"p{partition}"


def shard_slot(shard: int | None) -> str:
    return MAIN if shard is None else SHARD_SLOTS[shard]


class Slots:
    """With a `fence` (a worker and a time), scripts fail in any slot that does not hold it."""

    def __init__(self, client: Client, namespace: str, fence: tuple[str, int] = ("", 0)) -> None:
        self.client, self.namespace, self.fence = client, namespace, fence

    def key(self, slot: str, name: str) -> str:
        return f"{self.namespace}:{{{slot}}}:{name}"

    def send(self, commands: Iterable[Sequence[Argument]]) -> list[Any]:
        """The replies, after one round trip to each node."""
        if not (commands := list(commands)):
            return []
        pipeline = self.client.pipeline(transaction=False)
        for command in commands:
            pipeline.execute_command(*command)
        replies = pipeline.execute(raise_on_error=False)
        for reply in replies:
            if isinstance(reply, ResponseError) and str(reply).startswith("FENCED"):
                raise RolledBackError
            if isinstance(reply, Exception):
                raise reply  # as it is: the pipeline would quote the command, and so post text
        return replies

    def run(self, *scripts: Script) -> list[Any]:
        """Each script is atomic. Together they are not, and in a Cluster they have no order."""
        return self.send(map(self._command, scripts))

    def _command(self, script: Script) -> list[Argument]:
        lua = ("#!lua\n" if script.needs_room else _EVEN_IF_FULL) + _PRELUDE + script.lua
        keys = [self.key(script.slot, name) for name in ("fences", "marks", *script.keys)]
        return ["EVAL", lua, len(keys), *keys, *self.fence, *script.arguments]


def pairs(table: Mapping[Any, Argument]) -> list[Argument]:
    """A table as a script takes it: its size, then names and values."""
    return [len(table), *chain.from_iterable(table.items())]


def table(reply: list[bytes]) -> dict[str, bytes]:
    """A hash as a script returns it."""
    return {name.decode(): value for name, value in zip(reply[::2], reply[1::2], strict=True)}
