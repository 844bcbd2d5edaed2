"""Words that say nothing of a topic: grammar and chat, in the languages most posted in.

They are case-folded, and contractions have no apostrophe. A word that carries meaning in English
(die, war, son, hell, shell) is left out, whatever it is elsewhere; published lists hold many.
"""

import unicodedata

_ENGLISH = """
    about above across actually after again against ago ain aint all almost along already also
    although always am among an and another any anybody anymore anyone anything anyway anyways
    anywhere are aren arent around as at away back be became because become becomes been before
    behind being below beside besides between beyond both but by came can cannot cant come comes
    coming could couldn couldnt couldve did didn didnt do does doesn doesnt doing don done dont down
    during each either else enough especially etc even ever every everybody everyone everything
    everywhere except few for from get gets getting go goes going gone got gotten had hadn hadnt has
    hasn hasnt have haven havent having he her here heres hers herself hes him himself his how
    however hows if in instead into is isn isnt it itd itll its itself just least less let lets like
    ll lot lots made make makes making many may maybe might more most much must near neither never
    next no nobody none nor not nothing now of off often on once one ones only onto or other others
    our out over own per perhaps probably quite rather re really said same say says she shes should
    shouldn shouldnt shouldve since so some somebody someone something sometimes somewhere soon
    still such than that thatll thats the their theirs them themselves then there theres these they
    theyd theyll theyre theyve thing things this those though through throughout thus till to too
    toward towards under unless until up upon us ve very want wanted wants was wasn wasnt well went
    were weren werent what whatever whats when whenever where wheres whether which while who whoever
    whole whom whos whose why will with within without wont would wouldn wouldnt wouldve yet
    today todays tonight tonights tomorrow tomorrows yesterday
"""
_CHAT = """
    af ah ahh ahhh aw aww awww bout bro bruh btw cause cuz damn dang dat def dude finna fuck fuckin
    fucking fyi gonna gotta ha hah haha hahah hahaha hahahaha hehe hella hello hey hmm hmmm huh idc
    idk ima imma imo jk kinda literally lmao lmaoo lmaooo lmfao lol lolol lool nah naw nope oh ohh
    ok okay omfg omg ooh oops outta please pls plz ppl rn rofl shit smh soo sooo soooo sorta tbh tho
    thank thanks thru thx til tmrw tonite tryna ugh ughh umm wanna welp whoa woah wow wtf wth xoxo
    yay yea yeah yep yes yup
    jaja jajaja jajajaja jeje jejeje kkk kkkk kkkkk kkkkkk mdr ptdr rsrs wkwk wkwkwk ахах ахаха
"""
_OTHER_LANGUAGES = {
    "Spanish": """
        ahí ahora al algo alguien algún alguna algunos allá allí antes aquí así aún aunque ayer bien
        cada casi como cómo con contra cual cuál cuando cuándo de del desde después donde dónde
        durante el él ella ellas ellos en entonces entre eran eres es esa esas ese eso esos esta
        está estaba están estar estas estás este esto estos fue fueron gracias ha había hace hacer
        hacia han hasta hola hoy la las le les lo los luego mañana más menos mientras misma
        mismo mucha muchas mucho muchos muy nada nadie ni nunca otra otras otro otros para pero poco
        por porque puede pueden pues que qué quien quién se según ser será si sí sido siempre
        sobre sólo su sus también tanto tener tiene tienen toda todas todavía todo todos tras un una
        unas uno unos vamos vez ya
    """,
    "Portuguese": """
        agora ainda alguém algum alguma amanhã ao aos apenas aquela aquele às assim até bem coisa
        com da das dela dele depois dos ela elas ele eles em enquanto então essa essas esse esses
        estão fazer foi foram hoje isso isto já mais mesma mesmo muita muito muitos na não nas nem
        nessa nesse nesta neste ninguém num numa obrigada obrigado onde ontem os ou outra outro pela
        pelas pelo pelos pode pois pra quando quem são sem sempre seu seus sua suas também tão tava
        tem têm ter tinha tudo um uma vai
    """,
    "French": """
        ainsi alors après au aucun aujourd aujourdhui aussi autre autres aux avait avant avec avoir
        beaucoup ça ce cela celle celui ces cest cet cette ceux chaque chez comme contre dans déjà
        demain depuis des donc du elle elles est et étaient était été être eux faire fait hier hui
        ici il ils jamais juste leur leurs lui mais même merci moins ne où oui par parce pas
        peu peut pourquoi puis qu quand quel quelle qui quoi rien sa sans ses sont sous sur
        toujours tous toute toutes très trop une vers voilà vraiment
    """,
    "Italian": """
        ad adesso agli ai alla alle allo allora anche ancora che chi ci cosa così dai dal dalla
        dalle degli dei dell della delle dello di domani dopo ed essere fatto già gli grazie hanno
        ieri loro lei ma mai molto negli nei nel nell nella nelle niente non oggi ogni per perché
        però più poi proprio può quale quella quelli quello questa queste questi questo quindi senza
        sia sono sta stata stato sui sul sulla sulle suo tra tutta tutte tutti tutto
    """,
    "German": """
        aber alle alles als auch auf aus bei beim bis danke dann das dass dein deine dem den
        denn der dich diese diesem diesen dieser dieses doch dort durch ein eine einem einen einer
        eines einfach etwas euch für ganz gegen geht gestern gibt habe haben hatte heute ihm ihn
        ihnen ihr ihre immer ist jetzt kann kein keine können mal mehr morgen muss nach nein nicht
        nichts noch nur oder ohne schon sehr sein seit sich sie sind soll sondern über und unter
        viel viele vom von vor waren warum weil wenn wer werden wie wieder wird wurde zu zum zur
        zwischen
    """,
    "Dutch": """
        aan alleen altijd bij daar dan deze dit doen dus echt een eens er gaan gaat geen gewoon
        gisteren heb hebben heeft het hij hun iets komt kunnen maar meer moet naar niet niets
        nog nou om omdat onder ook op te tegen toch toen uit vandaag veel voor waar wat weer wel
        werd wordt worden zal zich zij zijn zonder zou
    """,
    "Tagalog": """
        ang ano ay bakit daw din dito diyan doon eto hindi ito iyan iyon kahit kapag kasi kay kaya
        kung lahat lang mga naman nang ng nga ngayon nila niya pa pag parang po rin sila siya talaga
        tapos wala yan yun yung
    """,
    "Indonesian and Malay": """
        ada adalah aja akan anda apa atau bagi bahwa banget banyak belum besok bisa boleh buat bukan
        dah dalam dari deh dengan dgn dia gak hanya harus ini itu jadi jangan jika juga kalau kalo
        kan karena ke kemarin kepada kok lagi lah lebih masih mau mereka nak nggak nih nya oleh pada
        saat saja sama sampai sangat satu sebagai sedang sekarang semua seperti setelah sih
        sudah tak tapi telah tidak udah untuk yang
    """,
    "Turkish": """
        ama ancak artık bana bazı bir biraz böyle bu bugün bunu çok çünkü daha değil diye dün
        eğer gibi göre hep hiç için ile ise kadar kendi nasıl neden niye olan olarak oldu olsun
        onu onun öyle sadece sonra şey şimdi tüm var veya yani yarın yine yok zaten
    """,
    "Polish": """
        aby albo bardzo będzie bez był była było być czy dla dziś dzisiaj gdy gdzie jak jako jednak
        jego jej jeszcze już kiedy która które który może nad nie oraz przed przez przy się tam
        tego tej też tylko tym więc właśnie
    """,
    "Swedish": "alla att från för har hur idag inte jag kommer mycket när och också ska som",
    "Russian and Ukrainian": """
        без более больше будет бы был была были было быть вообще во вот все всё всегда всего всех
        вчера где да даже для до его если есть ещё еще же за завтра здесь из или как когда кто
        может можно на над надо не него нет них ничего но ну об он она они очень от по под пока
        после потом потому почему при про просто сегодня сейчас себе себя со спасибо так также такой
        там теперь то тоже того только тут уже чего чем через что чтобы эта эти это этого этой этом
        этот але вже від вона вони дуже його коли сьогодні тільки щоб який якщо
    """,
    "Arabic, Persian and Urdu": """
        إذا إلا إلى أمس أن أنه أيضا أو بعد بعض بين التي الذي الذين اللي الآن اليوم تلك حتى حيث ذلك
        على عليه عن عند غير فيه فيها في قبل كان كانت كما كيف لا لقد لكن ليس ما مع من منذ هذا هذه هل
        هنا هناك وفي ولا ومن يكون
        است امروز اما این برای بود خود دیگر شده هست ولی
        اور اپنے بھی تھا رہا لیے میں نہیں ہیں
    """,
    "Hindi": """
        अगर अपना अपनी अपने अब अभी आज इस इसके उनके उस एक और कर करते करना करने कल का कि किया किसी की
        कुछ के को कोई क्या क्यों गई गया गए जब जा जो तक तो था थी थे दिया नहीं ने पर फिर बहुत बाद भी
        में यह यहां ये रहा रही रहे लिए लेकिन वह वाले वो सब सभी साथ से ही हुआ हुई हुए है हैं हो होगा
        होता होने
        aur bhi hai hain kar koi kuch kya liye nahi nhi raha rahe toh yeh
    """,
    "Korean": """
        그리고 그래서 그런데 그러나 하지만 있는 있다 너무 정말 진짜 오늘 지금 그냥 있습니다 합니다
    """,
}
_OF_THE_MEDIUM = "rt mt via amp lt gt quot nbsp ht htt http https www"
_PERSONAL = """
    i im ive me my myself we weve our ours ourselves you youd youll youre youve your yours
    yourself yall u ur
    yo mi mis nos nosotros nuestro nuestra nuestros estoy estamos tengo tenemos quiero somos voy tu
    tus usted ustedes
    eu meu meus minha minhas mim nós nosso nossa estou tenho vou você vocês
    je j jai suis moi mon mes nous notre toi vous votre vos
    io mio mia miei noi nostro nostra siamo abbiamo voi ich mein meine meinem meinen mich mir wir
    uns unser unsere ik mijn mij wij ons onze jij jullie
    ako ko akin kami namin tayo natin ka mo ikaw kayo aku saya kita kamu gue
    beni benim bizim sana seni senin siz mnie jestem
    я мне меня мой моя мои мы нам нас ты тебе тебя вы вам вас أنا نحن أنت मैं मुझे मेरा मेरी मेरे हम आप
"""
_MEANINGFUL_WITHOUT_ACCENTS = {"ate", "fran", "fur", "solo", "uber"}


def _spellings(text: str) -> frozenset[str]:
    """Each word also as it is typed in haste: without accents, and in Arabic without hamza."""
    accents = dict.fromkeys([*range(0x300, 0x370), 0x653, 0x654, 0x655])
    bare = unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).translate(accents))
    return frozenset(f"{text} {bare}".casefold().split()) - _MEANINGFUL_WITHOUT_ACCENTS


# A post about its author or its reader is seldom a report.
PERSONAL = _spellings(_PERSONAL)
CHAT = _spellings(_CHAT)
GRAMMAR = PERSONAL.union(*map(_spellings, [_ENGLISH, *_OTHER_LANGUAGES.values(), _OF_THE_MEDIUM]))
STOP_WORDS = GRAMMAR | CHAT
