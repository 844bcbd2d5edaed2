import csv
import gzip

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagdrift.geo import Geotagger, names, tree
from tagdrift.geo.bundle import unpack
from tagdrift.geo.gazetteer import Gazetteer, Kind
from tagdrift.geo.sentences import Sentence

PLACED = {
    "Harris County, TX": [
        *("Houston, TX", "houston,texas", "Houston TX", "Houston", " HOUSTON ", "#HoustonTX"),
        *("Houston, Texas, USA", "Houston, Tex.", "Houston - TX", "Texas, Houston", "H-Town"),
        *("📍Houston, TX 🇺🇸", "Ｈｏｕｓｔｏｎ", "Houston\nTexas", "Greater Houston area"),
        *("Midtown, Houston", "Lost in Houston!", "Houston is home", "Houston / MS", "Huoston, TX"),
        *(
            "77002",
            "Houston, TX 77002",
            "TX 77002",
            "77002-1234",
            "Harris County",
            "Harris Co., TX",
        ),
        *("29.76,-95.36", "ÜT: 29.76,-95.36", "-95.36, 29.76", "29.76° N, 95.36° W"),
        *("N 29°45' 0'' / W 95°22' 0''", "N 29.76 W 95.36", "Spring TX", "from Houston"),
        *("from Chicago, now in Houston", "Born in Ohio, living in Houston, TX", "NYC ✈️ Houston"),
        *("Houston via Chicago", "Chicago born, Houston based", "London -> Houston"),
        *("Houston, TX (from Dallas, TX)", "Chicago to Dallas to Houston", "Houston / Texas"),
    ],
    "New York County, NY": [
        *("NYC", "N.Y.C.", "New York", "New York, NY", "new york new york"),
        "1 Broadway New York, NY",
    ],
    "Kings County, NY": ["Brooklyn", "Brooklyn, New York", "BK, NY"],
    "Fulton County, GA": ["ATL", "Atlanta, Georgia"],
    "Philadelphia County, PA": ["Philly", "South Philly", "Philly, PA"],
    "San Francisco County, CA": ["Bay Area", "San Francisco, CA", "SF Bay Area"],
    "Los Angeles County, CA": ["LA", "L.A.", "Los Ángeles", "Hollywood, Los Angeles", "LA born"],
    "District of Columbia, DC": ["DC", "Washington, DC", "Washington D.C.", "DC MD VA"],
    "Lamar County, TX": ["Paris, TX", "paris texas"],
    "Cumberland County, ME": [
        "Portland, ME",
        "portland me",
        "Maine, Portland",
        "Portland, ME lobster country",
    ],
    "Multnomah County, OR": ["Portland", "Portland, OR", "Portland, OR rocks"],
    "Orleans Parish, LA": ["New Orleans, LA", "Orleans Parish", "NOLA"],
    "Ramsey County, MN": ["St. Paul, MN", "Saint Paul Minnesota"],
    "Jackson County, MO": ["Kansas City", "Kansas City, MO"],
    "Wyandotte County, KS": ["Kansas City, KS"],
    "Jefferson County, AL": ["Birmingham, AL", "Birmingham, USA"],
    "Fairfield County, CT": ["Stamford, CT"],
    "McLennan County, TX": ["West, TX"],
    "Washington County, PA": ["Washington, PA"],
    "Tuscaloosa County, AL": ["Northport"],
    "Sarasota County, FL": ["North Port"],
    "Autauga County, AL": ["Prattville, AL"],
}

UNPLACED = [
    *("", " ", "in your heart", "Earth", "Paradise", "hope in God", "love me", "Stone Cold Austin"),
    *("London", "London, England", "London, ON", "Perth, WA", "Toledo, Spain", "Tbilisi, Georgia"),
    *("Boston, Lincolnshire", "San Jose, Costa Rica", "Costa Rica, San Jose", "San José CR"),
    *("San Antonio de Padua", "Vancouver", "Birmingham", "Rio de Janeiro", "Nederland", "東京"),
    *("Tijuana, Baja California", "75001 Paris", "10115 Berlin", "Puerto Rico", "51.50,-0.12"),
    *("USA", "Georgia", "Washington", "West Texas", "Upstate New York", "New York, USA", "TX/LA"),
    *("Springfield", "Washington County", "Nowhereton, New York", "Fresno, Maine"),
    *("Iowa, IA", "Utah, Utah", "Hawaii HI"),
    "Washington, OH",  # GeoNames lists it among the names of Piqua
    *("French in America", "Wisconsin & Minnesota", "NYC / LA", "not Houston", "0.00,0.00"),
    *("from Houston, now in London", "from Houston, now in Ohio", "Houston → Tokyo"),
    "born in Houston, living in Springfield",
]  # fmt: skip


