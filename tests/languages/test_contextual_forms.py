"""Spoken forms that depend on the context of a token, in both languages."""

from newsmill.normalise import verbalise_texts
from tests.languages.tables import parametrise_table


def verbalise_text(text, language):
    return verbalise_texts([text], language)[0]


@parametrise_table("""
    Rada hl. m. Prahy zasedá. = rada hlavního města Prahy zasedá
    Žije v hl. m. Praze. = žije v hlavním městě Praze
    archiv hl. města Prahy = archiv hlavního města Prahy
    zastupitelstvo m. č. Praha 5 = zastupitelstvo městské části Praha pět
    To je názor prof. Nováka. = to je názor profesora Nováka
    Kniha prof. Bureše vyšla. = kniha profesora Bureše vyšla
    Řekl to prof. Svoboda. = řekl to profesor Svoboda
    Narodil se r. 1950. = narodil se roku devatenáct set padesát
    s pplk. Petrem Svobodou = s podplukovníkem Petrem Svobodou
    Ocenili por. Janu Malou. = ocenili poručici Janu Malou
    dopis p. Novákovi = dopis panu Novákovi
    před Karlovým nám. stojí = před Karlovým náměstím stojí
    s Václavem Klausem ml. = s Václavem Klausem mladším
    max. rychlost je max. 50 km/h = maximální rychlost je maximálně padesát kilometrů za hodinu
    v Jablonci n. N. a v Ústí n. Labem = v Jablonci nad Nisou a v Ústí nad Labem
    z Rožnova p. R. do K. Varů = z Rožnova pod Radhoštěm do Karlových Varů
    v Č. Budějovicích = v Českých Budějovicích
""")
def test_czech_abbreviation_agrees_in_case(written, expected):
    assert verbalise_text(written, "cs") == expected


@parametrise_table("""
    Přijďte k nám. = přijďte k nám
    Na zahradě roste tis. = na zahradě roste tis
    Pole bylo plné min. = pole bylo plné min
    Byl to obr. = byl to obr
    Bydlí na Václavském nám. = bydlí na Václavském náměstí
""")
def test_czech_sentence_final_word_is_not_expanded(written, expected):
    assert verbalise_text(written, "cs") == expected


@parametrise_table("""
    Obžalovaný Martin V. = obžalovaný Martin V
    Soud poslal Jiřího V. do vězení. = soud poslal Jiřího V do vězení
    Policie obvinila Josefa I. z podvodu. = policie obvinila Josefa I z podvodu
    Král Karel V. zemřel. = král Karel pátý zemřel
    silnice I.–III. třídy = silnice první až třetí třídy
    silnice I., II. a III. třídy = silnice první druhé a třetí třídy
    dne 28.X.1918 = dne dvacátého osmého října devatenáct set osmnáct
""")
def test_czech_roman_numeral_differs_from_initial(written, expected):
    assert verbalise_text(written, "cs") == expected


@parametrise_table("""
    Trvalo to 2½ roku. = trvalo to dva a půl roku
    Čekal ½ hodiny. = čekal půl hodiny
    Váží 1¼ kg. = váží jeden a čtvrt kilogramu
    v 90tých letech = v devadesátých letech
    na 8-mém místě = na osmém místě
    se 4mi dětmi = se čtyřmi dětmi
    Saldo je -€50. = saldo je minus padesát eur
    stojí 250.- Kč = stojí dvě stě padesát korun
    čas 1:48,60 = čas jedna čtyřicet osm šedesát
    na adrese Úvoz 8, 118 12 Praha 2 = na adrese Úvoz osm sto osmnáct dvanáct Praha dvě
    týká se to 285 lodí = týká se to dvou set osmdesáti pěti lodí
    ve 4.odst. je = ve čtvrtém odstavci je
    v titulku a 1. odstavci = v titulku a prvním odstavci
    je na prodej 600 vozů = je na prodej šest set vozů
    klesl o 5 b. = klesl o pět bodů
    skóre 1374:1167 = skóre tisíc tři sta sedmdesát čtyři tisíc sto šedesát sedm
    z pravidelně sledovaných 11 hnízd = z pravidelně sledovaných jedenácti hnízd
    S&P 500 roste = S a P pět set roste
    měl 2 ‰ = měl dvě promile
    má 50 mg/l = má padesát miligramů na litr
    je 130 obyvatel/km² = je sto třicet obyvatel na kilometr čtvereční
    měřítko 1:50 000 = měřítko jedna ku padesáti tisícům
    má Android 8.1. = má Android osm jedna
    hra Minecraft 1.20.4 = hra Minecraft jedna dvacet čtyři
    Chodí do 2. ZŠ. = chodí do druhé ZŠ
    Vyhrál 134. Velkou pardubickou. = vyhrál sto třicátou čtvrtou Velkou pardubickou
    šířka je 5 m a výška 120 m = šířka je pět metrů a výška sto dvacet metrů
""")
def test_czech_number_notation_is_verbalised(written, expected):
    assert verbalise_text(written, "cs") == expected


