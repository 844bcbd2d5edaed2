"""The compressed files in data/, which `python -m scripts.build_geography` writes."""

from pathlib import Path
from typing import TypeVar

import msgspec
import zstandard

DATA = Path(__file__).with_name("data")

T = TypeVar("T")


def unpack(name: str, layout: type[T]) -> T:
    packed = (DATA / f"{name}.msgpack.zst").read_bytes()
    return msgspec.msgpack.decode(zstandard.decompress(packed), type=layout)
