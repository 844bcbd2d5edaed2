"""The everyday words around and among place names."""


def listed(text: str) -> list[str]:
    return [" ".join(item.split()) for item in text.split(",")]


# These mean a state only at the end of a clause.
STATES_AS_WORDS = listed(
    """al, ala, ark, cal, co, de, hi, id, ill, in, la, l a, ma, mass, me, mi, miss, mo, mont, mt,
    ne, oh, ok, or, ore, pa, penn, wash, on"""
)

# And these only after a town.
NEVER_A_STATE_ALONE = listed(
    """al, ala, ark, cal, co, de, hi, id, ill, in, me, miss, mont, mt, ne, ok, or, ore, wash, ind,
    kan, on"""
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
    north america, central america, latin america, middle east, east coast, west coast, new england,
    upper, lower, university, college, campus, high school, township, amphoe, อ, จ, valley, beach,
    airport, tristate, tri state, rural, suburb, suburban, gulf coast, heartland, pacific nw,
    midwest, pacific northwest, pnw, international, universe, internet, online, street, road, rd,
    ave, avenue, blvd"""
)

# Towns whose names, with no state beside them, are more often something else.
ORDINARY = listed(
    """ace, acre, acreage, act, afar, alabaster, albino, ales, alga, alice, all, alley, alliance,
    aloha, along, altos, amble, amen, americana, ampere, anew, anna, annex, antelope, anthem,
    antique, apex, apt, arcadia, archway, ares, aroma, ascension, asgard, ask, atlantis, august,
    babylon, bacon, bad, bade, badger, bag, bake, baker, balance, bale, ball, band, bani, bank,
    banks, banning, bar, bare, barrage, basic, basin, bat, battle, battlefield, baud, bay, bayside,
    beach, beaches, beacon, bear, beaver, bed, begun, bell, bender, best, bishop, black forest,
    bone, boo, boom, booth, border, borne, botany, bountiful, bow, bra, brake, bras, bray, brick,
    bride, bright, broach, broadway, brooks, brush, brusque, buckeye, bury, bush, butler, butterfly,
    buy, cactus, calcium, caller, can, canadian, canals, canes, canning, canyon, capital, cardigan,
    carefree, caribou, carmen san diego, carmen sandiego, carpenter, cars, cascades, casino,
    cassino, cat, cathedral, celebration, centennial, center, chair, chamber, change, chin,
    chinatown, chinking, church, citrus, city center, clay, cloud, clover, coast, cocoa, cognac,
    coin, college, collie, colon, colony, columbine, coma, come, commerce, commonwealth, conception,
    confederation, conservation, converse, cool, cordon, corning, corona, cottonwood, country,
    country club, countryside, cove, crane, crook, crossings, crystal, cults, cumming, dame,
    darling, date, david, deal, defiance, deli, delis, delta, dent, die, dig, dining, dire, dixie,
    dole, dome, dosing, dour, down, drama, drug, dual, duping, eagle, east end, east side,
    east village, economy, eden, egg, elk, emerald, emerald isle, empire, emporia, energy, engineer,
    enter, enterprise, entrance, estate, evergreen, faith, falcon, fate, federal, felling, fiche,
    financial district, fleet, flora, follow, fords, fore, forest, forks, foster, fountain,
    four corners, fowling, free, freedom, freshwater, friendly, friendship, galaxy, gale, gander,
    gang, gap, garnet, garrison, gateway, gay, genes, gentry, george, give, gland, glen, globe, god,
    goes, gold, golden, golden gate, gondola, gore, goring, got, gotham, gotham city, grand, grant,
    grants, grapevine, grave, gray, grays, green, green valley, grimes, grins, grove, groves, ha,
    hail, hale, halfway, hamlet, hammocks, hang, happy, hard, harmony, harvest, hat, hays, hazard,
    he, headland, headstone, heath, heaven, hell, hem, her, hercules, here, heritage, hermitage,
    hickory, hideaway, highland, highlands, hillside, him, hims, hire, historical, hit, hocking,
    hogwarts, holiday, hollow, holly, homeland, homestead, hood, hook, hope, horde, horn, house,
    hove, hub, hue, human, humble, hums, hurricane, hyde park, ig, imperial, independence,
    instagram, interior, island, islands, jack, jam, jay, jingling, jubilee, jupiter, justice,
    justin, kelly, keystone, kill, kilo, kin, king, kingdom, kingfisher, kissing, lake, lakes,
    lakeside, land, lander, landing, landmark, law, lead, leader, lee, leek, leer, legacy,
    lend, lens, lest, liberal, liberty, lice, licking, life, lime, lincoln park, line, linen, lion,
    little italy, lively, log, lone, long, lop, lot, love, lucas, luck, lupin, magenta, magna,
    magnolia, mahogany, maiden, maize, male, mallet, mama, man, manage, manger, mango, manly,
    manning, manor, marathon, march, marches, maria, marina, maritime, mark, market, marks, mars,
    marte, martin, mary, mascara, mascot, mason, meadows, meads, media, medias, men, mentor,
    mercury, meres, meridian, mermaid, meshed, metropolis, mid city, midstream, midway, mien, mile,
    milky way, miller, mills, mine, mission, mite, mold, monster, monument, moody, moon, more,
    moron, moss, most, moth, mound, mount sinai, mountain, much, mush, mustang, mystic, name,
    narnia, nation, naval, needles, neptune, neverland, nil, nirvana, noble, noisy, none, nor,
    normal, north end, north shore, north side, north star, northeastern, northwestern, nowhere,
    oasis, octagonal, odder, ode, officer, ogre, okay, old town, on top of the world, one, opera,
    opportunity, oracle, oral, orange, orchards, oriental, overland, ox, pace, pacific, page, pal,
    panda, panhandle, panorama, papa, papaya, paper, par, paradise, paramount, pare, parkside,
    parkway, parole, parsons, pas, pastas, pay, peak, pearl, peculiar, peer, pen, penal, penguin,
    pest, pet, petal, pets, pinch, piranhas, pittsburg, plains, planet, plantation, plaque, plateau,
    plateaux, pleasant grove, plum, plunge, pluto, police, poll, ponds, pool, pop, poplar, porter,
    post, pout, price, proclamation, progress, promontory, prospect, prosper, puck, puma, punch,
    purchase, queen, quiche, rain, range, ravels, real, ream, redhead, republic, reserve, reservoir,
    rest, retreat, revel, revere, rich, ridge, rifle, rivers, robins, rodeo, roman, rose, roses,
    rouge, rouse, rung, rural, ruse, rush, rustic, ryan, rye, sad, saga, sake, saki, sale, sales,
    salmon, salon, salt, same, sand, sandwich, sandy, sari, saris, sassier, saturn, savage, save,
    say, scissors, seaside, sedan, seen, send, settle, severance, shaping, she, shields, shirley,
    shone, shoreline, silt, simmering, sine, sire, sirius, ski, sleepy hollow, snowflake, soda,
    sole, soli, solo, son, song, soul, sour, south bay, south end, south park, south shore,
    south side, southeastern, southwestern, spa, space, sparks, speedway, spire, spires, spring,
    springs, spry, stains, star, sterling, stone, storybrooke, stow, strand, strawberry, street,
    success, sue, sues, sulphur, sultan, summit, sun valley, sunning, sunrise, sunset, sunshine,
    superior, surprise, sweet home, swords, sycamore, tale, talent, tall, tame, tan, tango, tank,
    tape, tapes, tapping, tars, tartar, taylor, tea, tell, temperance, temple, terrace, than,
    thatcher, the hills, the valley, the village, them, there, they, thorn, time, ting, tire,
    tomahawk, tome, torn, torrent, tour, tower, town center, trail, tri cities, triangle, trim,
    trinity, trooper, tub, tuba, tubas, tumble, tunas, tunes, turn, turner, twitter, union, unite,
    unity, university, university park, unknown, utopia, valentine, valhalla, valley, van, varsity,
    venus, verve, vicar, vice, village, villages, villas, vine, vines, vineyard, vineyards, viola,
    violet, vise, vista, wakanda, wake, walker, walnut, wan, wander, ward, warden, warren, warrior,
    we, wean, weaver, wedding, welcome, welling, west end, west side, west village, westerly,
    wetter, wharf, wheeling, wick, wilder, wilderness, willows, wilson, winterfell, winters, wise,
    wonderland, woodland, woodlands, worms, worth, wright, yap, yoga, you, young, your, zion, zoo"""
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
