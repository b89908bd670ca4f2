"""Verbalisation of Hungarian cardinals, decimals and ordinals, with their units and suffixes."""

import re

from newsmill.languages.hu.dates import MONTHS, SUFFIX
from newsmill.languages.hu.numerals import (
    attach_suffix,
    to_attributive,
    verbalise_cardinal,
    verbalise_decimal,
    verbalise_denominator,
    verbalise_digits,
    verbalise_ordinal,
)
from newsmill.languages.orthography import parse_word_set
from newsmill.languages.verbalisation import (
    INTEGER,
    LETTER,
    Match,
    build_alternation,
    get_next_word,
    get_previous_word,
    parse_integer,
    parse_mapping,
)

SCALES = parse_mapping(
    "e=ezer, E=ezer, M=millió, m=millió, mill=millió, mrd=milliárd, Mrd=milliárd, md=milliárd, Md=milliárd"
)
UNITS = parse_mapping("""
    %=százalék, ‰=ezrelék, Ft=forint, ft=forint, HUF=forint, €=euró, EUR=euró, $=dollár, USD=dollár, £=font, GBP=font
    CHF=svájci frank, eFt=ezer forint, MFt=millió forint, mFt=millió forint, mm=milliméter, cm=centiméter, m=méter
    dm=deciméter, km=kilométer, cm2=négyzetcentiméter, m2=négyzetméter, nm=négyzetméter, km2=négyzetkilométer
    cm3=köbcentiméter, m3=köbméter, ha=hektár, ml=milliliter, cl=centiliter, dl=deciliter, l=liter, hl=hektoliter
    mg=milligramm, g=gramm, dkg=dekagramm, kg=kilogramm, t=tonna, mp=másodperc, h=óra, ó=óra, °=fok, °C=Celsius-fok
    ° C=Celsius-fok, °F=Fahrenheit-fok, W=watt, kW=kilowatt, MW=megawatt, GW=gigawatt, kWh=kilowattóra, V=volt
    MWh=megawattóra, GWh=gigawattóra, kV=kilovolt, mAh=milliamperóra, Hz=hertz, kHz=kilohertz, MHz=megahertz
    GHz=gigahertz, kB=kilobájt, KB=kilobájt, MB=megabájt, GB=gigabájt, TB=terabájt, Mbit=megabit, dB=decibel
    hPa=hektopascal, db=darab, LE=lóerő, kcal=kilokalória, Nm=newtonméter, §=paragrafus
    μm=mikrométer, μg=mikrogramm, TWh=terawattóra, kJ=kilojoule, MJ=megajoule, GJ=gigajoule
""")
RATE_DENOMINATORS = UNITS | parse_mapping("s=szekundum, fő=fő, hó=hó, év=év, nap=nap, óra=óra, liter=liter")
_UNIT = rf"(?!ha [a-zá-ű]|V\. )(?:{build_alternation(UNITS)})(?:(?<!\w)|(?!\w))"
_CURRENCY = r"(?:Ft|HUF|EUR|USD|[€$£]|forint|euró|dollár)"
_MEASURE = (
    rf"(?: ?(?P<scale>(?:{build_alternation(SCALES)})(?=\.? {_CURRENCY})|[Mm]rd\b)\.?)?"
    rf"(?: ?(?P<unit>{_UNIT})(?: ?/ ?(?P<per>{build_alternation(RATE_DENOMINATORS)})(?!\w))?(?:\.(?=-))?)?"
)
_NUMBER = rf"(?P<whole>{INTEGER})(?:(?:,|\.(?=\d\d?(?!\.?\d)))(?P<fraction>\d{{1,12}})(?!\d|,\d))?"
AMOUNT = _NUMBER + _MEASURE + SUFFIX
PRICE = rf"(?P<currency>[$€£]) ?(?P<sign>[-–])?{_NUMBER}(?P<scale_word> (?:ezer|millió|milliárd)\b)?{_MEASURE}{SUFFIX}"
ORDINAL = rf"(?P<whole>{INTEGER})(?:\.(?![\d.]|hu\b|com\b){SUFFIX}|-(?:[aeoö]?d)?ik(?P<ordinal_suffix>{LETTER}*))"
FRACTION = (
    rf"(?<![/\d])(?:(?P<whole>\d{{1,3}}) {{1,2}})?(?P<numerator>[1-9])/(?P<denominator>10|[2-9])(?![/\d])"
    rf"(?: (?P<unit>{_UNIT}))?{SUFFIX}"
)
ORDINAL_RANGE_START = r"(?<![\d-])(\d{1,2})(?=[-–](\d{1,2})\. [a-zá-ű])"
# A number that is partly in words: "2 ezer 200", "1 millió 300 ezer".
SCALED_NUMBER = (
    r"(?=\d{1,3} (?:milliárd|millió|ezer) [1-9]\d{0,2}(?![\d.,:%]\d|[\d%.]| \d| százalék| éve))"
    r"(?:(?P<billions>\d{1,3}) milliárd ?)?(?:(?P<millions>\d{1,3}) millió ?)?(?:(?P<thousands>\d{1,3}) ezer ?)?"
    rf"(?P<ones>[1-9]\d{{0,2}}(?!\d| ezer| milli))?(?<! ){SUFFIX}"
)

