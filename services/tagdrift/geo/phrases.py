"""Cuts a text's words into the longest phrases that the gazetteer knows."""

from tagdrift.geo.gazetteer import Gazetteer, Kind, Meaning

NUMBER = Meaning(Kind.FILLER)
_UNKNOWN = Meaning(Kind.UNKNOWN)
_EDGE = Meaning(Kind.BREAK)


def cut(gazetteer: Gazetteer, words: list[str]) -> tuple[list[str], list[Meaning]]:
    """Phrases and their meanings, with breaks at both ends so that each has neighbours."""
    known, listed = gazetteer.phrases.get, gazetteer.meanings
    phrases, meanings = [""], [_EDGE]
    start, count = 0, len(words)
    while start < count:
        phrase = words[start]
        start += 1
        index = known(phrase)
        if index is None:
            meaning = _UNKNOWN
            if phrase.isdigit():
                index = gazetteer.zip_codes.get(phrase)
                meaning = NUMBER if index is None else listed[index]
        else:
            meaning = reached = listed[index]
            longer, end = phrase, start
            while reached.continues and end < count:
                longer, end = f"{longer} {words[end]}", end + 1
                if (index := known(longer)) is None:
                    break
                reached = listed[index]
                if reached.kind is not _UNKNOWN.kind:
                    phrase, meaning, start = longer, reached, end
        phrases.append(phrase)
        meanings.append(meaning)
    meanings.append(_EDGE)
    return phrases, meanings
