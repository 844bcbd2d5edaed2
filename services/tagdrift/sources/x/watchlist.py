"""The watchlist, in the language of X's stream rules."""

import regex

from tagdrift.errors import TagdriftError
from tagdrift.settings.rules import Rules

MAX_RULES = 1000
MAX_RULE_CHARACTERS = 1024

# Word characters, and the few marks that X allows inside a hashtag. None is rule syntax.
_HASHTAG = regex.compile(r"#[\w~\u00b7\u05be\u05f3\u05f4\u0f0b\u0f0c\u3003\u301c\u30a0\u30fb]+")


class Watchlist:
    def __init__(self, rules: Rules, operators: str) -> None:
        members = {f"#{name}" for name in rules.watch if name not in rules.groups}
        members.update(*rules.groups.values())
        if not members:
            raise TagdriftError("nothing to listen for: give --watch or --groups")
        self._terms = sorted({_term(member) for member in members})
        self._suffix = "".join(
            f" {part}" for part in (operators, "" if rules.retweets else "-is:retweet") if part
        )
        self.queries = [term + self._suffix for term in self._terms]
        self.rule_values = self._pack()

    def _pack(self) -> list[str]:
        """As few rules as hold every term."""
        room = MAX_RULE_CHARACTERS - _length(f"(){self._suffix}")
        packed: list[str] = []
        for term in self._terms:
            if _length(term) > room:
                raise TagdriftError(
                    f"{term[:40]!r} and x_filter exceed X's {MAX_RULE_CHARACTERS} characters a rule"
                )
            if packed and _length(longer := f"{packed[-1]} OR {term}") <= room:
                packed[-1] = longer
            else:
                packed.append(term)
        if len(packed) > MAX_RULES:
            raise TagdriftError(f"the watchlist needs {len(packed)} rules; X allows {MAX_RULES}")
        return [f"({terms}){self._suffix}" for terms in packed]


def _term(member: str) -> str:
    if member.startswith("#"):
        if not _HASHTAG.fullmatch(member):
            raise TagdriftError(f"cannot listen for {member!r}: it is not a hashtag on X")
        return member
    # X matches a phrase by its words, so what could end the quotes can be left out.
    words = regex.sub(r'["\\\u201c-\u201f\p{Cc}]', " ", member).split()
    if not words:
        raise TagdriftError(f"cannot listen for {member!r}: it has no word")
    return f'"{" ".join(words)}"'


def _length(text: str) -> int:
    """In UTF-16 units, the stricter way to count an emoji."""
    return len(text.encode("utf-16-le")) // 2
