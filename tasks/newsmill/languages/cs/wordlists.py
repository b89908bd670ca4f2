"""Czech closed word classes, and nouns whose ending does not predict their paradigm."""

from newsmill.languages.cs.numerals import ACC, DAT, GEN, INS, LOC
from newsmill.languages.orthography import parse_word_list, parse_word_set
from newsmill.languages.verbalisation import parse_mapping

# The cases that each preposition governs. The first is the default.
PREPOSITIONS: dict[str, tuple[int, ...]] = {
    word: cases
    for words, cases in (
        (
            "z ze od ode do bez beze u kolem okolo během podle dle kromě vedle včetně namísto pomocí prostřednictvím",
            (GEN,),
        ),
        ("ohledně uprostřed uvnitř poblíž nedaleko vyjma koncem začátkem počátkem blízko vlivem", (GEN,)),
        ("k ke ku proti oproti kvůli díky vůči naproti navzdory", (DAT,)),
        ("pro přes mimo skrz", (ACC,)),
        ("při", (LOC,)),
        ("s se", (INS,)),
        ("v ve po", (LOC, ACC)),
        ("na o", (ACC, LOC)),
        ("za", (ACC, INS, GEN)),
        ("nad pod", (ACC, INS)),
        ("před přede mezi", (INS, ACC)),
    )
    for word in words.split()
}
# Words that may occur between a preposition and its number: "s více než pěti".
APPROXIMATORS = parse_word_set("""
    asi zhruba přibližně téměř skoro bezmála takřka nejméně nejvýše nejvýš nanejvýš maximálně minimálně alespoň aspoň
    pouze jen jenom cca celkem přesně právě průměrně až než více víc méně již už ještě dokonce údajně celkově minus
    mínus plus nějakých řádově přinejmenším nejvíce nejvíc jeho její jejich hned dohromady zřejmě možná pravděpodobně
""")
CONNECTIVES = parse_word_set("a až nebo či i anebo respektive - –")
FUNCTION_WORDS = (
    frozenset(PREPOSITIONS)
    | CONNECTIVES
    | parse_word_set("""
    ale aby ani ač ačkoli avšak však že když pokud protože jako jak než zda kde kdy kam co což kdo si by bych bychom
    jsem jsme jste jsi mu ho jí jim ji je mi mě mně ti tě nám vám nás vás jich nich nim nimi něj něm ní ním on ona ono
    oni my vy já ty to tu tam zde tak také též taky tedy totiž pak potom už již ještě jen jenom pouze asi snad prý
    dnes včera zítra loni letos vloni předloni ráno večer odpoledne dopoledne denně ročně měsíčně týdně navíc méně
    více víc stále opět znovu tehdy nyní teď proto přitom například který která které kterou kterého
    kterým kterých kteří jenž jež celkem ne ano sice zase hned brzy často vždy nikdy doma domů zpět dál dále
""")
)
ADVERBS = parse_word_set(
    "zatím dosud velmi zcela dobře nově dříve dosti značně vysoce málo příliš nejvíce nejlépe úzce těžce lehce"
)
# Each determiner, with the ending of the adjective form that it inflects like.
DETERMINERS = parse_mapping("""
    těchto=ých, těch=ých, všech=ých, našich=ých, vašich=ých, svých=ých, mých=ých, oněch=ých, těmito=ými, těmi=ými
    všemi=ými, našimi=ými, svými=ými, těmto=ým, těm=ým, všem=ým, našim=ým, svým=ým, tyto=é, tyhle=é, všechny=é
    své=é, svou=ou, svůj=ý, svého=ého, svém=ém, svému=ému, svá=á, tento=ý, tohoto=ého, tomto=ém, této=é, tuto=ou
""")
INANIMATE_NOUNS = parse_word_set("ročník celek podnik zápas závod titul blok díl stupeň gól pilíř šampionát")
FEMININE_NOUNS = parse_word_set("""
    část věc noc moc pomoc nemoc řeč smrt čtvrt čtvrť oběť loď zeď síť soutěž garáž věž pláž mříž stáž zátěž tramvaj
    kolej obec pec klec směs ves oblast past mast strast vlast slast pověst bolest čest kost ctnost lest mysl sůl
    postel ocel neděl zem dlaň daň zbraň tvář kancelář třetin větev láhev lahev mrkev církev rakev krev odpověď
    výpověď předpověď paměť trať pouť chuť huť myš skříň síň mládež krádež loupež reportáž montáž vernisáž stáj
""")
NEUTER_NOUNS = parse_word_set("""
    moře pole srdce vejce slunce nebe dítě zvíře kuře kotě štěně děvče tele sele prase mládě hříbě dvojče rajče
    finále semifinále čtvrtfinále osmifinále poledne odpoledne dopoledne koště lože ovoce kafe
""")
IRREGULAR_FORMS = """
    let=I/2, letech=I/6, lety=I/7, letům=I/3, léty=N/7, léta=N/14, létech=N/6, roku=I236, roce=I6, rok=I14
    lidé=M/1, lidí=M/2, lidem=M/3, lidi=M/4, lidech=M/6, lidmi=M/7, děti=F/14, dětí=F/2, dětem=F/3, dětech=F/6
    dětmi=F/7, den=I14, dne=I26, dni=I36/14, dnu=I36, dnem=I7, dny=I/147, dní=I/2, dnů=I/2, dnech=I/6, dnům=I/3
    týden=I14, týdne=I2, týdnu=I236, týdny=I/147, tisíc=I14/2, tisíce=I2/14, tisíci=I36/7, set=I14/2, sta=N2/14
    místo=N14, kolo=N14, kola=N2/14, kole=N6, stát=I14, státy=I/147, státu=I236, body=I/147, bod=I14, bodu=I236
    oči=N/14, očí=N/2, očima=N/7, uši=N/14, ruce=F36/14, rukou=F7/26, rukama=F/7, nohou=F7/26, nohama=F/7
    eur=N/2, euro=N14, eura=N2/14, eury=N/7, hry=F2/14, her=F/2, ženy=F2/14, žen=F/2, koně=M24/14, koní=M/2
    přátel=M/2, přátelé=M/1, obyvatel=M1/2, hosté=M/1, hosty=M/47, peněz=I/2, století=N12346/124, září=I12346
    čtvrtletí=N12346/124, pololetí=N12346/124, výročí=N12346/124, tisíciletí=N12346/124, podlaží=N12346/124
    finále=N12346/124, derby=N123467/124, témata=N/14, téma=N14, tématu=N236, kila=N2/14, kilo=N14, kil=N/2
    míle=F12/14, mil=F/2, míli=F346, tun=F/2, piva=N2/14, pokoje=I2/14, díly=I/147, díl=I14, dílu=I236, díle=I6
    třídy=F2/14, třetiny=F2/14, měsíce=I2/14, měsíci=I36/7, měsíc=I14, července=I2, červenci=I36, srdce=N124/14
    stupně=I2/14, stupeň=I14, stupni=I36/7, části=F236/14, částí=F7/2, sety=I/147, setu=I236, hodin=F/2, míst=N/2
    odst=I123467, čl=I123467, str=F123467, kap=F123467, stol=N123467, min=F123467, hod=F123467, pol=F123467
    tř=F123467, roč=I123467, km=I123467
    promile=N124/124, semifinále=N12346/124, čtvrtfinále=N12346/124, páry=I/147, haléře=I2/14, směny=F2/14
    poschodí=N12346/124, nádvoří=N12346/124, výše=F12, výši=F346, léto=N14
    typy=I/147, druhy=I/147, hlasy=I/147, členy=M/47, kusy=I/147, světy=I/147, kroky=I/147
"""
# After these, a number is in the genitive, unless they are labels in the nominative: "ve výši pěti metrů".
MEASURE_NOUNS = parse_word_set("""
    hodnota věk délka výška šířka hloubka vzdálenost rychlost objem rozloha plocha hmotnost váha velikost kapacita
    výkon výměra tloušťka stáří rozpětí
""")
LABEL_WORDS = parse_word_set("č. číslo čísla číslem čísle § odst. čl. str. s. paragrafu linka linky lince linku linkou")
# After these, a number is in the genitive: "skupina pěti lidí", "dosáhl pěti milionů".
GENITIVE_GOVERNORS = parse_word_set("""
    výše doba hranice úroveň rozsah průběh rámec počet skupina polovina třetina čtvrtina většina součet řada série
    dvojice lhůta horizont interval rozmezí okruh odstup síla nákup prodej výstavba
    stavba dodávka smrt účast podpora souhlas podpis konec začátek základ případ pomoc výjimka zástupce vzorek seznam
    soubor sada meta výroba držitel držitelka výsledek bilance výběr obyvatel žák tělo příběh autor autorka majitel
    matka otec vražda oprava provoz vznik odchod návrat práce pořadí přítomnost zástupkyně předseda sdružení jméno
    výstava žebříček tržba chod dílo výbuch komplex balíček stádo souprava koš území vítěz vítězka kolekce síť fúze
    výši výší dosáhnout dosahovat týkat dožít dožívat dotknout vzdát zbavit všimnout dočkat
""")
COMPARATIVES = ("starš", "mladš")  # "starší šedesáti let"
MONTHS = (
    parse_word_list("leden únor březen duben květen červen červenec srpen září říjen listopad prosinec"),
    parse_word_list("ledna února března dubna května června července srpna září října listopadu prosince"),
    parse_word_list("lednu únoru březnu dubnu květnu červnu červenci srpnu září říjnu listopadu prosinci"),
    parse_word_list("lednem únorem březnem dubnem květnem červnem červencem srpnem zářím říjnem listopadem prosincem"),
)
WEEKDAYS = parse_word_set("pondělí úterý středu středy čtvrtek čtvrtka pátek pátku sobotu soboty neděli neděle")
YEAR_CUES = parse_word_set("rok roku roce rokem r. let letech lety léta roky roků jaře létě podzim zimě").union(*MONTHS)