# A number before one of these words is not attributive: "kettő után". The exception is "kettő és fél".
_NON_QUANTIFIED_WORDS = parse_word_set("""
    a az és s vagy is sem se meg de pedig hogy mint volt lesz van lett között közötti után utáni előtt előtti óta körül
    körüli alatt alatti felett feletti fölött helyett közül szerint miatt során folyamán végén elején végéig végére
    vége eleje közepén nyarán őszén telén tavaszán ellen arányban arányú már még pedig azonban viszont nem
    maradt marad volna lenne lehet kell jutott
""")
_QUANTIFIED_NOUNS = (
    "forint",
    "euró",
    "dollár",
    "ember",
    "fő",
    "darab",
    "méter",
    "kilométer",
    "tonna",
    "hektár",
    "pont",
    "szavazat",
)
_STREET_WORDS = parse_word_set("utca u. út útja tér tere körút krt. köz sor fasor rakpart sétány em. emelet")
_SENTENCE_END = re.compile(r"[\"”»)' ]{0,4}$")
_RANGE_END = re.compile(r"(?: ?[-–] ?| vagy )(\d{1,9})(?:,\d{1,9})?(?=%| ?[^\W\d_]|-sz[eoö]r)")
_NEXT_TOKEN = re.compile(rf" ?[\"„]?({LETTER}{{1,40}}|%)")


def _is_attributive(number: int, match: Match) -> bool:
    """Return whether `number` precedes a noun, where "kettő" becomes "két"."""
    text, end = match.string, match.end()
    if (range_end := _RANGE_END.match(text, end)) and int(range_end[1]) >= number:
        end = range_end.end()
    next_token = _NEXT_TOKEN.match(text, end)
    if text.startswith((" és fél", "-szer", "-szor", "-ször"), end):
        return True
    if (
        not next_token
        or next_token[1] in _NON_QUANTIFIED_WORDS
        or text[match.start() - 1 : match.start()] in (":", "/")
    ):
        return False
    if len(match["whole"]) == 4 and (1800 < number < 2100 or next_token[1].istitle()):  # A year or a postcode.
        return next_token[1].startswith(_QUANTIFIED_NOUNS) and not next_token[1].startswith(("főb", "főv", "pontos"))
    return not next_token[1].startswith(tuple(MONTHS))


