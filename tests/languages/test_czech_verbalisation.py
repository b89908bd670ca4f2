import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.languages.cs.numerals import GENDERLESS, NOM, verbalise_cardinal
from newsmill.normalise import normalise
from tests.languages.tables import parametrise_table


def verbalise_text(text):
    return " ".join(sentence.spoken for sentence in normalise(text, "cs"))


@parametrise_table("""
    2 koruny = dvě koruny
    2 roky = dva roky
    2 nová auta = dvě nová auta
    2 procentní body = dva procentní body
    1 gól = jeden gól
    s 1 ženou = s jednou ženou
    bez 1 hráče = bez jednoho hráče
    22 let = dvacet dva let
    22 koruny = dvacet dvě koruny
    2 až 3 hodiny = dvě až tři hodiny
    2 ze tří porodnic = dvě ze tří porodnic
""")
def test_cardinal_agrees_with_noun_gender(written, expected):
    assert verbalise_text(written) == expected


@parametrise_table("""
    za 5 let = za pět let
    za 5 domy = za pěti domy
    o 5 procent = o pět procent
    o 5 lidech = o pěti lidech
    v 7 hodin = v sedm hodin
    v 7 zemích = v sedmi zemích
    po 3 letech = po třech letech
    před 2 lety = před dvěma lety
    s více než 500 dětmi = s více než pěti sty dětmi
    mezi 5 a 10 lety = mezi pěti a deseti lety
    z 15 na 20 % = z patnácti na dvacet procent
    ve výši 5 milionů = ve výši pěti milionů
    přišlo o život 8 lidí = přišlo o život osm lidí
    lidé starší 60 let = lidé starší šedesáti let
    do výše 750 miliard = do výše sedmi set padesáti miliard
    firma 16 let bojuje = firma šestnáct let bojuje
    s 2000 obyvatel = se dvěma tisíci obyvatel
    firma se 2 roky soudila = firma se dva roky soudila
    v 2 městech = ve dvou městech
    k 3 letům = ke třem letům
""")
def test_cardinal_case_agrees_with_preposition_and_noun(written, expected):
    assert verbalise_text(written) == expected


@parametrise_table("""
    1 % = jedno procento
    3 % = tři procenta
    5 % = pět procent
    s 5 % = s pěti procenty
    1,5 % = jedna celá pět procenta
    -5 °C = minus pět stupňů Celsia
    5–10 mm = pět až deset milimetrů
    2-3 mld. Kč = dvě až tři miliardy korun
    2 500,- Kč = dva tisíce pět set korun
    75 m² = sedmdesát pět metrů čtverečních
    90 km/h = devadesát kilometrů za hodinu
    $5 milionů = pět milionů dolarů
    pět miliard Kč = pět miliard korun
    10% nárůst = desetiprocentní nárůst
    10% lidí = deset procent lidí
""")
def test_unit_agrees_with_number(written, expected):
    assert verbalise_text(written) == expected


@parametrise_table("""
    ve 3. kole = ve třetím kole
    do 2. ročníku = do druhého ročníku
    na 2. místo = na druhé místo
    v 89. min. padl = v osmdesáté deváté minutě padl
    v 60. letech 20. století = v šedesátých letech dvacátého století
    slaví 50. narozeniny = slaví padesáté narozeniny
    mezi 10. a 12. hodinou = mezi desátou a dvanáctou hodinou
    Skončila 5. = skončila pátá
    Bylo jich 5. = bylo jich pět
    přišlo 23.271 lidí = přišlo dvacet tři tisíc dvě stě sedmdesát jedna lidí
    za Karla IV. v Praze = za Karla čtvrtého v Praze
    o Alžbětě II. psali = o Alžbětě druhé psali
    kníže Rainier III. vládl = kníže Rainier třetí vládl
    v XX. století = ve dvacátém století
    řekl V. Havel = řekl V Havel
""")
def test_full_stop_marks_ordinal_depending_on_context(written, expected):
    assert verbalise_text(written) == expected


@parametrise_table("""
    od roku 1989 = od roku devatenáct set osmdesát devět
    1989 lidí = tisíc devět set osmdesát devět lidí
    1.1.2020 = prvního ledna dva tisíce dvacet
    k 31. 12. 2019 = ke třicátému prvnímu prosinci dva tisíce devatenáct
    5.–7. září = pátého až sedmého září
    2024-05-03 = třetího května dva tisíce dvacet čtyři
    v 8.05 = v osm nula pět
    od 14:00 = od čtrnácti hodin
    kolem 9:00 = kolem deváté hodiny
    vyhráli 2:0 = vyhráli dva nula
    tel. 602 123 456 = telefon šest set dva sto dvacet tři čtyři sta padesát šest
""")
def test_verbaliser_expands_dates_times_and_scores(written, expected):
    assert verbalise_text(written) == expected


@parametrise_table("""
    25letý = pětadvacetiletý
    18tiletá = osmnáctiletá
    3x víc = třikrát víc
    2násobek = dvojnásobek
    ¾ lidí = tři čtvrtiny lidí
    dálnice D1 = dálnice D jedna
    podle § 12 odst. 3 = podle paragrafu dvanáct odstavec tři
    o tzv. černé díře = o takzvané černé díře
    s Ing. Janem Novákem = s inženýrem Janem Novákem
    jablka, hrušky atd. = jablka hrušky a tak dále
""")
def test_verbaliser_expands_compounds_and_abbreviations(written, expected):
    assert verbalise_text(written) == expected


