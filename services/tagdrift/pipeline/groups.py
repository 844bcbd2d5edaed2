"""Named groups of hashtags and keywords, tracked as one."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tagdrift.content.words import Terms
from tagdrift.posts import arrays
from tagdrift.spelling import fold_text

_LINK = re.compile(r"https?://\S+")
# Thai, kana and Han are written without spaces, so a word in them has no boundary to look for.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"


class Groups:
    """A group also takes in the hashtag of its own name, which would else be a second of it."""

    def __init__(self, groups: Mapping[str, Sequence[str]]) -> None:
        self._names = arrays.strings(list(groups))
        self._hashtags = [
            arrays.strings([name, *(member[1:] for member in members if member.startswith("#"))])
            for name, members in groups.items()
        ]
        self._keywords = [
            "|".join(_whole_words(member) for member in members if not member.startswith("#"))
            for members in groups.values()
        ]

    def split(self, hashtags: Terms, texts: pa.StringArray) -> tuple[Terms, Terms]:
        """The mentions of hashtags that are in no group, and those of the groups."""
        alone, rows = np.ones(len(hashtags.numbers), bool), []
        folded = []
        if any(self._keywords):
            folded = [_LINK.sub(" ", fold_text(text)) for text in texts.to_pylist()]
        for members, keywords in zip(self._hashtags, self._keywords, strict=True):
            is_member = arrays.mask(pc.is_in(hashtags.names, members))
            alone &= ~is_member[hashtags.numbers]
            search = re.compile(keywords).search
            found = [row for row, text in enumerate(folded) if search(text)] if keywords else []
            rows.append(np.append(hashtags.rows[is_member[hashtags.numbers]], found))
        numbers = np.repeat(np.arange(len(rows)), np.array(list(map(len, rows)), np.intp))
        return (
            hashtags.keeping(alone),
            Terms(self._names, numbers, np.concatenate([[], *rows]).astype(np.intp)),
        )


def _whole_words(keyword: str) -> str:
    words = r"\s+".join(map(re.escape, keyword.split()))
    if re.search(f"[{_UNSPACED}]", keyword):
        return words
    return rf"(?<![^\W{_UNSPACED}])(?<!@){words}(?![^\W{_UNSPACED}])"
