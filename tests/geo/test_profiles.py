import csv
import gzip

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagdrift.geo import Geotagger, load_geography, tree
from tagdrift.geo.places import texts as cached
from tagdrift.geo.places.leaves import place_leaves
from tagdrift.geo.places.parser import parse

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
        *("1 Broadway New York, NY", "NY, NY"),
    ],
    "Kings County, NY": ["Brooklyn", "Brooklyn, New York", "BK, NY"],
    "Fulton County, GA": ["ATL", "Atlanta, Georgia"],
    "Philadelphia County, PA": ["Philly", "South Philly", "Philly, PA"],
    "San Francisco County, CA": ["Bay Area", "San Francisco, CA", "SF Bay Area"],
    "Los Angeles County, CA": [
        "LA",
        "L.A.",
        "Los Ángeles",
        "Hollywood, Los Angeles",
        "LA born",
        "NYC ✈️ LA",
        "Los Feliz, CA",
        "Living my dreams in LA",
    ],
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
    "Bexar County, TX": ["San Antonio Texas"],
    "Union County, NC": ["Monroe North Carolina"],
    "Wayne County, NY": ["Newark, New York"],
    "Washtenaw County, MI": ["Milan, MI"],
    "Travis County, TX": ["Austin, TX / Monterrey, MX", "ᴀᴜsᴛɪɴ"],
    "Cook County, IL": ["Chicago - Lakeview", "The Windy City", "773", "シカゴ", "Чикаго"],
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
    *("born in Houston, living in Springfield", "not from Houston", "Earth, USA", "Twickenham"),
    *("Springfield, USA", "My own universe", "Irvine, North Ayrshire", "Britney & Taylor"),
    "Canada - USA",
]  # fmt: skip


# Under `world`: a province, or the larger region whose coarse leaf it is.
IN_THE_WORLD = {
    "Delhi": ["नई दिल्ली", "New Delhi, India", "India, Delhi", "dElHi"],
    "São Paulo": ["São Paulo - SP", "Sao Paulo", "Campinas/SP", "Santos, Brasil"],
    "Tokyo": ["東京", "東京都渋谷区", "東京在住", "Tokyo, Japan", "日本 東京"],
    "Moscow": ["Москва", "МОСКВА, Россия"],
    "Seoul": ["서울", "대한민국 서울"],
    "Bangkok": ["กรุงเทพมหานคร, ประเทศไทย"],
    "Riyadh Region": ["الرياض", "الرياض، السعودية"],
    "Istanbul": ["İstanbul", "ISTANBUL", "istanbul/Türkiye"],
    "Milano": ["Milano (MI)", "Milan, Italy", "Mailand"],
    "Western Australia": ["Perth, WA"],
    "Ontario": ["London, ON", "Toronto, CA", "Brampton, Ontario, CA", "from Lagos, now in Toronto"],
    "California": ["Ontario, CA", "LA", "California"],
    "Lincolnshire": ["Boston, Lincolnshire"],
    "Puerto Rico": ["Puerto Rico, USA"],
    "Panamá": ["Panama City, Panama"],
    "Kyiv City": ["Kyiv, Ukraine", "Київ"],
    "Tbilisi": ["Tbilisi, Georgia"],
    "Lombardy": ["Lombardia", "Lombardy, Italy"],
    "Greater London": ["London", "London, England"],
    "Nigeria": ["Nigeria", "Nowhereton, Nigeria", "Lagos / Kano", "Нигерия"],
    "United States": ["USA", "Springfield", "NYC / LA"],
    None: ["Earth", "Paris / Tokyo", "in your heart", "so it is", "Asia", "Best man", "12345678"],
}  # fmt: skip


def shown(geography, texts, strict=False):
    leaves = geography.geotagger(strict).profiles(texts, coarse=True)
    regions, reported = geography.tree.regions, geography.tree.reported
    return [regions[reported[leaf]].name if leaf >= 0 else None for leaf in leaves]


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
    assert shown(load_geography("us"), texts) == [state.name for state in states]


def test_a_region_counts_for_itself_unless_it_is_the_whole_map():
    texts = ["Texas", "Smalltown, TX", "Fresno, Texas", "Smalltown, LA", "Dallas / Houston", "USA"]
    found = ["Texas", "Texas", "Fort Bend County, TX", "Louisiana", "Texas", None]
    assert shown(load_geography("us"), texts) == found
    assert shown(load_geography("IN"), ["India", "Kerala", "Nigeria"]) == [None, "Kerala", None]


@pytest.mark.parametrize("region", IN_THE_WORLD)
def test_a_profile_in_any_script_is_placed_in_the_world(region):
    texts = IN_THE_WORLD[region]
    found = dict(zip(texts, shown(load_geography("world"), texts), strict=True))
    assert found == dict.fromkeys(texts, region)


