"""The CK measure (Campana and Keogh 2010; Ruiz et al. 2013, section 3.3), on real MPEG-1."""

from fractions import Fraction

import numpy as np

from tagdrift.movement.counts import Counts
from tagdrift.movement.heat_map import HEIGHT, WIDTH, heat_map


def ck(before: Counts, after: Counts) -> float:
    import av

    grey = np.full((HEIGHT // 2, WIDTH), 128, np.uint8)
    f, g = (np.vstack([heat_map(frame), grey]) for frame in (before, after))

    def size(*pictures):
        encoder = av.CodecContext.create("mpeg1video", "w")
        encoder.width, encoder.height, encoder.pix_fmt = WIDTH, HEIGHT, "yuv420p"
        encoder.time_base, encoder.thread_count = Fraction(1, 25), 1
        encoder.options = {"qmin": "4", "qmax": "4", "sc_threshold": "1000000000"}
        frames = [av.VideoFrame.from_ndarray(p, format="yuv420p") for p in pictures]
        return sum(packet.size for frame in [*frames, None] for packet in encoder.encode(frame))

    return (size(f, g) + size(g, f)) / (size(f, f) + size(g, g)) - 1
