import pytest

from tagdrift.posts import streams, survey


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
    monkeypatch.setattr(streams, "_PIECE_BYTES", 512)
    monkeypatch.setattr(survey, "_block_bytes", lambda size, records: 1500)