@parametrise_table("""
    Skóre bylo vyrovnané. = skóre bylo vyrovnané
    Císař tehdy vládl. = císař tehdy vládl
    Okamura mlčel. = Okamura mlčel
    Zemřel JAN NOVÁK z Brna. = zemřel Jan Novák z Brna
    1. Vláda schválila rozpočet. = vláda schválila rozpočet
""")
def test_czech_casing_follows_word_class(written, expected):
    assert verbalise_text(written, "cs") == expected


@parametrise_table("""
    Ezt Nagy Éva r. szds. mondta. = ezt Nagy Éva rendőr százados mondta
    Ez de. 10-kor lesz. = ez délelőtt tízkor lesz
    Ez nem az, de. = ez nem az de
    Nem tudom, min. = nem tudom min
    A Fő u. 5. sz. alatt lakik. = a Fő utca öt szám alatt lakik
    Kovács és Tsa. Bt. = Kovács és társa bété
    A vádlott V. Péter tagadott. = a vádlott V Péter tagadott
    V. Károly császár uralkodott. = ötödik Károly császár uralkodott
""")
def test_hungarian_abbreviation_depends_on_context(written, expected):
    assert verbalise_text(written, "hu") == expected


@parametrise_table("""
    a XIX–XX. században = a tizenkilencedik huszadik században
    a 19–20. században = a tizenkilencedik huszadik században
    az I. és II. rendű vádlott = az első és másodrendű vádlott
    2024. III. 15-én = kétezer-huszonnégy március tizenötödikén
    ez X. 23-án volt = ez október huszonharmadikán volt
    a március 8–9-i ülés = a március nyolcadikai kilencedikei ülés
    2008-ben = kétezer-nyolcban
    a +441234567 szám = a plusz négy négy egy kettő három négy öt hat hét szám
    2024-ben és 110-re = kétezer-huszonnégyben és száztízre
    27-t és a Kft.-t = huszonhetet és a káeftét
    2½ évig = két és fél évig
    1½ óráig = másfél óráig
    -€50 = mínusz ötven euró
    2500.- Ft = kétezer-ötszáz forint
    50 000.- forint = ötvenezer forint
    100 fő/km² = száz fő per négyzetkilométer
    1:25 000 = egy a huszonötezerhez
    a 3.11.2 verzió = a három pont tizenegy pont kettő verzió
    2 ezer 200 embert = kétezer-kétszáz embert
""")
def test_hungarian_number_notation_is_verbalised(written, expected):
    assert verbalise_text(written, "hu") == expected


@parametrise_table("""
    Megnyugodtak a szurkolók. = megnyugodtak a szurkolók
    Meghalt KOVÁCS PÉTER helyi lakos. = meghalt Kovács Péter helyi lakos
    4. A csapat tegnap nyert. = a csapat tegnap nyert
""")
def test_hungarian_casing_follows_word_class(written, expected):
    assert verbalise_text(written, "hu") == expected
