import csv
import lzma

import numpy as np
import pytest

from tagdrift.geo import Geotagger, tree
from tagdrift.geo.grid import US, grid


@pytest.fixture
def geotagger():
    return Geotagger()


@pytest.fixture(scope="session")
def fips():
    """Turns nodes into FIPS codes, and -1 into None."""
    return lambda counties: [tree().regions[c].id if c >= 0 else None for c in counties]


@pytest.fixture(scope="session")
def bundled_shapes():
    return grid(US).boundaries.shapes(np.arange(tree().exact_count, dtype=np.int16))


@pytest.fixture(scope="session")
def shared_rows(shared_data):
    def rows(name):
        with lzma.open(shared_data / name, "rt", encoding="utf-8-sig", newline="") as file:
            yield from csv.DictReader(file)

    return rows
