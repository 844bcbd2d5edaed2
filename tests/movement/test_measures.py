"""Centroid, Hotelling, cosine and CK, against their direct forms and known cases."""

import io
import math

import av
import numpy as np
import pytest

from benchmarks import direct_forms as direct
from tagdrift.geo import tree
from tagdrift.movement import measure
from tagdrift.movement.heat_map import heat_map, leaf_pixels
from tests.movement.measured_frames import (
    BOSTON,
    HOUSTON,
    LOS_ANGELES,
    NEW_YORK,
    US,
    frame,
    km,
    random_pair,
)


@pytest.mark.parametrize("seed", range(20))
def test_scores_equal_their_direct_forms(seed):
    pair = random_pair(seed)
    scores = measure(US, *pair)
    assert scores.centroid_km == pytest.approx(direct.centroid_km(*pair), rel=1e-9)
    assert scores.hotelling_p == pytest.approx(direct.hotelling_p(*pair), rel=1e-9, abs=0)
    assert scores.cosine == pytest.approx(direct.cosine(*pair), rel=1e-9)
    assert scores.ck == pytest.approx(direct.ck(*map(direct.heat_map, pair)), rel=1e-9)


@pytest.mark.parametrize(
    ("start", "end", "bearing"),
    [(NEW_YORK, BOSTON, 53), (BOSTON, NEW_YORK, 235), (LOS_ANGELES, HOUSTON, 96)],
)
def test_the_centroid_follows_the_great_circle(start, end, bearing):
    scores = measure(US, frame({start: 30}), frame({end: 50}))
    assert scores.centroid_km == pytest.approx(km(start, end))
    assert scores.bearing_deg == pytest.approx(bearing, abs=2)


def test_hotelling_keeps_its_order_where_p_underflows():
    before, after = random_pair(0)
    sure, surer = (measure(US, before * scale, after * scale) for scale in (1000, 2000))
    assert sure.hotelling_p == surer.hotelling_p == 0
    assert surer.hotelling_log10_p < sure.hotelling_log10_p < -400
    assert surer.hotelling_t2 > sure.hotelling_t2


def test_hotelling_tells_near_from_far_between_one_county_frames():
    short, long = (
        measure(US, frame({BOSTON: 30}), frame({to: 30})) for to in (NEW_YORK, LOS_ANGELES)
    )
    assert -math.inf < long.hotelling_log10_p < short.hotelling_log10_p < -10


def test_a_heat_map_is_darkest_where_most_post_and_fades_around_it():
    picture = heat_map(US, frame({HOUSTON: 20, BOSTON: 10})).ravel()
    houston, boston = leaf_pixels(US)[[tree().index[HOUSTON], tree().index[BOSTON]]]
    assert (picture[houston], picture[0]) == (0, 255)
    assert picture[boston] == pytest.approx(127.5, abs=1)
    assert 0 < picture[houston + 1] < picture[houston + 2] < 255


def test_the_insets_overlap_neither_the_mainland_nor_each_other():
    states = np.array([region.state for region in tree().regions[: tree().leaf_count]])
    parts = states == "AK", states == "HI", ~np.isin(states, ["AK", "HI"])
    inked = [heat_map(US, part.astype(np.int64)) < 250 for part in parts]
    assert np.sum(inked, axis=0).max() == 1


def test_ck_sizes_are_of_an_mpeg1_video_whose_second_picture_is_predicted():
    pictures = [heat_map(US, counts) for counts in random_pair(0)]
    with av.open(io.BytesIO(direct.mpeg_file(*pictures)), format="mpegvideo") as video:
        decoded = list(video.decode())
        assert video.streams[0].codec_context.name == "mpeg1video"
    assert [picture.key_frame for picture in decoded] == [True, False]
    for picture, original in zip(decoded, pictures, strict=True):
        assert np.abs(picture.to_ndarray()[: len(original)] - original.astype(int)).mean() < 2
