"""Keeps a replay from replacing any file that is not an earlier replay's own."""

import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import msgspec

from tagdrift.errors import TagdriftError
from tagdrift.replay import outputs
from tagdrift.store.embedded import EmbeddedStore

_NOTE = "files"
_WRITTEN = (outputs.ALERTS, outputs.REJECTS, outputs.REPORT, outputs.SCORES, outputs.TOTALS)


def sign(folder: Path, store: EmbeddedStore) -> None:
    """Notes in the store what the files beside it hold."""
    digests = {name: _digest(folder / name) for name in _WRITTEN if (folder / name).exists()}
    store.put_note(_NOTE, msgspec.json.encode(digests))


def replaceable(out: Path, inputs: Sequence[str]) -> list[Path]:
    """The files of an earlier replay in `out`. Refuses an input or a stranger's file among them."""
    present = [out / name for name in (*_WRITTEN, outputs.FRAMES) if (out / name).exists()]
    for given in map(Path, inputs):
        for file in present if given.exists() else ():
            if given.samefile(file):
                raise TagdriftError(f"the replay would replace its input {file}: use another --out")
    digests = _signed(out / outputs.FRAMES)
    for file in present:
        if digests is None or not _is_ours(file, digests):
            raise TagdriftError(
                f"{file} is not as a replay wrote it, and would be replaced:"
                " move it, or use another --out"
            )
    # The plot shows the scores that are being replaced.
    return present + [plot for plot in [out / outputs.PLOT] if present and plot.exists()]


def _is_ours(file: Path, digests: dict[str, str]) -> bool:
    if file.name == outputs.FRAMES:
        return True
    if digests:
        return digests.get(file.name) == _digest(file)
    return file.name != outputs.REPORT or b"tagdrift" in file.read_bytes()  # format 1 signed none


def _signed(frames: Path) -> dict[str, str] | None:
    """None unless this is a replay's store, of any format."""
    try:
        with closing(sqlite3.connect(f"{frames.absolute().as_uri()}?mode=ro", uri=True)) as db:
            tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
            if not tables >= {"days", "blobs"}:
                return None
            query = "SELECT data FROM notes WHERE name = ?"
            row = db.execute(query, [_NOTE]).fetchone() if "notes" in tables else None
    except sqlite3.DatabaseError:
        return None
    return msgspec.json.decode(row[0], type=dict[str, str]) if row else {}


def _digest(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()
