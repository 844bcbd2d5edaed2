"""The posts that say why a hashtag moved."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple


class Pick(NamedTuple):
    """A chosen text, by its index, and the top terms of its cluster."""

    index: int  # type: ignore[assignment]
    terms: list[str]


def explain(texts: Sequence[str], retweet: Sequence[bool], top: int = 5) -> list[Pick]:
    """Up to `top` distinct texts that share the most words with the others."""
    words = [tuple(dict.fromkeys(re.findall(r"\w{4,}", text.casefold()))) for text in texts]
    counts = Counter(word for post in words for word in post)
    terms = [word for word, _ in counts.most_common(5)]
    first = {post: index for index, post in reversed(list(enumerate(words))) if post}
    best = sorted(first, key=lambda post: (-sum(map(counts.__getitem__, post)), first[post]))
    return [Pick(first[post], terms) for post in best[:top]]
