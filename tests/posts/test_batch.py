import numpy as np
import pytest

from tagdrift.posts import Reject
from tagdrift.posts.batch import Batch
from tests.posts.samples import decoded, shown, v1


@pytest.mark.parametrize("rows", [[], [2], [3, 0, 3, 1], np.array([True, False, False, True])])
def test_hashtags_and_places_follow_their_posts(rows):
    place = [v1()["place"] | {"full_name": name} if name else None for name in ("A", "", "C", "D")]
    batch = decoded(
        *(v1(id_str=str(n), entities=None, text=f"#t{n} " * n, place=place[n]) for n in range(4))
    )
    taken = Batch(batch.posts.take(rows), 0, [], [])
    assert shown(taken) == np.array(shown(batch))[rows].tolist()


def test_a_reject_prints_no_control_characters():
    assert str(Reject("é.csv", 3, "bad \x1b[2J\n")) == "é.csv:3: bad \\x1b[2J\\n"
