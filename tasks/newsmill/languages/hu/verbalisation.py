"""The Hungarian verbaliser: the rules in order of precedence, and the symbols."""

import re

from newsmill.languages.hu import abbreviations, amounts, dates
from newsmill.languages.hu.casing import classify_casing
from newsmill.languages.hu.dates import SUFFIX
from newsmill.languages.hu.morphology import get_tagger, permits_ordinal
from newsmill.languages.hu.numerals import attach_suffix, has_back_harmony, verbalise_cardinal, verbalise_digits
from newsmill.languages.verbalisation import (
    DOMAIN_DOT,
    LETTER,
    MINUS_SIGN,
    NUMERIC_TRIGGER,
    Match,
    Rewriter,
    Rule,
    Verbaliser,
    build_alternation,
    parse_integer,
    parse_mapping,
)

_SYMBOLS = amounts.UNITS | parse_mapping("&=és, +=plusz, ×=szor, ±=plusz mínusz, @=kukac, ==egyenlő")
_RATE_DENOMINATOR = build_alternation(unit for unit in amounts.RATE_DENOMINATORS if len(unit) > 1)
_TELEPHONE = rf"(?:(?<=\+)36|06)[ /-]?\(?\d\d?\)?[ /-]?\d{{3}}[ -]?\d\d[ -]?\d\d?(?!\d){SUFFIX}"


def _verbalise_telephone_number(match: Match) -> str:
    groups = re.findall(r"^\d\d|\d\d(?=\d\d(?!\d))|\d{1,3}", match[0])
    return attach_suffix(" ".join(map(verbalise_digits, groups)), match["suffix"])


def _verbalise_multiplicative(match: Match) -> str:
    word = verbalise_cardinal(int(match[1]))
    suffix = "ször" if word.endswith("öt") else "szor" if re.search(r"[aáoóú][^aeéiíö]*$|harminc$", word) else "szer"
    return attach_suffix(word, suffix + (match["suffix"] or ""))


def _verbalise_version(match: Match) -> str:
    return attach_suffix(" pont ".join(map(verbalise_digits, match[1].split("."))), match["suffix"])


def _verbalise_map_scale(match: Match) -> str:
    word = verbalise_cardinal(parse_integer(match[1]))
    return f"egy {'az' if word[0] in 'eö' else 'a'} {word}{'hoz' if has_back_harmony(word) else 'hez'}"


def _verbalise_rate(match: Match) -> str:
    return attach_suffix(f"per {amounts.RATE_DENOMINATORS[match[1]]}", match["suffix"])


def _verbalise_symbol(match: Match) -> str:
    return attach_suffix(_SYMBOLS[match[1]], match["suffix"])


_DIGIT_RULES = (
    Rule(rf"(?<={LETTER})(?<!\d[x×])(\d++)(?!,\d){SUFFIX}", amounts.verbalise_suffixed_digits),
    Rule(rf"(?<=[A-Z][-–])(\d)(?= \d{{3}}){SUFFIX}", amounts.verbalise_suffixed_digits, " "),  # "K-4 500" is not 4,500.
    Rule(dates.DATE, dates.verbalise_date, ".-/"),
    Rule(dates.TIME, dates.verbalise_time, ".:"),
    Rule(dates.SHORT_DATE, dates.verbalise_date, "."),
    Rule(dates.DAY, dates.verbalise_day_of_month),
    Rule(_TELEPHONE, _verbalise_telephone_number),
    Rule(rf"(\d{{1,2}}(?:\.\d{{1,2}}){{2,3}})(?!\d){SUFFIX}", _verbalise_version, "."),
    Rule(rf"(?<=\+)(\d{{9,}}){SUFFIX}", amounts.verbalise_suffixed_digits),  # A foreign telephone number.
    Rule(amounts.ORDINAL, amounts.verbalise_dotted_number, ".-"),
    Rule(amounts.FRACTION, amounts.verbalise_fraction, " /"),
    Rule(amounts.ORDINAL_RANGE_START, amounts.verbalise_ordinal_range_start, "-–"),
    Rule(amounts.SCALED_NUMBER, amounts.verbalise_scaled_number, " "),
    Rule(r"1 ?: ?([1-9]\d{0,2}(?:[ .]?000){1,2})(?![\d-])", _verbalise_map_scale, " :"),
    Rule(rf"([1-9]\d{{0,5}}) ?[x×](?!{LETTER}){SUFFIX}", _verbalise_multiplicative, " x×"),
    Rule(amounts.AMOUNT, amounts.verbalise_amount),
    Rule(rf"(\d+){SUFFIX}", amounts.verbalise_suffixed_digits),
)
_SYMBOL_RULES = (
    Rule(MINUS_SIGN, lambda _: "mínusz"),
    Rule(r"/(?<=\d/)(?=\d)", lambda _: "per"),
    Rule(rf"/(?<=[a-zá-ű]/)({_RATE_DENOMINATOR})(?![\w/.]\w|\w){SUFFIX}", _verbalise_rate),
    Rule(rf"/(?:(?<=km/)|(?<=Ft/)|(?<=forint/)|(?<=euró/)|(?<=méter/))(?={LETTER})", lambda _: "per"),
    Rule(amounts.PRICE, amounts.verbalise_price),
    Rule(rf"(° ?C\b|[%‰€$£°§&+×±@]|(?<!=)=(?!=)){SUFFIX}", _verbalise_symbol),
    Rule(DOMAIN_DOT, lambda _: "pont"),
)

VERBALISER = Verbaliser(
    Rewriter(NUMERIC_TRIGGER, _SYMBOL_RULES, _DIGIT_RULES),
    Rewriter(abbreviations.TRIGGER, abbreviations.RULES),
    abbreviations.TRIGGER_WORDS,
    classify_casing,
    get_tagger,
    permits_ordinal,
)
