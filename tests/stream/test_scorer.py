from datetime import date
from types import SimpleNamespace

from tagdrift.pipeline import Period
from tagdrift.stream.scorer import _limit

MONDAY, TUESDAY = date(2024, 3, 4), date(2024, 3, 5)


def test_a_day_that_closed_while_the_state_was_read_is_not_passed_over_unmeasured():
    state = SimpleNamespace(closed_at_ms={MONDAY: 1}, tidied=TUESDAY.toordinal())
    assert _limit(state, "measure") == Period(MONDAY).number
