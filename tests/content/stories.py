"""Seeded posts about a few invented stories."""

import random

STORIES = {
    "flood": "river levee flood evacuate water bridge rain sandbags crest downtown rescue boats",
    "concert": "concert stadium tickets encore guitar setlist crowd tour singer stage lights band",
    "election": "ballot polls senator votes county recount turnout debate precinct mayor race win",
}
CHATTER = [f"word{number}" for number in range(400)]


def posts_about(sizes, seed=0, suffix=""):
    """Shuffled texts, and the story of each."""
    draw = random.Random(seed)
    stories = [story for story, size in sizes.items() for _ in range(size)]
    draw.shuffle(stories)
    words = (
        [*draw.sample(STORIES[story].split(), 4), *draw.sample(CHATTER, 4)] for story in stories
    )
    return [" ".join(post) + suffix for post in words], stories