def named(counties):
    return [tree().regions[county].name if county >= 0 else None for county in counties]


@pytest.mark.parametrize("county", PLACED)
def test_a_profile_goes_where_it_says(geotagger, county):
    found = dict(zip(PLACED[county], named(geotagger.profiles(PLACED[county])), strict=True))
    assert found == dict.fromkeys(PLACED[county], county)


def test_a_profile_that_names_no_one_us_town_has_no_county(geotagger):
    found = zip(UNPLACED, named(geotagger.profiles(UNPLACED)), strict=True)
    assert {text: county for text, county in found if county} == {}


@pytest.mark.parametrize(
    "form", ["{name}, USA", "{name} USA", "{code}, USA", "{name}, United States", "Eastern {name}"]
)
def test_a_state_is_never_a_county(geotagger, form):
    states = [r for r in tree().regions if r.level == "state" and r.id != "DC"]
    texts = [form.format(name=state.name, code=state.id) for state in states]
    found = zip(texts, geotagger.profiles(texts), strict=True)
    assert [text for text, county in found if county >= 0] == []


def test_every_county_is_found_by_its_own_name(geotagger):
    counties = [r.name for r in tree().regions[:3142] if " City," not in r.name]
    assert named(geotagger.profiles(counties)) == counties


def test_the_stored_answers_for_bare_names_are_those_of_the_current_rules():
    gazetteer = unpack("gazetteer", Gazetteer)
    meanings = {name: gazetteer.meanings[index] for name, index in gazetteer.phrases.items()}
    cities = [name for name, meaning in meanings.items() if meaning.kind is Kind.CITY]
    cities = [name for name in cities if name in gazetteer.stock_answers]
    assert len(cities) > 1000
    stored = [gazetteer.stock_answers[name] for name in cities]
    assert stored == [Sentence(gazetteer, [name]).county() for name in cities]


def test_the_strict_rule_takes_only_city_comma_state():
    texts = ["Houston, TX", "houston, texas", "Houston TX", "Houston", "HTX", "77002", "29.8,-95.4"]
    assert named(Geotagger(strict=True).profiles(texts)) == ["Harris County, TX"] * 2 + [None] * 5


def test_yield_and_precision_on_real_profiles(geotagger, shared_data):
    with gzip.open(shared_data / "reference" / "profiles.csv.gz", "rt", newline="") as file:
        texts, codes = zip(*list(csv.reader(file))[1:], strict=True)
    found = geotagger.profiles(texts)
    km = tree().distances_km(found, [tree().index[code] for code in codes]).diagonal()
    right = ((found >= 0) & (km <= 100)).sum()
    assert right / len(texts) >= 0.57
    assert right / (found >= 0).sum() >= 0.83


def test_the_cache_is_bounded_and_overlong_text_is_not_read(monkeypatch):
    monkeypatch.setattr(names, "MAX_CACHED_NAMES", 50)
    cache = names.NameCache(names.profiles)
    longest = "Houston, TX".ljust(names.MAX_NAME_CHARACTERS)
    assert named(cache.counties([longest, longest + " "])) == ["Harris County, TX", None]
    cache.counties(["x" * names.MAX_CACHED_CHARACTERS])
    assert list(cache.slots) == [""]
    for size in range(1, 80):
        texts = [f"{number} Main St, Houston" for number in range(size)]
        assert set(named(cache.counties(texts))) == {"Harris County, TX"}
        assert len(cache.slots) <= 50


PIECES = [
    *("Houston", "Portland", "Paris", "New York", "LA", "TX", "ME", "in", "or", "Maine", "USA"),
    *("Spain", "from", "now", "born", "not", "west", "77002", "29.76", "-95.36", "40°", "N", "zzz"),
    *(",", "/", "→", "\n", "\0", "\ud83d", "🗽"),
]  # fmt: skip
TEXTS = st.one_of(st.text(), st.lists(st.sampled_from(PIECES), max_size=8).map(" ".join))


@settings(max_examples=200)
@given(st.lists(TEXTS, max_size=12))
def test_any_text_gets_an_answer_that_does_not_depend_on_its_batch(texts):
    together = Geotagger().profiles(texts)
    assert together.tolist() == [Geotagger().profiles([text])[0] for text in texts]
    assert together.dtype == np.int16
    assert ((together >= -1) & (together < 3142)).all()
