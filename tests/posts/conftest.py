import pytest

from tagdrift.posts import compression
from tagdrift.posts.detect import json_files, tables


@pytest.fixture
def saved(tmp_path):
    """Writes a file and gives its path."""

    def save(content, name="posts"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def small_blocks(monkeypatch):
    """So that a file of a few kilobytes is cut in many places."""
    monkeypatch.setattr(compression, "PIECE_BYTES", 512)
    for module in (json_files, tables):
        monkeypatch.setattr(module, "block_bytes", lambda *sizes: 1500)