@parametrise_table("""
    Jednal s plk. Novákovou. = jednal s plukovnicí Novákovou
    Přišla plk. Nováková. = přišla plukovnice Nováková
    Řekl to gen. ředitel Novák. = řekl to generální ředitel Novák
    s gen. tajemníkem = s generálním tajemníkem
    bez plk. Novákové = bez plukovnice Novákové
    k plk. Novákové = k plukovnici Novákové
    o Mgr. Veselé = o magistře Veselé
    Přišla MUDr. Jana Černá. = přišla doktorka Jana Černá
    s doc. Novotnou = s docentkou Novotnou
    za prof. Janu Novákovou = za profesorku Janu Novákovou
    Děkuji Ing. Janě Novákové. = děkuji inženýrce Janě Novákové
    s Ing. J. Novákovou = s inženýrkou J Novákovou
    s Ing. Evou Marií Novákovou = s inženýrkou Evou Marií Novákovou
    s Ing. Dagmar Novákovou = s inženýrkou Dagmar Novákovou
    s Mgr. Janou Krejčí = s magistrou Janou Krejčí
    s prof. Angelou Merkel = s profesorkou Angelou Merkel
    Přišla prof. Angela Merkel. = přišla profesorka Angela Merkel
    Řekla to MUDr. Jana Smith. = řekla to doktorka Jana Smith
    Přišel Ing. Honza Novák. = přišel inženýr Honza Novák
    Přišel Ing. Svoboda Jan. = přišel inženýr Svoboda Jan
    k paní Ing. Krejčí = k paní inženýrce Krejčí
    k prof. MUDr. Novákové = k profesorce doktorce Novákové
    s Ing. arch. Novákem = s inženýrem architektem Novákem
    s Ing. Svobodou = s inženýrem Svobodou
    od prof. Černého = od profesora Černého
    od Ing. Jana Krejčího = od inženýra Jana Krejčího
    Přišel Ing. René Novák. = přišel inženýr René Novák
    Přišel gen. Mustafa Kemal. = přišel generál Mustafa Kemal
""")
def test_title_agrees_with_name_in_gender_and_case(written, expected):
    assert verbalise_text(written).lower() == expected.lower()


@pytest.mark.parametrize(("name", "title"), [("Novák", "profesor"), ("Nováková", "profesorka")])
def test_title_ignores_following_unrelated_name(name, title):
    assert verbalise_text(f"Jak sdělí prof. {name} České televizi").split()[2] == title


@parametrise_table("""
    z 2,5 % na 1,8 % = ze dvou celých pěti procenta na jedna celá osm procenta
    do 1,5 km = do jedné celé pěti kilometru
    s 2,5 milionu = se dvěma celými pěti milionu
    od 0,5 % = od nula celá pět procenta
    na 1,5 bilionu = na jedna celá pět bilionu
    po 2,5 letech = po dvou a půl letech
    za 1 a půl roku = za jeden a půl roku
    za 2 a půl hodiny = za dvě a půl hodiny
    kurz EUR S 5,9 = kurz EUR S pět celých devět
""")
def test_decimal_case_agrees_with_preposition(written, expected):
    assert verbalise_text(written) == expected


@parametrise_table("""
    Narodil se 28. 10. = narodil se dvacátého osmého října
    Narodil se 5. září = narodil se pátého září
    Koná se 12.–14. 6. = koná se dvanáctého až čtrnáctého června
    Se 32 body vede = se třiceti dvěma body vede
    se 3 dětmi a 2 psy = se třemi dětmi a dvěma psy
    v pátek 13. nepršelo = v pátek třináctého nepršelo
    od -5 do 2 °C = od minus pěti do dvou stupňů Celsia
    kolem 0 °C = kolem nuly stupňů Celsia
    vítr 3 až 7 m/s = vítr tři až sedm metrů za sekundu
    štafeta 4x100 m = štafeta čtyři krát sto metrů
    6 l/100 km = šest litrů na sto kilometrů
    v 90.+3. minutě = v devadesáté plus třetí minutě
    v 45+2. minutě = ve čtyřicáté páté plus druhé minutě
    na 82. km stojí = na osmdesátém druhém kilometru stojí
    ve 2. pol. 19. stol. = ve druhé polovině devatenáctého století
    hraje 1. FC Slovácko = hraje první FC Slovácko
    5minutový = pětiminutový
    5timinutový = pětiminutový
    100milionový dluh = stomilionový dluh
    30tisícová pokuta = třicetitisícová pokuta
    1 500–2 000 Kč = tisíc pět set až dva tisíce korun
    500–1.000 lidí = pět set až tisíc lidí
    po 18:30 = po osmnácté třicet
    každý 3. Čech = každý třetí Čech
    má 5-ti letou dceru = má pětiletou dceru
""")
def test_verbaliser_expands_news_weather_and_sport_phrases(written, expected):
    assert verbalise_text(written) == expected


WORD_VALUES = {verbalise_cardinal(number): number for number in (*range(20), *range(20, 100, 10))} | {
    "jeden": 1,
    "dvě": 2,
}
SCALES = {"tis": 10**3, "milio": 10**6, "milia": 10**9, "bil": 10**12}


@given(st.integers(0, 10**15 - 1))
def test_cardinal_round_trips_to_number(number):
    total = group = 0
    for word in verbalise_cardinal(number, NOM, GENDERLESS).split():
        if word in WORD_VALUES:
            group += WORD_VALUES[word]
        elif word in ("sto", "stě", "sta", "set"):
            group = (group or 1) * 100
        else:
            total += (group or 1) * next(magnitude for stem, magnitude in SCALES.items() if word.startswith(stem))
            group = 0
    assert total + group == number
