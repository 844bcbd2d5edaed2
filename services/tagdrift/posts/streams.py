"""Opens files, folders and standard input as streams of bytes, decompressing as need be."""

import bz2
import errno
import lzma
import os
import stat
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from isal import igzip_lib

from tagdrift.errors import TagdriftError
from tagdrift.posts import limits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

STANDARD_INPUT = "-"
_PIECE_BYTES = 1 << 18
_DECOMPRESSORS: dict[bytes, Callable[[], Any]] = {
    b"\x1f\x8b": lambda: igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP),
    **{b"BZh%d" % level: bz2.BZ2Decompressor for level in range(1, 10)},
    b"\xfd7zXZ\0": lzma.LZMADecompressor,
    b"\x28\xb5\x2f\xfd": zstd.ZstdDecompressor,
    b"\x50\x2a\x4d\x18": zstd.ZstdDecompressor,  # pzstd's
}
_CORRUPT: Any = (OSError, EOFError, igzip_lib.IsalError, lzma.LZMAError, zstd.ZstdError)
_ARCHIVE_SUFFIXES = {".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".gz", ".bz2", ".xz", ".zst"}


class Input:
    """One file or pipe. It can be read from its start many times, and the last time in full."""

    def __init__(self, path: str, *, named: bool) -> None:
        self.path = path
        self.named = named  # by the user, and not merely found in a folder
        self.source = "standard input" if path == STANDARD_INPUT else _printable(path)
        status = None if path == STANDARD_INPUT else Path(path).stat()
        self.regular = status is not None and stat.S_ISREG(status.st_mode)
        self.size = status.st_size if status and self.regular else 0
        self.compressed = False
        self.consumed = 0  # bytes of the file itself
        self.damage: str | None = None  # why the stream ended early
        self._pipe: Iterator[bytes] | None = None
        self._held: list[bytes] = []

    @property
    def looks_like_archive(self) -> bool:
        return Path(self.path).suffix.lower() in _ARCHIVE_SUFFIXES

    def pieces(self, *, last_time: bool = False) -> Generator[bytes]:
        if self.regular:
            yield from self._decompressed()
            return
        self._pipe = self._pipe or self._decompressed()
        held, self._held = list(self._held), [] if last_time else self._held
        while held:
            yield held.pop(0)
        for piece in self._pipe:
            if not last_time:
                self._held.append(piece)
            yield piece

    def _decompressed(self) -> Iterator[bytes]:
        self.consumed, self.damage = 0, None
        if self.path == STANDARD_INPUT:
            yield from self._expand(sys.stdin.buffer)
        else:
            with Path(self.path).open("rb") as file:
                yield from self._expand(file)

    def _read(self, file: BinaryIO) -> bytes:
        data = file.read(_PIECE_BYTES // 4 if self.compressed else _PIECE_BYTES)
        self.consumed += len(data)
        return data

    def _expand(self, file: BinaryIO) -> Iterator[bytes]:
        """Unlike the modules' own `open`, this gives every byte that precedes a truncation."""
        data = self._read(file)
        start = next((new for magic, new in _DECOMPRESSORS.items() if data.startswith(magic)), None)
        self.compressed, produced = start is not None, 0
        while start is None and data:
            yield data
            data = self._read(file)
        while start and data:  # one turn for each of the streams that were joined
            decompressor = start()
            while not decompressor.eof:
                try:
                    piece, data = decompressor.decompress(data, _PIECE_BYTES), b""
                except _CORRUPT as error:
                    self.damage = f"the compressed data is damaged here ({error})"
                    return
                produced += len(piece)
                if produced > limits.EXPANSION_FREE_BYTES + limits.EXPANSION * self.consumed:
                    raise TagdriftError(
                        f"{self.source} expands more than {limits.EXPANSION:,} times; "
                        "if it really holds posts, decompress it first"
                    )
                if piece:
                    yield piece
                elif not decompressor.eof and not (data := self._read(file)):
                    self.damage = "the compressed file is cut short here"
                    return
            data = decompressor.unused_data.lstrip(b"\0")
            while not data and (more := self._read(file)):
                data = more.lstrip(b"\0")


def inputs(files: Sequence[str]) -> list[Input]:
    """Each named file, and every visible file under each named folder."""
    found = []
    for name in map(os.fspath, files):
        if name == STANDARD_INPUT or not Path(name).is_dir():
            try:
                found.append(Input(name, named=True))
            except OSError as error:
                raise TagdriftError(f"{_printable(name)}: {error.strerror}") from None
            continue
        inside = list(_walk(Path(name), set()))
        if not inside:
            raise TagdriftError(f"{_printable(name)}: the folder holds no files")
        found += [Input(str(path), named=False) for path in inside]
    for each in found:
        if each.regular and not os.access(each.path, os.R_OK):
            raise TagdriftError(f"{each.source}: {os.strerror(errno.EACCES)}")
    return found


def total_size(files: Sequence[str]) -> int:
    """Bytes on disk; the sizes of all the blocks add up to this."""
    return sum(each.size for each in inputs(files))


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    if folder.resolve() in seen:  # a link back up the tree
        return
    seen.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "__MACOSX")):
            continue
        if path.is_dir():
            yield from _walk(path, seen)
        elif path.is_file():
            yield path


def _printable(path: str) -> str:
    text = os.fsencode(path).decode(errors="replace")
    return "".join(char if char.isprintable() else "\ufffd" for char in text)
