"""What simulated posts say. `[a|b]` is a choice; every band, team and storm is made up."""

import re

from numpy.random import Generator

from tagdrift.simulate.truth import Kind

EVENT_HASHTAGS: dict[Kind, list[str]] = {
    "tour": ["papermoontour", "lowtidelive", "neonorchardtour", "slowcometlive"],
    "storm": ["stormalder", "stormbirch", "stormcedar", "stormdogwood"],
    "split": ["gootters", "heronsnation", "gobadgerhawks", "pikesbasketball"],
    "spread": ["pickletoast", "stairchallenge", "tinylibrary", "cloudcoffee"],
}

EVERYDAY_WORDS = """
    coffee music love tbt jobs fitness travel food news art dogs cats books gaming photography
    nature sunset fashion family movies running baseball tech pizza weekend yoga garden science
    history crafts podcast hiking tacos school soccer baking poetry design health comedy fishing
    cycling vinyl brunch camping chess birds theater startup volunteer
"""
LOCAL_WORDS = "traffic eats weather jobs life news events homes"

_OPENERS = "[||||Wow. |Okay, |Update: |Honestly, |Well, |Just in: ]"
_CLOSERS = "[.|.|.|.|!|!!|...|. Unreal.|. More soon.|. Pass it on.| 👀| 🙌]"

# Each kind has a few topics, each told in a few ways with words in common.
TOPICS: dict[Kind, list[str]] = {
    "tour": [
        "the line [outside|for] the {city} arena [wraps around the block|is four blocks long] and "
        "doors [open at 7|don't open for two hours|just opened]",
        "doors [are open|open soon] at the arena in {city}, and the line is [moving fast|huge]",
        "[two|three|spare] tickets for tonight's {city} show, [floor|balcony|section 112], "
        "[face value|can't make it|message me]",
        "tonight's {city} show is sold out, [last|final|extra] tickets went in [5|10|20] minutes",
        "the [acoustic|surprise|three-song] encore had the whole {city} crowd [singing|in tears|"
        "on its feet]",
        "best setlist of the tour: {city} got [two new songs|the whole first album] and an encore",
    ],
    "storm": [
        "power is out [across|in much of|north of] {city}, crews say [12,000|30,000|45,000] homes "
        "may be dark until [tonight|morning|Friday]",
        "we lost power [an hour ago|at noon|again] in {city}, [trees and lines|lines] are down "
        "[on our street|everywhere]",
        "roads [into|around|south of] {city} are [flooded|closed by high water], [police|officials]"
        " ask drivers to [stay home|turn around]",
        "[two|three|four] feet of water on the [highway|underpass] near {city}, roads closed",
        "{city} schools are closed [today|tomorrow], and shelters are open at [the high school|"
        "the fairgrounds|three churches]",
        "the {city} shelter needs [blankets|volunteers|bottled water], open [all night|until 10]",
    ],
    "split": [
        "road game in {city} tonight, tip-off at [7|7:30|8], and [half|a third of] the arena is "
        "visiting fans",
        "[drove|flew|took the bus] to {city} for the road game with [the family|200 other fans]",
        "[overtime|double overtime] in {city}, tied at [88|97|104] after a [late|half-court] shot",
        "what a finish in {city}: won by [one|two|three] in overtime on a last shot",
        "the referees in {city} [missed|blew] [that foul call|another foul call] in the "
        "[third|fourth] quarter",
    ],
    "spread": [
        "finally tried the trend that started in {city}, [took three attempts|worth the hype|"
        "the kids loved it]",
        "[my whole office|everyone at school|our whole street] tried the {city} trend [today|"
        "this morning]",
        "[our|the] local news ran a story on how a {city} craze went [national|viral] in "
        "[two|three] days",
        "a [beginner's|quick|step by step] guide with video, [five|ten] minutes and "
        "[no skill|nothing special] needed",
    ],
}

CHATTER = [
    "[can't stop thinking about|still talking about|so ready for|not over] [this|last night|"
    "the weekend|what comes next|that photo]",
    "[anyone|who else is] [following this|up early|going later|seeing this] [today|tonight|"
    "this week|right now]",
    "[new|short|long|honest] [post|thread|review|video] is up, [link in bio|thoughts welcome|"
    "took me all week|part two tomorrow]",
    "[best|slowest|strangest|busiest] [morning|afternoon|evening|week] in [ages|months|years], "
    "[and I needed it|no regrets|send snacks|time for a nap]",
    "[my sister|a neighbor|my coworker|an old friend] [got me into|told me about|sent me] this "
    "[last year|yesterday|on Sunday] and [here we are|now I'm hooked|I owe them]",
]
SPAM = "WIN a FREE gift card, follow and share NOW"

_CHOICE = re.compile(r"\[([^]]*)]")


def say(templates: list[str], how_many: int, random: Generator, city: str = "") -> list[str]:
    """Sentences drawn from the templates."""

    def choose(found: re.Match[str]) -> str:
        options = found[1].split("|")
        return options[int(random.random() * len(options))]

    sentences = []
    for number in random.integers(len(templates), size=how_many):
        opener, body, closer = (
            _CHOICE.sub(choose, part) for part in (_OPENERS, templates[number], _CLOSERS)
        )
        body = body.format(city=city)
        if not opener.endswith((", ", ": ")):
            body = body[0].upper() + body[1:]
        sentences.append(opener + body + closer)
    return sentences
