import pytest

from tests.stream.deployment import Deployment


@pytest.fixture
def deploy(connection, tmp_path):
    """Makes the test's one `Deployment`, with any settings. Days are UTC's unless they say."""
    made = []

    def deploy(day_start=0, **settings):
        made.append(Deployment(connection, tmp_path, day_start=day_start, **settings))
        return made[-1]

    yield deploy
    for deployment in made:
        deployment.__exit__()