def test_every_large_country_is_found_by_its_name():
    world = load_geography("world")
    countries = [
        region
        for node, region in enumerate(world.tree.regions)
        if region.level == "country" and region.country and world.tree.population[node] > 1e6
        if region.name != "Georgia"
    ]
    leaves = world.geotagger().profiles([region.name for region in countries], coarse=True)
    found = {
        c.name: world.tree.regions[leaf].country for c, leaf in zip(countries, leaves, strict=True)
    }
    assert found == {region.name: region.country for region in countries}


def test_a_namesake_on_the_map_is_favoured():
    assert shown(load_geography("PK"), ["Hyderabad"]) == ["Sindh"]
    assert shown(load_geography("world"), ["Hyderabad"]) == ["Telangana"]


def test_every_county_is_found_by_its_own_name(geotagger):
    counties = [r.name for r in tree().regions[:3142] if " City," not in r.name]
    assert named(geotagger.profiles(counties)) == counties


def test_the_strict_rule_takes_only_city_comma_state():
    texts = ["Houston, TX", "houston, texas", "Houston TX", "Houston", "HTX", "77002", "29.8,-95.4"]
    assert named(Geotagger(strict=True).profiles(texts)) == ["Harris County, TX"] * 2 + [None] * 5
    texts = [
        "Texas",
        "Texas, USA",
        "Houston, USA",
        "Houston - TX",
        "H-Town, TX",
        "Houston, TX, USA",
    ]
    assert shown(load_geography("us"), texts, strict=True) == [None] * 6
    texts = ["Pune, Maharashtra", "Pune, India", "Pune", "India"]
    assert shown(load_geography("world"), texts, strict=True) == ["Maharashtra"] * 2 + [None] * 2


def test_yield_and_precision_on_real_profiles(geotagger, shared_data):
    with gzip.open(shared_data / "reference" / "profiles.csv.gz", "rt", newline="") as file:
        texts, codes = zip(*list(csv.reader(file))[1:], strict=True)
    found = geotagger.profiles(texts)
    km = tree().distances_km(found, [tree().index[code] for code in codes]).diagonal()
    right = ((found >= 0) & (km <= 100)).sum()
    assert right / len(texts) >= 0.57
    assert right / (found >= 0).sum() >= 0.83


def test_the_right_country_of_real_profiles_abroad(shared_data):
    with gzip.open(shared_data / "reference" / "world-profiles.csv.gz", "rt", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["country"] != "US"]
    world = load_geography("world")
    leaves = world.geotagger().profiles([row["profile"] for row in rows], coarse=True)
    found = np.array([region.country for region in world.tree.regions])[leaves]
    right = ((found == [row["country"] for row in rows]) & (leaves >= 0)).sum()
    assert right / len(rows) >= 0.78
    assert right / (leaves >= 0).sum() >= 0.87


def test_the_cache_is_bounded_and_overlong_text_is_not_read(monkeypatch):
    monkeypatch.setattr(cached, "MAX_CACHED_TEXTS", 50)
    monkeypatch.setattr(cached, "CHARACTERS_AT_ONCE", 100)
    cache = cached.TextLocator(place_leaves(load_geography("us")), parse)
    longest = "Houston, TX".ljust(cached.MAX_TEXT_CHARACTERS)
    assert named(cache.locate([longest, longest + " "]).leaf) == ["Harris County, TX", None]
    cache.locate(["x" * cached.MAX_CACHED_CHARACTERS])
    assert list(cache.slots) == [""]
    for size in range(1, 80, 3):
        texts = [f"{number} Main St, Houston" for number in range(size)]
        assert set(named(cache.locate(texts).leaf)) == {"Harris County, TX"}
        assert len(cache.slots) <= 50


def test_an_arrow_column_is_read_as_a_list_is(geotagger):
    texts = ["Houston", "", "Texas", "Houston", "NYC"]
    found = geotagger.profiles(pa.array(["Boston", *texts]).slice(1))
    assert found.tolist() == Geotagger().profiles(texts).tolist()


PIECES = [
    *("Houston", "Portland", "Paris", "New York", "LA", "TX", "ME", "in", "or", "Maine", "USA"),
    *("Spain", "from", "now", "born", "not", "west", "77002", "29.76", "-95.36", "40°", "N", "zzz"),
    *(",", "/", "→", "\n", "\0", "\ud83d", "🗽", "-", "&", "(", "東京", "\u0301", "\U0010ffff"),
]  # fmt: skip
TEXTS = st.one_of(st.text(), st.lists(st.sampled_from(PIECES), max_size=8).map(" ".join))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(TEXTS, max_size=8), st.sampled_from(["us", "world"]), st.booleans())
def test_any_text_gets_an_answer_that_does_not_depend_on_its_batch(texts, name, strict):
    geography = load_geography(name)
    together = geography.geotagger(strict).profiles(texts, coarse=True)
    alone = [geography.geotagger(strict).profiles([text], coarse=True)[0] for text in texts]
    assert together.tolist() == alone
    assert ((together >= -1) & (together < geography.tree.leaf_count)).all()
