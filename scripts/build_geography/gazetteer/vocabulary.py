"""The everyday words around and among place names."""


def listed(text: str) -> list[str]:
    return [" ".join(item.split()) for item in text.split(",")]


# These mean a state only at the end of a clause.
STATES_AS_WORDS = listed(
    """al, ala, ark, cal, co, de, hi, id, ill, in, la, l a, ma, mass, me, mi, miss, mo, mont, mt,
    ne, oh, ok, or, ore, pa, penn, wash"""
)

# And these only after a town.
NEVER_A_STATE_ALONE = listed(
    """al, ala, ark, cal, co, de, hi, id, ill, in, me, miss, mont, mt, ne, ok, or, ore, wash, ind,
    kan"""
)

# Recency: how near to the present the place beside these words is.
BEFORE_A_PLACE = {
    2: listed(
        """>, to, now in, now at, now living in, currently in, living in, livin in, live in,
        lives in, based in, located in, stuck in, residing in, stationed in, moved to"""
    ),
    -1: listed("raised in, grew up in, formerly, previously, ex, via, by way of, lived in"),
    -2: listed(
        "from, originally, born in, made in, native of, hometown, heart in, heart is in, soon"
    ),
    -9: listed("not, wish, wishing, dreaming, missing, far from, anywhere but"),
}
BESIDE_A_PLACE = {
    2: listed("now, currently, living, livin, based, resident"),
    -1: listed("raised, bred, grown"),
    -2: listed("born, native, made, roots, at heart, transplant, bound"),
}

FILLER = listed(
    """the, da, a, of, at, n, s, e, w, nw, se, sw, near, around, outside, by, city, town, area,
    metro, greater, region, suburbs, burbs, downtown, uptown, midtown, north, south, east, west,
    central, northern, southern, eastern, western, northeast, northwest, southeast, southwest,
    northside, southside, eastside, westside, side, upstate, coastal, beautiful, sunny, historic,
    lovely, fabulous, old, somewhere, mostly, usually, sometimes, home, earth, planet earth, world,
    worldwide, everywhere, global, baby, ish, girl, boy, guy, strong, proud, in america, centre,
    city centre, county, state, province, district, kota, africa, asia, europe, eu, south america,
    north america, central america, latin america, middle east, east coast, west coast,
    new england, upper, lower, university, college, campus, high school, township, amphoe, อ, จ,
    valley, beach, airport, tristate, tri state, rural, suburb, suburban, gulf coast, heartland,
    pacific nw, midwest, pacific northwest, pnw, international, universe, internet, online"""
)

# Towns whose names, with no state beside them, are more often something else.
ORDINARY = listed(
    """carmen sandiego, carmen san diego, estate, alabaster, all, alliance, aloha, along, antelope,
    anthem, apex, arcadia, asgard, ask, atlantis, babylon, bad, badger, bag, baker, ball, band,
    bank, banning, bar, basic, bat, battle, bay, bayside, beach, beacon, bear, bed, bell, best,
    black forest, bone, boom, bountiful, brick, bride, bright, buckeye, bush, buy, can, canyon,
    capital, cat, celebration, centennial, center, change, chinatown, church, city center, clay,
    cloud, coast, cocoa, college, columbine, come, commerce, commonwealth, confederation, converse,
    cool, corona, country, country club, countryside, crystal, date, deal, defiance, deli, die,
    drama, drug, dual, eagle, east end, east side, east village, eden, egg, emerald, empire,
    energy, engineer, enter, enterprise, faith, fate, federal, financial district, follow, forest,
    fountain, four corners, freedom, friendly, friendship, galaxy, gang, gap, gateway, gay, genes,
    give, globe, god, gold, golden, golden gate, got, gotham, gotham city, grand, grapevine, green,
    green valley, ha, hang, happy, hard, harmony, hat, he, heaven, hell, her, hercules, here,
    heritage, hermitage, highlands, hillside, him, hit, hogwarts, holiday, homeland, homestead,
    hood, hope, house, hub, humble, hurricane, hyde park, ig, imperial, independence, instagram,
    interior, island, islands, jam, jupiter, justice, keystone, kill, kin, king, kingdom, lake,
    lakes, lakeside, land, law, leader, legacy, liberal, liberty, life, lime, lincoln park, line,
    lion, little italy, log, lone, long, lot, love, luck, magenta, magna, male, mama, man, manger,
    mango, march, marina, maritime, mark, mars, martin, mason, meads, media, men, mentor, mercury,
    meridian, metropolis, mid city, midway, mile, milky way, mine, mission, monster, moody, moon,
    most, mount sinai, mountain, much, mustang, name, narnia, nation, neptune, neverland, nirvana,
    none, normal, north end, north shore, north side, nowhere, oasis, officer, okay, old town,
    on top of the world, one, opera, opportunity, oral, orange, orchards, oriental, overland, ox,
    pace, pacific, page, pal, panda, papa, paper, paradise, paramount, parkside, parkway, parole,
    pay, pearl, pet, pittsburg, plains, planet, plantation, pleasant grove, plum, pluto, police,
    pool, pop, post, progress, prosper, queen, rain, real, republic, reserve, rest, revere, rich,
    ridge, rivers, roman, rose, rural, sad, sale, sales, salt, same, sand, sandy, saturn, savage,
    save, say, seaside, she, shoreline, sleepy hollow, solo, son, song, soul, south bay, south end,
    south park, south shore, south side, space, sparks, speedway, spring, star, stone, street,
    success, sulphur, summit, sun valley, sunrise, sunset, sunshine, superior, surprise, sycamore,
    tan, tango, tea, temple, than, the hills, the valley, the village, them, there, they, time,
    tour, tower, town center, tri cities, trinity, tub, tunes, twitter, union, unity, university,
    university park, unknown, utopia, valhalla, valley, van, venus, vine, vineyard, vista, wakanda,
    walnut, wander, we, wedding, welcome, west end, west side, west village, wilderness,
    wonderland, woodland, yoga, you, young, your, zion, zoo"""
)

# Large cities whose names are also people's or things', and so cannot be picked out of a sentence.
ALSO_OTHER_THINGS = listed(
    """austin, buffalo, chandler, charlotte, garland, gilbert, henderson, irving, lincoln, madison,
    mesa, montgomery, phoenix, queens, columbus, riverside, anchorage, fremont, modesto, reno,
    santa ana, st paul, chi, bk, bx, oc, kc, lax, indy, big d, mile high, hou, cle, msp, dmv,
    motown, hollywood, east bay, bay area, south beach, long island, s f, b more, cypress,
    providence, plano, fontana, irvine, ogden, stockton, durham, worcester, lakeland, jax, us, u s,
    america, act, alba, aus, eng, gta, bucks, berks, vic, jordan, chad, turkey, victoria, georgia,
    virginia, carolina, reading, hamilton, newton, derby, santos, salvador, natal, rosario, leon,
    sofia, medina, regina"""
)
