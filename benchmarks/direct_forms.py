"""Each measure and the summary, written straight from the paper with the usual libraries.

They are the baselines of `benchmarks.movement`, and the tests check the product against them.
"""

import functools
import io
import math

import av
import numpy as np
import ot
from scipy import ndimage, stats

from tagdrift.geo import load_geography, tree
from tagdrift.movement import Counts
from tagdrift.movement.ck import ENCODER_OPTIONS
from tagdrift.movement.heat_map import BANDWIDTH_PIXELS, HEIGHT, WIDTH, leaf_pixels


def _authors(frame: Counts) -> np.ndarray:
    return np.repeat(tree().lonlat[: len(frame)], frame, axis=0)


def centroid_km(before: Counts, after: Counts) -> float:
    centres = []
    for frame in before, after:
        lon, lat = np.radians(_authors(frame)).T
        points = np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
        centres.append(points.mean(axis=1))
    return 6371.0088 * math.atan2(np.linalg.norm(np.cross(*centres)), np.dot(*centres))


def hotelling_p(before: Counts, after: Counts) -> float:
    f, g = _authors(before), _authors(after)
    n1, n2 = len(f), len(g)
    pooled = ((n1 - 1) * np.cov(f.T) + (n2 - 1) * np.cov(g.T)) / (n1 + n2 - 2)
    gap = f.mean(axis=0) - g.mean(axis=0)
    t2 = n1 * n2 / (n1 + n2) * gap @ np.linalg.inv(pooled) @ gap
    return stats.f.sf((n1 + n2 - 3) / (2 * (n1 + n2 - 2)) * t2, 2, n1 + n2 - 3)


def emd(before: Counts, after: Counts, *, cancel: bool = False) -> tuple[float, float]:
    """EMD and EMD_log by `ot.emd2`, on the occupied counties. `cancel` drops common mass first."""
    f, g = before / before.sum(), after / after.sum()
    if cancel:
        f, g = np.maximum(f - g, 0), np.maximum(g - f, 0)
    sources, targets = np.flatnonzero(f), np.flatnonzero(g)
    f, g = f[sources], g[targets]
    km = tree().distances_km(sources, targets)
    return ot.emd2(f, g, km, numItermax=10**8), ot.emd2(f, g, np.log1p(km), numItermax=10**8)


def cosine(before: Counts, after: Counts) -> float:
    return before @ after / np.linalg.norm(before) / np.linalg.norm(after)


def heat_map(frame: Counts) -> np.ndarray:
    pixels = leaf_pixels(load_geography("us"))
    histogram = np.bincount(pixels, frame[: len(pixels)], HEIGHT * WIDTH).reshape(HEIGHT, WIDTH)
    kernel = np.rint(1024 * np.exp(-0.5 * (np.arange(-12, 13) / BANDWIDTH_PIXELS) ** 2))
    density = ndimage.convolve1d(histogram, kernel, axis=0, mode="constant")
    density = ndimage.convolve1d(density, kernel, axis=1, mode="constant")
    return 255 - np.rint(density * (255 / density.max())).astype(np.uint8)


def mpeg_file(*pictures: np.ndarray) -> bytes:
    file = io.BytesIO()
    with av.open(file, "w", format="mpeg1video") as container:
        stream = container.add_stream("mpeg1video", rate=25, options=dict(ENCODER_OPTIONS))
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.thread_count = WIDTH, HEIGHT, 1
        for picture in pictures:
            planes = np.vstack([picture, np.full((HEIGHT // 2, WIDTH), 128, np.uint8)])
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, format="yuv420p")))
        container.mux(stream.encode())
    return file.getvalue()


def ck(f: np.ndarray, g: np.ndarray) -> float:
    """CK of two heat maps."""
    sizes = [len(mpeg_file(*video)) for video in ((f, g), (g, f), (f, f), (g, g))]
    return (sizes[0] + sizes[1]) / (sizes[2] + sizes[3]) - 1


def summary_loss(before: Counts, after: Counts, weights: np.ndarray, size: int) -> float:
    """SUM-k's loss. It leaves out finding the regions, which the product also does."""
    children: list[list[int]] = [[] for _ in tree().parent]
    for node, parent in enumerate(tree().parent[:-1].tolist()):
        if tree().role[node] != "coarse":
            children[parent].append(node)
    base, delta = (
        _losses(children, tree().totals(frame).tolist(), tree().totals(weights).tolist(), size)
        for frame in (before, after - before)
    )
    return min(base[j] + delta[size - j] for j in range(size + 1))


def _losses(
    children: list[list[int]], score: list[int], weight: list[float], size: int
) -> list[float]:
    """The paper's recurrence, memoised. A subtree's list of costs ends when its nodes run out."""

    @functools.cache
    def below(node: int, ancestor: int) -> list[float]:
        if not children[node]:
            return [abs(score[node] - score[ancestor] * weight[node] / weight[ancestor])]
        best = [0.0]
        for child in children[node]:
            costs = cost(child, ancestor)
            merged = [math.inf] * min(size + 1, len(best) + len(costs) - 1)
            for spent, child_cost in enumerate(costs):
                for j, others_cost in enumerate(best[: size + 1 - spent], spent):
                    if child_cost + others_cost < merged[j]:
                        merged[j] = child_cost + others_cost
            best = merged
        return best

    def cost(node: int, ancestor: int) -> list[float]:
        ignore, include = [*below(node, ancestor), math.inf], [math.inf, *below(node, node)]
        return list(map(min, ignore, include))[: size + 1]

    return below(len(children) - 1, len(children) - 1)
