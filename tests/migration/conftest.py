import pytest

from tests.migration.release import Release
from tests.servers.fixtures import skipping_if_missing


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    with skipping_if_missing():
        return Release(tmp_path_factory.mktemp("release"))
