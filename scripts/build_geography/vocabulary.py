"""What no gazetteer lists: nicknames, and the everyday words around and among place names."""


def _listed(text: str) -> list[str]:
    return [" ".join(item.split()) for item in text.split(",")]


# Left out are those that two cities claim: "Queen City", "River City", "Tri-Cities", "Bay City".
NICKNAMES = {
    town: _listed(nicknames)
    for town, nicknames in {
        "Albuquerque, NM": "abq, burque",
        "Atlanta, GA": "atl, hotlanta",
        "Austin, TX": "atx",
        "Baltimore, MD": "bmore, b more, charm city",
        "Boston, MA": "beantown, bean town, southie",
        "Bronx County, NY": "bronx, bx",
        "Brooklyn, NY": "bklyn, bk, bkny, bed stuy, crooklyn",
        "Barnstable County, MA": "cape cod",
        "Charlotte, NC": "clt",
        "Chicago, IL": "chi, chi town, chitown, chi city, chiraq, chicagoland, chgo, windy city",
        "Cincinnati, OH": "cincy, cinci",
        "Cleveland, OH": "cle, believeland",
        "Columbus, OH": "cbus",
        "Dallas, TX": "dfw, d fw, dtx, big d, metroplex",
        "Davenport, IA": "quad cities",
        "Denver, CO": "mile high city, mile high",
        "Detroit, MI": "motor city, motown",
        "Dukes County, MA": "marthas vineyard",
        "Fort Lauderdale, FL": "broward, south florida, s florida, south fl, soflo, sofla",
        "Houston, TX": "htx, hou, htown, h town, houtx, space city, bayou city, clutch city",
        "Indianapolis, IN": "indy, naptown",
        "Jacksonville, FL": "jax",
        "Kansas City, MO": "kc, kcmo",
        "Kauai County, HI": "kauai",
        "Honolulu, HI": "oahu",
        "Las Vegas, NV": "vegas, sin city",
        "Los Angeles, CA": """dtla, lax, city of angels, hollywood, hollyweird, tinseltown,
            la la land, lala land, san fernando valley, venice beach""",
        "Maui County, HI": "maui",
        "McAllen, TX": "rgv, rio grande valley",
        "Miami, FL": "south beach, dade county, miami dade",
        "Milwaukee, WI": "mke",
        "Minneapolis, MN": "mpls, msp, twin cities",
        "Nashville, TN": "music city, nashvegas",
        "Nassau County, NY": "long island",
        "New Orleans, LA": "nola, big easy, nawlins",
        "New York City, NY": "nyc, n y c, ny city, big apple, nueva york, city that never sleeps",
        "Norfolk, VA": "hampton roads",
        "Oakland, CA": "east bay",
        "Oklahoma City, OK": "okc",
        "Orange County, CA": "orange county, oc",
        "Philadelphia, PA": "philly, phila, city of brotherly love",
        "Phoenix, AZ": "phx, valley of the sun",
        "Pittsburgh, PA": "pgh",
        "Portland, OR": "pdx, portlandia, rip city",
        "Raleigh, NC": "rdu, research triangle",
        "Richmond, VA": "rva",
        "Riverside, CA": "inland empire",
        "Sacramento, CA": "sactown, sacto",
        "Salt Lake City, UT": "slc, salt lake",
        "San Antonio, TX": "satx, alamo city",
        "San Francisco, CA": "sf, s f, sfo, san fran, bay area, sf bay",
        "San Jose, CA": "silicon valley",
        "St. Louis, MO": "stl",
        "Tampa, FL": "tampa bay",
        "Virginia Beach, VA": "va beach",
        "Washington, DC": "dmv",
    }.items()
}

# Names of states, or of their parts, that alone usually mean a city.
STATES_AS_CITIES = {
    "la": "Los Angeles, CA",
    "l a": "Los Angeles, CA",
    "new york": "New York City, NY",
    **dict.fromkeys(_listed("socal, so cal, southern california"), "Los Angeles, CA"),
    "newyork": "New York City, NY",
}

_PARTS_OF_A_STATE = _listed("upstate, rural, central, northern, southern, eastern, western")
STATE_SPELLINGS = {
    "AL": ["ala"],
    "AR": ["ark"],
    "AZ": ["ariz"],
    "LA": ["l a"],
    "CA": _listed("calif, cali, cal, socal, so cal, southern california, norcal, nor cal"),
    "CO": ["colo"],
    "CT": ["conn"],
    "DC": [
        *_listed("washington dc, washington d c, wash dc, washingtondc"),
        "washington , dc",
        "washington , d c",
    ],
    "FL": ["fla"],
    "IL": ["ill"],
    "IN": ["ind"],
    "KS": ["kan", "kans"],
    "MA": ["mass"],
    "MI": ["mich"],
    "MN": ["minn"],
    "MS": ["miss"],
    "MT": ["mont"],
    "NC": ["n carolina"],
    "NE": ["neb", "nebr"],
    "NJ": ["jersey"],
    "NV": ["nev"],
    "NY": [
        "nys",
        "new york state",
        *(f"{part} new york" for part in _PARTS_OF_A_STATE),
    ],
    "OK": ["okla"],
    "OR": ["ore"],
    "PA": ["penn", "penna"],
    "SC": ["s carolina"],
    "TN": ["tenn"],
    "TX": ["tex", "tejas"],
    "WA": ["wash", "washington state"],
    "WI": ["wis", "wisc"],
    "WV": ["w va", "wva", "w virginia"],
    "WY": ["wyo"],
}
# These mean a state only at the end of a clause.
STATES_AS_WORDS = _listed(
    """al, ala, ark, cal, co, de, hi, id, ill, in, la, l a, ma, mass, me, mi, miss, mo, mont, mt,
    ne, oh, ok, or, ore, pa, penn, wash"""
)

