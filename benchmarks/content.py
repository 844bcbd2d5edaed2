"""Choosing posts beside sumy's LexRank, and how clustering and choosing grow with their input."""

import re
import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.harness import Row, timed
from tagdrift.content import METHODS, cluster, explain, select

MEAN_EVENT = 412  # posts, in Becker et al.


def stream(posts: int, topics: int, seed: int = 0) -> list[str]:
    """Tweet-sized texts about `topics` at a time, which come and go; new words never stop."""
    random = np.random.default_rng(seed)
    topic = random.integers(topics, size=posts) + np.arange(posts) // 1_000
    on_topic = topic[:, None] * 100 + random.zipf(1.3, (posts, 6)) % 100
    chatter = random.zipf(1.1, (posts, 7)) % 10**7
    template = "The t{} t{} in #t{}: t{} t{} of t{} w{} w{} w{} and w{} w{} w{} https://t.co/{}"
    return [template.format(*words.tolist()) for words in np.hstack([on_topic, chatter])]


class _Words:
    """Sumy's own tokenizer needs a download from NLTK, and is slower than this one."""

    language = "english"

    def to_words(self, sentence: str) -> list[str]:
        return re.findall(r"\w+", re.sub(r"https?:\S+", "", sentence))


def sumy_lexrank(texts: list[str], top: int = 5) -> list[str]:
    from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
    from sumy.summarizers.lex_rank import LexRankSummarizer
    from sumy.utils import get_stop_words

    summarizer = LexRankSummarizer()
    summarizer.stop_words = get_stop_words("english")
    document = ObjectDocumentModel([Paragraph([Sentence(text, _Words()) for text in texts])])
    return [str(sentence) for sentence in summarizer(document, top)]


def _choosing() -> Iterator[Row]:
    texts = stream(MEAN_EVENT, topics=4)
    peer_s, peer_picks = timed(partial(sumy_lexrank, texts), repeat=2)
    # Sumy's graph is unweighted, so the two agree on what is central but not on the exact order.
    central = select(texts, top=MEAN_EVENT // 4, method="lexrank").posts
    assert set(peer_picks) <= {texts[post] for post in central}
    for method in METHODS:
        ours_s, _ = timed(partial(select, texts, method=method), repeat=10)
        yield Row(
            f"Choose 5 of {MEAN_EVENT} posts, {method}",
            f"{ours_s * 1e3:.1f} ms",
            f"sumy's LexRank, {peer_s * 1e3:.0f} ms",
            peer_s / ours_s,
            at_least=50,
        )
    texts = stream(500, topics=4)
    ours_s, _ = timed(partial(explain, texts, [False] * len(texts)), repeat=10)
    yield Row("Cluster 500 posts and choose an alert's five", "", "", ours_s * 1e3, " ms")


def _large_event() -> Iterator[Row]:
    texts = [f"#shared {text}" for text in stream(50_000, topics=1)]
    dense_mb = 8 * len(texts) ** 2 / 1e6
    for method in METHODS:
        ours_s, _ = timed(partial(select, texts, method=method), repeat=1)
        tracemalloc.start()
        select(texts, method=method)
        peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        yield Row(
            f"Choose from 50,000 posts that all share a term, {method}: peak memory",
            f"{ours_s:.2f} s",
            f"a dense matrix, {dense_mb:,.0f} MB",
            peak_mb,
            " MB",
        )


def _clustering() -> Iterator[Row]:
    texts = stream(1_000_000, topics=100)
    # The short run is timed on both sides of the long one, so that drift in the machine cancels.
    (before_s, _), (large_s, labels), (after_s, _) = (
        timed(partial(list, cluster(texts[:posts])), repeat=1)
        for posts in (100_000, len(texts), 100_000)
    )
    small_s = (before_s + after_s) / 2
    topics = [text.split()[1][:-2] for text in texts]  # a term's number, less its last two digits
    assert normalized_mutual_info_score(topics, labels) > 0.9
    yield Row(
        "Cluster 1M posts",
        f"{large_s:.1f} s",
        f"100,000 posts, {small_s:.2f} s",
        large_s / small_s,
        at_most=12,
    )


def run() -> Iterator[Row]:
    yield from _choosing()
    yield from _large_event()
    yield from _clustering()
