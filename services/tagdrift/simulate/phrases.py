"""What posts about an event say. `[a|b]` is a choice; every band, team and storm is made up."""

import re

from numpy.random import Generator

from tagdrift.simulate import vocabulary
from tagdrift.simulate.truth import Kind

NAMES: dict[Kind, list[str]] = {
    "tour": ["papermoontour", "lowtidelive", "neonorchardtour", "slowcometlive"],
    "storm": ["stormalder", "stormbirch", "stormcedar", "stormdogwood"],
    "split": ["gootters", "heronsnation", "gobadgerhawks", "pikesbasketball"],
    "spread": ["pickletoast", "stairchallenge", "tinylibrary", "cloudcoffee"],
    "word": ["smoke", "fog", "haze", "smog"],
    "onset": ["sinkhole", "landslide", "derailment", "explosion"],
    "drift": ["blossomwatch", "monarchwatch", "leafpeeping", "cranewatch"],
    "sudden": ["skywatch", "lookup", "nightlights", "stargazing"],
    "weekly": ["quiznight", "fleamarket", "parkrunners", "openmic"],
}
WORD_KINDS = ("word", "onset")  # their posts have no hashtag

EVERYDAY_WORDS = """
    coffee music love tbt jobs fitness travel food news art dogs cats books gaming photography
    nature sunset fashion family movies running baseball tech pizza weekend yoga garden science
    history crafts podcast hiking tacos school soccer baking poetry design health comedy fishing
    cycling vinyl brunch camping chess birds theater startup volunteer
"""
LOCAL_WORDS = "traffic eats weather jobs life news events homes"
SPAM = "WIN a FREE gift card, follow and share NOW"

# Each is short, as what many people say alike is: a long text in common would be a pasted one.
_REPORTS: dict[Kind, list[str]] = {
    "tour": [
        "The line at the {city} arena is [huge|endless|moving]",
        "Doors open at [6|7|8] in {city}",
        "[Two|Three|Spare] tickets for the {city} show",
        "The {city} show is [packed|starting|over]",
        "What an [encore|opener|ending] in {city}",
        "{city} got the [best|longest] setlist",
    ],
    "storm": [
        "Power is out [across|in much of|north of] {city}",
        "[Trees|Wires|Signs] are down all over {city}",
        "Roads [into|around|out of] {city} are [flooded|closed]",
        "[2|3|4] feet of water near {city}",
        "{city} schools are [shut|canceled] [today|tomorrow]",
        "The {city} shelter is out of [blankets|cots|diapers]",
    ],
    "split": [
        "Away game in {city} at [7|7:30|8]",
        "[Drove|Flew|Rode] to {city} for the game",
        "Overtime in {city}, tied at [88|97|104]",
        "Won by [1|2|3] in {city}",
        "The {city} referees [missed|blew] a foul",
    ],
    "spread": [
        "[Finally|Just] tried the {city} trend",
        "Our [office|class|block] is doing the {city} trend",
        "The {city} craze went [national|viral]",
        "A [quick|simple] guide, in [5|10] minutes",
    ],
    "word": [
        "[Thick|Dense|Low] {word} over {city}",
        "Flights [delayed|diverted] by {word} in {city}",
        "Can't see [downtown|the bridge|the hills] for the {word}",
        "[Health|Driving] advisory for {word} in {city}",
    ],
    "onset": [
        "[Police|Crews] are at the {word} in {city}",
        "A {word} has blocked [Route|Exit] [9|12|40]",
        "[Homes|Shops] evacuated near the {word}",
        "Nobody [hurt|injured] in the {city} {word}",
    ],
    "drift": [
        "[First|More|Early] sightings around {city}",
        "The season has [reached|begun in] {city}",
        "Peak [viewing|color] in {city} [soon|by Friday]",
    ],
    "sudden": [
        "A [fireball|meteor] just crossed {city}",
        "[Loud|Sonic] boom over {city}",
        "The sky [flashed|glowed] above {city}",
    ],
    "weekly": ["[Regulars|Newcomers] welcome in {city}", "Same [spot|time] as ever in {city}"],
}
_WORDINGS = 60
_CHOICE = re.compile(r"\[([^]]*)]")


def wordings(kind: Kind, word: str, city: str, random: Generator) -> list[str]:
    """Some of the ways in which people tell of one day of an event."""

    def choose(found: re.Match[str]) -> str:
        options = found[1].split("|")
        return options[int(random.random() * len(options))]

    templates = random.choice(_REPORTS[kind], _WORDINGS).tolist()
    return [_CHOICE.sub(choose, template).format(city=city, word=word) for template in templates]


def reports(told: list[str], how_many: int, random: Generator) -> list[str]:
    chosen = map(told.__getitem__, random.integers(len(told), size=how_many))
    return list(map("{}. {}".format, chosen, vocabulary.asides(how_many, random)))
