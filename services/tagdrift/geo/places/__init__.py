"""Text to a place of the gazetteer, and a place to a leaf of any geography.

Every step takes a whole batch of texts at once: `words`, `phrases`, `mentions`, `parser`, `leaves`.
"""
