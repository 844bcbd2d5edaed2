"""The posts behind findings: which topics share them, and which of them to show."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tagdrift.content import explain
from tagdrift.geo import Tree
from tagdrift.pipeline import runs
from tagdrift.pipeline.alert import AlertPost
from tagdrift.pipeline.mentions import Mentions
from tagdrift.pipeline.records import Finding
from tagdrift.pipeline.runs import Rows
from tagdrift.pipeline.topic import STREAM, Topic

SAMPLE_SIZE = 500  # about the mean event of Becker et al.; more costs time and changes little
POSTS_CHOSEN = 10  # more than are shown, since some may be deleted
_SHARED_POSTS = 0.25  # of the smaller topic's
_OF_THE_STREAM = 0.15
_LEAST_SHARED = 3
_RETWEET_OPENING = 60  # characters: archives cut retweets short at various lengths


class Examples(NamedTuple):
    posts: dict[int, AlertPost]  # by key, best first
    one_retweet: float  # the share of the place's voices that retweet one and the same post


class Evidence:
    """The posts of some topics in one period."""

    def __init__(self, tree: Tree, mentions: Mentions, topics: Iterable[Topic]) -> None:
        self._tree, self._mentions = tree, mentions
        keys = np.array([topic.key for topic in topics], np.uint64)
        found = mentions.of(lambda listed: np.isin(listed, keys))
        self._posts = {
            int(found.keys[at]): found.post[part] for at, part in runs.slices(found.topic)
        }

    def together(self, finding: Finding, topic: Topic) -> bool:
        """Whether the two topics are in the same posts, where the finding gained."""
        voice = self._mentions.posts.voice
        own, other = (self._within(finding, each) for each in (finding.topic, topic))
        shared, *sizes = (
            len(runs.starts(voice[p])) for p in (np.intersect1d(own, other), own, other)
        )
        if STREAM in (finding.topic, topic):  # every post is the stream's
            return shared >= _OF_THE_STREAM * max(sizes)
        return shared >= max(_SHARED_POSTS * min(sizes), _LEAST_SHARED)

    def examples(self, finding: Finding, words: Sequence[Topic]) -> Examples:
        """From the post that placed each voice where it gained; for the stream, with `words`."""
        table = self._mentions.posts
        posts = self._posts.get(finding.topic.key, np.empty(0, np.intp))
        if words and finding.topic == STREAM:
            posts = np.unique(np.concatenate([self._within(finding, word) for word in words]))
        posts = posts[runs.starts(table.voice[posts])]
        posts = posts[finding.changed.place(self._tree)[table.leaf[posts]]]
        # The least hashes are a fair sample, and the same one whatever order the posts came in.
        posts = posts[runs.scramble(table.rows["key"][posts]).argsort()[:SAMPLE_SIZE]]
        texts = self._mentions.texts(posts)
        ordered = sorted(texts, key=lambda post: table.rows[["time_ms", "key"]][post].item())
        rows = table.rows[ordered]
        said = [texts[post][1] for post in ordered]
        places = [self._tree.regions[node].name for node in finding.changed.gained]
        chosen = {}
        for pick in explain(said, rows["retweet"].tolist(), POSTS_CHOSEN, places):
            row, (post_id, text) = rows[pick.index], texts[ordered[pick.index]]
            url = f"https://x.com/i/status/{post_id}" if row["has_x_id"] else None
            chosen[int(row["key"])] = AlertPost(post_id, url, pick.terms, text)
        retweets = Counter(said[at][:_RETWEET_OPENING] for at in np.flatnonzero(rows["retweet"]))
        return Examples(chosen, max(retweets.values(), default=0) / max(len(said), 1))

    def _within(self, finding: Finding, topic: Topic) -> Rows:
        posts = self._posts.get(topic.key, np.empty(0, np.intp))
        return posts[finding.changed.place(self._tree)[self._mentions.posts.leaf[posts]]]
