"""The one spelling under which a hashtag or word is counted. It imports nothing heavy."""

import unicodedata


def fold(hashtag: str) -> str:
    """A hashtag's or word's spelling, without any '#' before it.

    >>> fold("#Straße")
    'strasse'
    """
    return fold_text(hashtag).strip().lstrip("#").strip()


def fold_text(text: str) -> str:
    """Any text in that spelling, with its '#' signs and spaces kept."""
    once = unicodedata.normalize("NFKC", text).casefold()
    # Folding can leave letters and accents that compose, and the answer must fold to itself.
    return unicodedata.normalize("NFKC", once).casefold()