USA = _listed(
    """usa, us, u s, u s a, america, united states, united states of america, estados unidos, eeuu,
    ee uu"""
)

# Countries and provinces under names that GeoNames' tables do not have.
FOREIGN = _listed(
    """uk, u k, britain, great britain, holland, netherlands, nederland, korea, uae, ksa, brasil,
    espana, italia, deutschland, schweiz, sverige, norge, danmark, polska, turkiye, pilipinas,
    africa, asia, europe, south america, central america, latin america, cheshire, devon, essex,
    kent, lancashire, middlesex, suffolk, surrey, sussex, yorkshire, ab, bc, b c, ont, qc, nsw, qld,
    vic"""
)

# Recency: how near to the present the place beside these words is.
BEFORE_A_PLACE = {
    2: _listed(
        """>, to, now in, now at, now living in, currently in, living in, livin in, live in,
        lives in, based in, located in, stuck in, residing in, stationed in, moved to"""
    ),
    -1: _listed("raised in, grew up in, formerly, previously, ex, via, by way of, lived in"),
    -2: _listed(
        "from, originally, born in, made in, native of, hometown, heart in, heart is in, soon"
    ),
    -9: _listed("not, wish, wishing, dreaming, missing, far from, anywhere but"),
}
BESIDE_A_PLACE = {
    2: _listed("now, currently, living, livin, based, resident"),
    -1: _listed("raised, bred, grown"),
    -2: _listed("born, native, made, roots, at heart, transplant, bound"),
}

FILLER = _listed(
    """the, da, a, of, at, and, n, s, e, w, nw, se, sw, near, around, outside, by, city, town, area,
    metro, greater, region, suburbs, burbs, downtown, uptown, midtown, north, south, east, west,
    central, northern, southern, eastern, western, northeast, northwest, southeast, southwest,
    northside, southside, eastside, westside, side, upstate, coastal, beautiful, sunny, historic,
    lovely, fabulous, old, somewhere, mostly, usually, sometimes, home, earth, planet earth, world,
    worldwide, everywhere, global, baby, ish, girl, boy, guy, strong, proud, in america"""
)

# Towns whose names, with no state beside them, are more often something else.
ORDINARY = _listed(
    """airport, alabaster, alliance, aloha, antelope, anthem, apex, arcadia, babylon, badger, baker,
    banning, bayside, beacon, bear, bell, bountiful, brick, buckeye, canyon, centennial, center,
    clay, cocoa, college, columbine, converse, corona, country, crystal, defiance, eagle, eden,
    energy, enterprise, faith, fountain, freedom, friendship, golden, grapevine, green, happy,
    harmony, heaven, hell, hercules, hermitage, holiday, homestead, hope, humble, hurricane,
    imperial, independence, jupiter, justice, keystone, lake, lakeside, liberal, liberty, love,
    magna, marina, mars, meads, meridian, mid city, midway, mission, moody, moon, mountain, mustang,
    normal, opportunity, orange, orchards, overland, pace, paradise, paramount, parkside, parkway,
    parole, pearl, plantation, plum, pittsburg, prosper, republic, revere, ridge, rural, sandy,
    savage, seaside, shoreline, sparks, speedway, spring, star, sulphur, sunrise, sunset, sunshine,
    superior, surprise, sycamore, temple, tri cities, union, unity, university, utopia, valley,
    venus, vineyard, vista, walnut, welcome, woodland, zion, south park, sleepy hollow, west end,
    east end, north end, south end, east side, west side, north side, south side, north shore,
    south shore, old town, chinatown, the valley, the hills, financial district, city center,
    town center, east village, west village, little italy, university park, on top of the world,
    the village, black forest, golden gate, country club, four corners, lincoln park, hyde park,
    south bay, mount sinai, pleasant grove, green valley, sun valley"""
)

# Large cities whose names are also people's or things', and so cannot be picked out of a sentence.
ALSO_OTHER_THINGS = _listed(
    """austin, buffalo, chandler, charlotte, garland, gilbert, henderson, irving, lincoln, madison,
    mesa, montgomery, phoenix, queens, columbus, riverside, anchorage, fremont, modesto, reno,
    santa ana, st paul, chi, bk, bx, oc, kc, lax, indy, big d, mile high, hou, cle, msp, dmv,
    motown, hollywood, east bay, bay area, south beach, long island, s f, b more, cypress,
    providence, plano, fontana, irvine, ogden, stockton, durham, worcester, lakeland, jax"""
)
