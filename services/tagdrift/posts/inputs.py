"""Lists what there is to read: files, folders, zip files' members, standard input and tables."""

import errno
import functools
import io
import lzma
import os
import sys
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import IO, Any

from tagdrift.errors import TagdriftError
from tagdrift.posts import compression, limits
from tagdrift.posts.tables import columnar

STANDARD_INPUT = "-"
_ROW_BYTES = 150  # about what a table's row would take in a file
_HIDDEN = (".", "__MACOSX")
_ARCHIVE_SUFFIXES = {
    *(".json", ".jsonl", ".ndjson", ".geojson", ".csv", ".tsv", ".parquet", ".arrow", ".feather"),
    *(".gz", ".bz2", ".xz", ".zst", ".zip", ".tar", ".7z", ".xlsx", ".xls", ".rds", ".pkl"),
}
_UNZIPPABLE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    RuntimeError,
    OSError,
    ValueError,
)


@dataclass
class Input:
    """One file or pipe. It can be read from its start many times, and the last time in full."""

    source: str
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    named: bool = True  # by the user, and not merely found in a folder
    size: int = 0
    piped: bool = False
    path: Path | None = None  # of a plain file, which any process can read a part of
    table: Any = None  # in place of a file
    consumed: int = 0  # bytes of the file itself
    damage: str | None = None  # why the stream ended early
    _pipe: Iterator[bytes] | None = None
    _held: list[bytes] = field(default_factory=list)

    @property
    def looks_like_archive(self) -> bool:
        return PurePath(self.source).suffix.lower() in _ARCHIVE_SUFFIXES

    def pieces(self, *, last_time: bool = False) -> Generator[bytes]:
        if not self.piped:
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

    def first(self, size: int, lines: int | None = None) -> Iterator[bytes]:
        """The first pieces, until they hold this many bytes or lines."""
        for piece in self.pieces():
            yield piece
            size -= len(piece)
            if size <= 0 or (lines is not None and (lines := lines - piece.count(b"\n")) <= 0):
                return

    def _decompressed(self) -> Iterator[bytes]:
        self.consumed, self.damage, produced = 0, None, 0
        try:
            for piece in compression.expand(self._stored()):
                _check_expansion(self.source, produced := produced + len(piece), self.consumed)
                yield piece
        except compression.DamagedError as error:
            self.damage = str(error)

    def _stored(self) -> Iterator[bytes]:
        try:
            with self.open() as file:
                while data := file.read(compression.PIECE_BYTES):
                    if not self.consumed and data.startswith(compression.MAGIC):
                        self.path = None
                    self.consumed += len(data)
                    yield data
        except _UNZIPPABLE as error:
            raise compression.DamagedError(
                f"the file cannot be read from here ({error!s:.200})"
            ) from None


def inputs(files: Sequence[Any]) -> list[Input]:
    """Each table and named file, and every visible file in each folder and zip file."""
    found = []
    for number, given in enumerate(files, 1):
        if columnar.is_table(given):
            size = _ROW_BYTES * getattr(given, "shape", [0])[0]
            found.append(Input(f"table {number}", io.BytesIO, size=size, table=given))
        elif not isinstance(given, str | os.PathLike):
            raise TagdriftError(f"a {type(given).__name__} is neither a path nor a table")
        elif os.fspath(given) == STANDARD_INPUT:
            found.append(Input("standard input", lambda: nullcontext(sys.stdin.buffer), piped=True))
        else:
            try:
                inside = list(_walk(Path(given), set(), named=True))
            except OSError as error:
                raise TagdriftError(
                    f"{_printable(error.filename or given)}: {error.strerror}"
                ) from None
            if not inside:
                raise TagdriftError(f"{_printable(given)} holds no files")
            found += inside
    return found


def total_size(files: Sequence[Any]) -> int:
    """About as many bytes as there are to read; the sizes of all the blocks add up to this."""
    return sum(each.size for each in inputs(files))


def _walk(path: Path, seen: set[Path], *, named: bool) -> Iterator[Input]:
    if path.is_dir():
        if path.resolve() not in seen:  # or else it is a link back up the tree
            seen.add(path.resolve())
            for inner in sorted(path.iterdir()):
                if not inner.name.startswith(_HIDDEN) and (inner.is_dir() or inner.is_file()):
                    yield from _walk(inner, seen, named=False)
        return
    size, opened = path.stat().st_size, lambda: path.open("rb")
    if not os.access(path, os.R_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
    if not path.is_file():
        yield Input(_printable(path), opened, named, piped=True)
    else:
        yield from _members(path) or [
            Input(_printable(path), opened, named, size, path=path.resolve())
        ]


def _members(path: Path) -> list[Input]:
    """What a zip file holds; nothing if this is no zip file, or is a workbook."""
    status, members = path.stat(), []
    with path.open("rb") as file, suppress(*_UNZIPPABLE):
        if file.read(2) == b"PK":
            members = _zip(path, status.st_mtime_ns).infolist()
    if {"[Content_Types].xml", "mimetype"} & {member.filename for member in members}:
        return []
    _check_expansion(_printable(path), sum(member.file_size for member in members), status.st_size)
    visible = [
        each
        for each in members
        if not each.is_dir()
        and not any(part.startswith(_HIDDEN) for part in PurePath(each.filename).parts)
    ]

    def member(info: zipfile.ZipInfo) -> Input:
        source = _printable(f"{path}/{info.filename}")
        return Input(
            source,
            lambda: _zip(path, status.st_mtime_ns).open(info),
            len(visible) == 1,
            info.file_size,
        )

    return list(map(member, sorted(visible, key=lambda info: info.filename)))


@functools.lru_cache(maxsize=2)
def _zip(path: Path, changed_ns: int) -> zipfile.ZipFile:
    """Remembered, since to open one is to read the list of all its members."""
    return zipfile.ZipFile(path)


def _check_expansion(source: str, expanded: int, stored: int) -> None:
    if expanded > limits.EXPANSION_FREE_BYTES + limits.EXPANSION * stored:
        raise TagdriftError(
            f"{source} expands more than {limits.EXPANSION:,} times; "
            "if it really holds posts, decompress it first"
        )


def _printable(path: str | os.PathLike[str]) -> str:
    text = os.fsencode(path).decode(errors="replace")
    return "".join(char if char.isprintable() else "\ufffd" for char in text)