def _verbalise_measure(match: Match, unit: str | None, scale_word: str = "") -> str:
    number, fraction = parse_integer(match["whole"]), match["fraction"]
    if fraction == "000" and 0 < number < 1000:  # An English thousands separator.
        number, fraction = number * 1000, None
    if fraction and "." in match[0] and not (unit or get_next_word(match).startswith(("mill", "százalék"))):
        point_word = " pont " if len(fraction) == 1 else " "  # A version such as "2.0", or a time such as "12.19".
        return attach_suffix(verbalise_cardinal(number) + point_word + verbalise_digits(fraction), match["suffix"])
    number_suffix = None if unit or scale_word or match["scale"] else match["suffix"]
    words = [
        verbalise_decimal(number, fraction, number_suffix)
        if fraction and fraction.strip("0")
        else verbalise_cardinal(number)
    ]
    if words[0].endswith("kettő") and (
        unit or scale_word or match["scale"] or (not match["suffix"] and _is_attributive(number, match))
    ):
        words[0] = to_attributive(words[0])
    if scale_word or match["scale"]:
        words.append(scale_word.strip() or SCALES[match["scale"]])
    if unit:
        words.append(UNITS[unit])
    if match["per"]:
        words += "per", RATE_DENOMINATORS[match["per"]]
    return attach_suffix(" ".join(words), match["suffix"])


def verbalise_amount(match: Match) -> str:
    if match.string.startswith((") bekezd", ") bek."), match.end()) and match[0].isdigit():
        return verbalise_ordinal(int(match[0]))
    return _verbalise_measure(match, match["unit"])


def verbalise_price(match: Match) -> str:
    """Verbalise a price whose currency symbol is written first and spoken last."""
    words = _verbalise_measure(match, match["unit"] or match["currency"], match["scale_word"] or "")
    return f"mínusz {words}" if match["sign"] else words


def verbalise_dotted_number(match: Match) -> str | None:
    number, suffix = parse_integer(match["whole"]), match["suffix"] or match["ordinal_suffix"]
    if "." in match[0][len(match["whole"]) :] and not suffix:
        if _SENTENCE_END.match(match.string, match.end()) and get_previous_word(match) not in ("a", "az"):
            return None
        if get_previous_word(match) in _STREET_WORDS and get_next_word(match) in (
            "",
            "szám",
            "sz",
            "alatt",
            "alatti",
            "alá",
        ):
            return verbalise_cardinal(number)  # A house number.
        if 1000 < number <= 2100 and not get_next_word(match).startswith(("év", "esztend")):
            return verbalise_cardinal(number)  # A year has a full stop, but is not an ordinal.
    if match.string[match.start() - 1 : match.start()] == "/":
        return attach_suffix(verbalise_cardinal(number), suffix)
    return attach_suffix(verbalise_ordinal(number), suffix)


def verbalise_fraction(match: Match) -> str | None:
    numerator, denominator = int(match["numerator"]), int(match["denominator"])
    if numerator >= denominator:
        return None
    if denominator == 2 and (match["whole"] or match["unit"] or not match["suffix"]):
        words = "fél"
    else:
        words = to_attributive(verbalise_cardinal(numerator)) + verbalise_denominator(denominator)
    if match["whole"]:
        words = f"{to_attributive(verbalise_cardinal(int(match['whole'])))} és {words}".replace(
            "egy és fél", "másfél", match["whole"] == "1"
        )
    return attach_suffix(f"{words} {UNITS[match['unit']]}" if match["unit"] else words, match["suffix"])


def verbalise_ordinal_range_start(match: Match) -> str | None:
    """Verbalise the first number of "19–20. század", which shares the full stop of the second."""
    return verbalise_ordinal(int(match[1])) if int(match[1]) < int(match[2]) else None


def verbalise_scaled_number(match: Match) -> str:
    groups = match.group("ones", "thousands", "millions", "billions")
    words = verbalise_cardinal(sum(int(group or 0) * 1000**index for index, group in enumerate(groups)))
    return attach_suffix(
        to_attributive(words) if get_next_word(match) and not match["suffix"] else words, match["suffix"]
    )


def verbalise_suffixed_digits(match: Match) -> str:
    return attach_suffix(verbalise_digits(match[1]), match["suffix"])
