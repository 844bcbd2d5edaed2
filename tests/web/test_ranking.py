import random
from collections import Counter

from tagdrift.pipeline.topic import Topic
from tagdrift.replay.outputs import open_replay
from tagdrift.web import ranking
from tagdrift.web.ranking import TopicFilter
from tagdrift.web.read_model import ReadModel
from tests.streams import TULSA, day, tweet
from tests.web.reports import report_of


def test_the_list_counts_every_day_and_keeps_what_its_filter_keeps(tmp_path, monkeypatch):
    monkeypatch.setattr(ranking, "_MERGE_ROWS", 20)
    draw = random.Random(0)
    uses = [(draw.randrange(0, 800, 40), "".join(draw.choices("aıb", k=3))) for _ in range(200)]
    report = report_of(tmp_path, [tweet(number, 12, TULSA, f"#{name}") for number, name in uses])
    model, totals = ReadModel(*open_replay(report.parent), {}), Counter(name for _, name in uses)
    for search, prefix, name in [("", "", ""), ("ıb", "", ""), ("b", "a", ""), ("", "", "aba")]:
        wanted = TopicFilter(search, prefix, name, ["hashtag"])
        listed = model.topics(wanted, 100)["topics"]
        expected = {own: n for own, n in totals.items() if wanted.keeps(Topic("hashtag", own))}
        assert {card.hashtag: card.count for card in listed} == expected != {}
        assert [card.count for card in listed] == sorted(expected.values(), reverse=True)


def test_a_list_that_stops_early_says_where_and_its_pages_agree(report):
    model = ReadModel(*open_replay(report.parent), {}, ranked_posts=200)
    listed = model.topics(TopicFilter(name="rare"), 1)
    page = model.history(Topic("hashtag", "rare"))
    assert listed["since"] == page["since"] == day(1)
    assert listed["topics"][0].count == page["total"] == 25 + 35
