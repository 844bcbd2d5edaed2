from datetime import date, timedelta

import pytest

from benchmarks.world_2020 import SUNDAYS, SURGES, alerts_of, arrivals, falls


@pytest.mark.parametrize("country", SURGES)
def test_coronavirus_reaches_each_country_on_its_day_and_no_fall_is_news(shared_data, country):
    day = SURGES[country]
    around = day - timedelta(3), day + timedelta(3)
    alerts = alerts_of(shared_data, "coronavirus", *around, spans=["day", "drift"])
    assert day in arrivals(alerts, country)
    assert {alert.episode.status for alert in falls(alerts, country)} <= {"ends"}


def test_the_sundays_of_a_television_series_go_quiet_after_the_third(shared_data):
    alerts = alerts_of(shared_data, "doctor", date(2020, 1, 3), date(2020, 3, 3), spans=["day"])
    assert SUNDAYS[0] in arrivals(alerts, "GB")
    assert not arrivals(alerts, "GB") & set(SUNDAYS[3:])
