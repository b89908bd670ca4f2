"""Units of measure and currency, inflected to agree with their number."""

import re
from functools import lru_cache

from newsmill.languages.cs.numerals import ACC, GEN, NOM, Form, Noun, decline_noun, inflect_adjective
from newsmill.languages.verbalisation import LETTER, build_alternation, parse_mapping

SCALES = parse_mapping("tis=tisíc, mil=milion, mld=miliarda, mlrd=miliarda, bil=bilion")
# The noun and any adjective are inflected. Other words are left unchanged.
UNITS = parse_mapping("""
    %=procento, pct=procento, proc=procento, ‰=promile, p. b=procentní bod, p.b=procentní bod
    Kč=koruna, Kčs=koruna, kč=koruna, CZK=koruna, Sk=slovenský koruna, hal=haléř, €=euro, EUR=euro, Eur=euro
    $=dolar, USD=dolar, £=libra, GBP=libra, CHF=švýcarský frank, JPY=jen, PLN=zlotý, HUF=forint, RUB=rubl
    CAD=kanadský dolar, AUD=australský dolar, DKK=dánský koruna, NOK=norský koruna, SEK=švédský koruna, UAH=hřivna
    CNY=jüan, USc=cent, DM=marka, mm=milimetr, cm=centimetr, dm=decimetr, m=metr, km=kilometr, nm=nanometr, μm=mikrometr
    cm2=centimetr čtvereční, m2=metr čtvereční, km2=kilometr čtvereční, cm3=centimetr krychlový, m3=metr krychlový
    MXN=mexický peso, TRY=turecký lira, HRK=kuna, ZAR=rand, KRW=won
    ha=hektar, ml=mililitr, cl=centilitr, dl=decilitr, l=litr, hl=hektolitr, μg=mikrogram, mg=miligram, g=gram
    dkg=dekagram, kg=kilogram, t=tuna, ms=milisekunda, s=sekunda, sec=sekunda, sek=sekunda, min=minuta, h=hodina
    hod=hodina, °=stupeň, °C=stupeň Celsia, ° C=stupeň Celsia, °F=stupeň Fahrenheita, st. C=stupeň Celsia
    W=watt, kW=kilowatt, MW=megawatt, GW=gigawatt, Wh=watthodina, kWh=kilowatthodina, MWh=megawatthodina
    GWh=gigawatthodina, TWh=terawatthodina, V=volt, kV=kilovolt, mAh=miliampérhodina, Hz=hertz, kHz=kilohertz
    MHz=megahertz, GHz=gigahertz, kB=kilobajt, KB=kilobajt, MB=megabajt, GB=gigabajt, TB=terabajt, Mbit=megabit
    Mb=megabit, Gb=gigabit, Gbit=gigabit, dB=decibel, Pa=pascal, hPa=hektopascal, kPa=kilopascal, MPa=megapascal
    kJ=kilojoule, GJ=gigajoule, Nm=newtonmetr, mSv=milisievert, ks=kus, Mpx=megapixel, ot=otáčka
    mmol=milimol, kbit=kilobit, ng=nanogram, q=metrický cent, obyv=obyvatel, b.=bod
""")
RATE_DENOMINATORS = parse_mapping("""
    rok=rok, den=den, měsíc=měsíc, os=osobu, osobu=osobu, barel=barel, kus=kus, noc=noc, galon=galon, hod=hodinu
    kg=kilogram, l=litr, unci=unci, bušl=bušl, tunu=tunu, litr=litr, hodinu=hodinu
    měs=měsíc, týden=týden, min=minutu, obyv=obyvatele, obyvatele=obyvatele, hektar=hektar, metr=metr, hodina=hodinu
""")
_TIME_DENOMINATORS = ("rok", "den", "měs", "měsíc", "týden", "noc", "hod", "hodina", "hodinu", "h", "min", "s", "sec")
_CURRENCY = re.compile(r"(?i:kč|czk|eur|us[dc]|gbp|korun|dolar|libe?r|cent|[€$£])")
_ADJECTIVES = parse_mapping(
    "%=procentní, km=kilometrový, m=metrový, cm=centimetrový, mm=milimetrový, kg=kilogramový, l=litrový"
)
# "s" and "V" are prepositions too, and "m" starts "m n. m.".
_UNIT = rf"(?![\d ]|[a-zá-ž]{{5}}|s [\w\"„]|V \w)(?:{build_alternation(UNITS)})(?:(?<!\w)|(?!\w))"
RATE_DENOMINATOR = rf" ?/ ?(?P<per>(?:{build_alternation({*UNITS, *RATE_DENOMINATORS})})(?!\w))"
MEASURE = (
    rf"(?P<measure>(?: ?(?P<scale>{build_alternation(SCALES)})(?:\.|(?<!mil)\b|(?= {_UNIT})))?"
    rf"(?: ?(?P<unit>{_UNIT})(?:\.(?= [a-zá-ž]))?"
    rf"(?:\.?{RATE_DENOMINATOR})?)?)"
)
_ADJECTIVE = re.compile(rf"{LETTER}+[ýí]")


def get_head_noun(unit: str) -> Noun:
    words = (SCALES.get(unit) or UNITS[unit]).split()
    return decline_noun(next((word for word in words if not _ADJECTIVE.fullmatch(word)), words[0]))


@lru_cache(maxsize=4096)
def verbalise_unit(unit: str, count: int | None, case: int) -> str:
    """Verbalise a unit or scale in `case`. `count` is the preceding integer capped at 5, or None after a decimal."""
    unit_name = SCALES.get(unit) or UNITS[unit]
    head = get_head_noun(unit)
    if count is None:
        form = Form(GEN, head.gender)
    else:
        form = Form(GEN if count == 0 or (count > 4 and case in (NOM, ACC)) else case, head.gender, count != 1)
    return " ".join(
        inflect_adjective(word, form)
        if _ADJECTIVE.fullmatch(word)
        else word
        if word.istitle()
        else head.inflect(*form[::2])
        for word in unit_name.split()
    )


def verbalise_denominator(numerator: str, denominator: str) -> str:
    """Verbalise the `denominator` of a rate. Prices and speeds take "za", and densities "na"."""
    preposition = "za" if denominator in _TIME_DENOMINATORS or _CURRENCY.match(numerator) else "na"
    return f"{preposition} {RATE_DENOMINATORS.get(denominator) or verbalise_unit(denominator, 1, ACC)}"


def get_unit_adjective(unit: str) -> str | None:
    return _ADJECTIVES.get(unit)
