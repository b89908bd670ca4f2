from newsmill.normalise import normalise
from tests.languages.tables import parametrise_table


def verbalise_text(text):
    return " ".join(sentence.spoken for sentence in normalise(text, "hu"))


@parametrise_table("""
    2 alma = két alma
    ez 2 = ez kettő
    12 fő = tizenkét fő
    2-3 nap = két három nap
    2012 januárjában = kétezer-tizenkettő januárjában
    2 Ft = két forint
    22 000 = huszonkétezer
    1 200 000 = egymillió-kétszázezer
    3-2 arányban = három kettő arányban
""")
def test_cardinal_two_is_attributive_before_noun(written, expected):
    assert verbalise_text(written) == expected


@parametrise_table("""
    3-at = hármat
    3-t = hármat
    7-es = hetes
    2-en = ketten
    2-szer = kétszer
    1000-et = ezret
    4-gyel = néggyel
    20-szal = hússzal
    0-ra = nullára
    5x = ötször
    5%-kal = öt százalékkal
    200 Ft-tal = kétszáz forinttal
    120 km/h-val = százhúsz kilométer per órával
    3,45-ra = három egész negyvenöt századra
    2/3-a = kétharmada
    a Mol Nyrt.-nél = a Mol enyerténél
""")
def test_suffix_attaches_with_stem_alternation(written, expected):
    assert verbalise_text(written) == expected


@parametrise_table("""
    május 1-jén = május elsején
    június 1-től = június elsejétől
    január 31-ig = január harmincegyedikéig
    május 2-i = május másodikai
    2024. május 3. = kétezer-huszonnégy május harmadika
    2020. 01. 15. = kétezer-húsz január tizenötödike
    ápr. 4-5-én = április negyedikén ötödikén
    márciusban 3 ember = márciusban három ember
    8.30-kor = nyolc óra harminckor
    14:00-tól = tizennégy órától
    a 102. évad = a százkettedik évad
    a XX. században = a huszadik században
    II. János Pál = második János Pál
    írja a 24.hu = írja a huszonnégy pont hu
""")
def test_verbaliser_expands_dates_times_and_ordinals(written, expected):
    assert verbalise_text(written) == expected


@parametrise_table("""
    2-szeresére = kétszeresére
    2,5-szeresére = két és félszeresére
    4,5-ös = négy egész ötös
    6,3-as = hat egész hármas
    2,5-tel = két egész öttel
    2,5-ről = két egész öt tizedről
    a G7-csúcs = a G hét-csúcs
    2 milliárd Ft-ot = két milliárd forintot
    a Kft-nél = a káefténél
    90 km/órás = kilencven kilométer per órás
    2002 forintot = kétezer-két forintot
    2-3-szor = két háromszor
    január 1. napjától = január első napjától
    a 19. sz.-ban = a tizenkilencedik században
    2-2 gólt = két két gólt
    1/2 kg = fél kilogramm
    a Váci utca 2. alatt = a Váci utca kettő alatt
    1052 Budapest = ezerötvenkettő Budapest
    a 2011. évi CXC. törvény = a kétezer-tizenegyedik évi százkilencvenedik törvény
""")
def test_verbaliser_expands_news_phrases(written, expected):
    assert verbalise_text(written) == expected
