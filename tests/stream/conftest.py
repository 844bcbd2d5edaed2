import pytest

from tests.stream.deployment import Deployment


@pytest.fixture
def deploy(connection, tmp_path):
    """Makes the test's one `Deployment`, with any settings."""
    made = []
    yield lambda **settings: made.append(Deployment(connection, tmp_path, **settings)) or made[-1]
    for deployment in made:
        deployment.__exit__()
