"""Decompresses a stream of bytes, if its first bytes say that it is compressed."""

import bz2
import lzma
import sys
from collections.abc import Callable, Iterator
from typing import Any

from isal import igzip_lib

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PIECE_BYTES = 1 << 18
_DECOMPRESSORS: dict[bytes, Callable[[], Any]] = {
    b"\x1f\x8b": lambda: igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP),
    **{b"BZh%d" % level: bz2.BZ2Decompressor for level in range(1, 10)},
    b"\xfd7zXZ\0": lzma.LZMADecompressor,
    b"\x28\xb5\x2f\xfd": zstd.ZstdDecompressor,
    b"\x50\x2a\x4d\x18": zstd.ZstdDecompressor,  # pzstd's
}
MAGIC = tuple(_DECOMPRESSORS)
_CORRUPT: Any = (OSError, EOFError, igzip_lib.IsalError, lzma.LZMAError, zstd.ZstdError)


class DamagedError(Exception):
    """The stream ended early, for this reason."""


def expand(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Every byte up to any damage, which is raised.

    The modules' own `open` drops what precedes a truncation, and ends in silence at a damaged
    second stream, as parallel compressors write.
    """
    data = next(pieces, b"")
    start = next((new for magic, new in _DECOMPRESSORS.items() if data.startswith(magic)), None)
    while start is None and data:
        yield data
        data = next(pieces, b"")
    while start and data:  # one turn for each of the streams that were joined
        decompressor = start()
        while not decompressor.eof:
            try:
                piece, data = decompressor.decompress(data, PIECE_BYTES), b""
            except _CORRUPT as error:
                raise DamagedError(f"the compressed data is damaged here ({error})") from None
            if piece:
                yield piece
            elif not decompressor.eof and not (data := next(pieces, b"")):
                raise DamagedError("the compressed file is cut short here")
        data = decompressor.unused_data.lstrip(b"\0")
        while not data and (more := next(pieces, b"")):
            data = more.lstrip(b"\0")
