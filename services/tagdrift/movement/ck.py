"""The CK measure (Campana and Keogh 2010; Ruiz et al. 2013, section 3.3), on real MPEG-1.

    CK(f, g) = (size(f, g) + size(g, f)) / (size(f, f) + size(g, g)) - 1

where size is the bytes of a two-picture video of the frames' heat maps.
"""

from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from tagdrift.geo import Geography
from tagdrift.movement.counts import Floats
from tagdrift.movement.heat_map import HEIGHT, WIDTH, heat_map

if TYPE_CHECKING:
    from av import VideoFrame

_FRAME_TIME = Fraction(1, 25)
_NO_COLOUR = np.full((HEIGHT // 2, WIDTH), 128, np.uint8)

ENCODER_OPTIONS = {
    # One quantiser, so that size follows the content and not a bit rate.
    "qmin": "2",
    "qmax": "2",
    # The second picture is always predicted from the first, however unlike it.
    "sc_threshold": "1000000000",
    # The default transforms round differently on different processors.
    "dct": "int",
    "idct": "simple",
    "flags": "+bitexact",
}


def ck(geography: Geography, before: Floats, after: Floats) -> float:
    """0 for frames that look the same, and towards 1 as one is less help in drawing the other."""
    import av

    f, g = (
        av.VideoFrame.from_numpy_buffer(
            np.concatenate([heat_map(geography, frame), _NO_COLOUR]), "yuv420p"
        )
        for frame in (before, after)
    )
    return max(0.0, (_size(f, g) + _size(g, f)) / (_size(f, f) + _size(g, g)) - 1)


def _size(first: "VideoFrame", second: "VideoFrame") -> int:
    import av

    # A used encoder starts its motion search from the last video's, which changes the size.
    encoder = av.CodecContext.create("mpeg1video", "w")
    encoder.width, encoder.height, encoder.pix_fmt = WIDTH, HEIGHT, "yuv420p"
    encoder.time_base, encoder.thread_count = _FRAME_TIME, 1
    encoder.options = dict(ENCODER_OPTIONS)
    packets = []
    for number, picture in enumerate((first, second)):
        picture.pts = number
        packets += encoder.encode(picture)
    return sum(packet.size for packet in packets + encoder.encode(None))
