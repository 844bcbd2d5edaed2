"""Named groups of hashtags and keywords, tracked as one."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from tagdrift.pipeline.runs import Rows


class Groups:
    def __init__(self, groups: Mapping[str, Sequence[str]]) -> None:
        self._names_of: dict[str, list[str]] = defaultdict(list)
        self._keywords: dict[str, re.Pattern[str]] = {}
        for name, members in groups.items():
            for hashtag in (member[1:] for member in members if member.startswith("#")):
                self._names_of[hashtag].append(name)
            if words := [_whole_words(member) for member in members if not member.startswith("#")]:
                self._keywords[name] = re.compile("|".join(words))

    def apply(self, hashtags: list[str], rows: Rows, texts: list[str]) -> tuple[list[str], Rows]:
        """Mentions with each member replaced by its groups, plus one for each keyword found."""
        if not self._names_of and not self._keywords:
            return hashtags, rows
        mentions = [
            (name, row)
            for hashtag, row in zip(hashtags, rows.tolist(), strict=True)
            for name in self._names_of.get(hashtag, (hashtag,))
        ]
        if self._keywords:
            folded = [_LINK.sub(" ", unicodedata.normalize("NFKC", t).casefold()) for t in texts]
            for name, pattern in self._keywords.items():
                mentions += [(name, row) for row, text in enumerate(folded) if pattern.search(text)]
        return [name for name, _ in mentions], np.array([row for _, row in mentions], np.intp)


_LINK = re.compile(r"https?://\S+")
# Thai, kana and Han are written without spaces, so a word in them has no boundary to look for.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"


def _whole_words(keyword: str) -> str:
    words = r"\s+".join(map(re.escape, keyword.split()))
    if re.search(f"[{_UNSPACED}]", keyword):
        return words
    return rf"(?<![^\W{_UNSPACED}])(?<!@){words}(?![^\W{_UNSPACED}])"
