"""Words that say nothing of a topic, in the languages most posted in.

A word that carries meaning in English (die, war, son) is left out, whatever it is elsewhere.
In other languages, such words are played down for being short.
"""

_ENGLISH = """
    about above after again all also am an and any are aren as at be because been before being
    below between both but by can cannot could couldn did didn do does doesn doing don dont down
    during each even ever every few for from get gets getting go going gonna got had has hasn have
    haven having he her here hers him his how if in into is isn it its just let like ll many may
    more most much must no nor not now of off oh on once one only or other out over own re really
    same she should so some still such than that thats the their them then there these they this
    those through to too under until up us ve very was wasn were what when where which while who
    why will with would wouldn yet
"""
_OTHER_LANGUAGES = """
    al algo aquí así como cómo con cual cuando de del desde donde el él ella ellos en entre es esa
    ese eso esta está están estas este esto estos fue ha hace han hasta hay la las le les lo los más
    mas muy ni para pero por porque que qué se sea ser si sí sobre su sus también tiene todo todos
    tras un una uno unos ya
    ao aos às com da das dos ela ele em essa esse foi isso já mais muito na não nas num numa os ou
    pela pelo pra são sem seu sua tem um uma
    au aux avec ce ces cette dans des du elle est et été il ils leur mais ne où par pas pour qu qui
    sa ses sont sur tout une
    ad agli ai alla alle anche che chi ci dai dal dalla degli dei dell della delle di ed gli hanno
    ma nei nel nell nella non per più questa questo sono sul sulla tra tutti
    aber auch auf aus bei dass dem den der ein eine einem einen einer für ist mit nach nicht noch
    nur oder sich sie sind über und vom von vor wie wird zu zum zur
    aan bij dat een er het naar niet om ook op te uit van voor zijn
    ang ay din dito ito kay kung lang mga naman nang ng nga pa po rin sila siya yan yung
    ada akan dan dari dengan ini itu juga ke pada sudah tidak untuk yang
    ama bir bu çok daha için ile
    без бы был была было во вот все да для до его если же за из или как на не нет но об он она они
    от по под после при со так то уже что это
    أن إلى التي الذي على عن في لا ما مع من هذا هذه
    और का कि की के को ने पर में यह से है हैं
"""
_OF_THE_MEDIUM = "rt mt via amp lt gt ht htt http https"

# A post about its author or its reader is seldom a report.
PERSONAL = frozenset(
    """
    i im me my mine myself we our you your yours u ur
    yo mi mis nos nosotros nuestro nuestra nuestros estoy estamos tengo tu tus
    eu meu minha nós nosso nossa você je j moi mon mes nous notre vous
    io mio mia miei noi nostro nostra siamo voi ich mein meine mich mir wir ik mijn
    ako ko kami namin tayo natin ka mo kayo aku saya kita kamu
    я мне меня мой моя мы нас ты вы أنا نحن मैं मेरा मेरे हम
    """.split()  # noqa: SIM905
)
STOP_WORDS = PERSONAL.union(f"{_ENGLISH} {_OTHER_LANGUAGES} {_OF_THE_MEDIUM}".split())
