"""The Czech verbaliser: the rules in order of precedence, and the symbols."""

import re
from collections.abc import Callable

from newsmill.languages.cs import abbreviations, amounts, dates, fractions
from newsmill.languages.cs.agreement import extract_phrase, permits_ordinal
from newsmill.languages.cs.casing import classify_casing
from newsmill.languages.cs.morphology import analyse_phrase, get_tagger
from newsmill.languages.cs.numerals import GEN, verbalise_decimal, verbalise_digits
from newsmill.languages.cs.units import RATE_DENOMINATOR, UNITS, verbalise_denominator, verbalise_unit
from newsmill.languages.verbalisation import (
    DOMAIN_DOT,
    LETTER,
    MINUS_SIGN,
    NUMERIC_TRIGGER,
    REPLACEMENT_DELIMITER,
    Match,
    Rewriter,
    Rule,
    Verbaliser,
    get_next_word,
    get_preceding_words,
    get_previous_word,
    parse_mapping,
)

_SYMBOLS = parse_mapping("&=a, +=plus, ×=krát, ±=plus minus, @=zavináč, ==rovná se")
_NUMBER_BEFORE = re.compile(r"((?<!\d)\d{1,3}(?: \d{3})+|\d[\d.,:]*)(?:%|°C?)?$")
_NUMBER_AFTER = re.compile(r" ?(\d{1,3}(?: \d{3}){1,4}(?![\d:])|\d[\d.,:]{0,20})")
_THOUSANDS_SEPARATOR = re.compile(r"[ .](?=\d{3}(?!\d))")
_FOLLOWING_DASH, _PRECEDING_DASH = re.compile(r" ?[-–] ?\d"), re.compile(r"\d ?[-–] ?$")
_VERSION_CUE = re.compile(
    r"(?i:verz|aktualizac|kapitol|článe?k|bod|motor|norm|android|window|linux|ubunt|firefox|chrom|python|jav|bluetooth"
    r"|usb|hdmi|opera|safari|debian|firmwar|build|jádr)\w{0,3}|\w*OS|[a-z]+[A-Z]\w*|[A-Z][a-z]+[A-Z]\w*"
)
_SHORT_DATE = re.compile(r"[0-3]?\d\.(?:1[0-2]|0?[1-9])\.\d\d")
_TELEPHONE_CUE = re.compile(r"tel|link|čísl|fax|mobil|volejte", re.IGNORECASE)
# A preposition is vocalised before a numeral that starts with certain consonants: "ve dvou", "se třemi", "ze sta".
_VOCALISATION_CONTEXT = re.compile(
    rf"{REPLACEMENT_DELIMITER}(?:(?<=\b[vk] {REPLACEMENT_DELIMITER})(?=dv|tř|čt|st)"
    rf"|(?<=\b[sz] {REPLACEMENT_DELIMITER})(?=dv|tř|čt|[sš]))",
)


def _verbalise_digit_groups(match: Match) -> str:
    return " ".join(map(verbalise_digits, re.findall(r"\d+", match[0])))


def _verbalise_telephone_number(match: Match) -> str | None:
    has_cue = (
        any(_TELEPHONE_CUE.match(word) for word in get_preceding_words(match)[-3:])
        or match.string[match.start() - 1] == "+"
    )
    if not has_cue and (" " not in match[0] or match[0].endswith("00") or _is_quantifier(match)):
        return None
    return " ".join(map(verbalise_digits, re.findall(r"\d{3}", match[0])))


def _is_quantifier(match: Match) -> bool:
    forms = analyse_phrase(extract_phrase(match.string, match.end()))
    return get_next_word(match) in UNITS or any(form.is_plural and form.case == GEN for form in forms)


def _verbalise_dotted_digits(match: Match) -> str:
    """Verbalise digits separated by a full stop, which is a decimal point only in a quantity."""
    is_quantifier = get_next_word(match) in UNITS or get_next_word(match).startswith(("mil", "proc", "bil"))
    if is_quantifier or match.string[match.end() : match.end() + 2].strip().startswith("%"):
        return verbalise_decimal(int(match[1]), match[2])
    return _verbalise_digit_groups(match)


def _verbalise_version(match: Match) -> str | None:
    """Verbalise a version number, which looks like a date or a time."""
    is_version = _VERSION_CUE.fullmatch(get_previous_word(match)) or (
        match[0].count(".") > 1 and not _SHORT_DATE.fullmatch(match[0])
    )
    return _verbalise_digit_groups(match) if is_version else None


def _verbalise_rate(match: Match) -> str | None:
    """Verbalise the denominator after a spelled-out unit: "obyvatel/km2"."""
    numerator, denominator = get_previous_word(match), match["per"]
    is_path = "/" in numerator or "." in numerator or (len(denominator) == 1 and not numerator.islower())
    return None if is_path or denominator.isupper() else verbalise_denominator(numerator, denominator)


def _verbalise_dash(match: Match) -> str | None:
    """Return "až" in an ascending range, "minus" before a standalone number, and otherwise None."""
    text, offset = match.string, match.start()
    right_number = _NUMBER_AFTER.match(text, offset + 1)
    has_space = text[offset + 1] == " "
    left_number = _NUMBER_BEFORE.search(text[max(0, offset - 20) : offset].removesuffix(" " if has_space else ""))
    if not right_number or not left_number:
        return "minus" if not has_space and (offset == 0 or text[offset - 1] in " (/") else None
    lower_bound, upper_bound = (
        tuple(map(int, re.findall(r"\d+", _THOUSANDS_SEPARATOR.sub("", number_match[1]))))
        for number_match in (left_number, right_number)
    )
    is_season = lower_bound[0] > 1800 and upper_bound[0] > lower_bound[0] % 100
    left_context = text[max(0, offset - 30) : offset].removesuffix(" ").removesuffix(left_number[0])
    is_chained = _FOLLOWING_DASH.match(text, right_number.end()) or _PRECEDING_DASH.search(left_context)
    is_ascending = (
        lower_bound < upper_bound
        or is_season
        or any(separator in left_number[1] and separator in right_number[1][:-1] for separator in ".:")
    )
    return "až" if is_ascending and not is_chained else None


def _verbalise_identifier_digits(match: Match) -> str:
    """Verbalise the digits of an identifier such as "D1" or "A320"."""
    return verbalise_digits(match[0], max_length=4 if len(match[0]) < 5 else 0)


# A fast path for the majority of numbers, which no special rule can match.
_PLAIN_NUMBER = r"(?<![^ (])(?=\d{1,8}+(?:,\d++)?+(?:,? (?![x×]|krát|let[ýéáo]|násob|\d{3} )|$))"
_DIGIT_RULES = (
    Rule(r"(?<=, )[1-7]\d\d \d\d(?= [A-ZÁ-Ž][a-zá-ž]{2})", _verbalise_digit_groups, " "),  # A postcode.
    Rule(fractions.FRACTION, fractions.verbalise_fraction, " /"),
    Rule(_PLAIN_NUMBER + amounts.AMOUNT, amounts.verbalise_amount, " ,"),
    Rule(rf"(?<={LETTER})(?<!\d[x×])(?<!\.{LETTER})\d++(?!,\d)", _verbalise_identifier_digits),
    Rule(r"(?<=[A-Z][-–])\d(?= \d{3})", _verbalise_identifier_digits, " "),  # "K-4 500" is not 4,500.
    Rule(r"\d{1,3}(?:\.\d{1,2}){1,3}+(?!\.?\d)", _verbalise_version, "."),
    Rule(amounts.WITH_ENDING, amounts.verbalise_with_ending, "-.tmnhvrcýéáíoe"),
    Rule(dates.DATE, dates.verbalise_date, "."),
    Rule(dates.RACE_TIME, _verbalise_digit_groups, ":"),
    Rule(dates.TIME, dates.verbalise_time, ".:"),
    Rule(amounts.ORDINAL, amounts.verbalise_dotted_number, "."),
    Rule(amounts.STOPPAGE_TIME, lambda match: amounts.verbalise_agreeing_ordinal(int(match[0]), match), "+"),
    Rule(dates.SCORE, dates.verbalise_score, ":"),
    Rule(dates.ISO_DATE, dates.verbalise_date, "-"),
    Rule(dates.SLASHED_DATE, dates.verbalise_date, "/"),
    Rule(r"(?:420 ?)?[2-9]\d\d( ?)\d{3}\1\d{3}(?! ?\d|,\d)", _verbalise_telephone_number),
    Rule(r"(\d{1,6})\.(\d\d?)(?!\.?\d)", _verbalise_dotted_digits, "."),
    Rule(r"(?<=\+)\d{9,}", lambda match: verbalise_digits(match[0])),  # A foreign telephone number.
    Rule(amounts.COMPOUND, amounts.verbalise_compound),
    Rule(amounts.AMOUNT, amounts.verbalise_amount),
    Rule(r"0(\d),(\d{1,3})(?!\d)", lambda match: f"nula {verbalise_decimal(int(match[1]), match[2])}", ","),
    Rule(r"\d+", lambda match: verbalise_digits(match[0])),
)
_SYMBOL_RULES = (
    Rule(r"[-–](?= ?\d)", _verbalise_dash),
    Rule(rf"{MINUS_SIGN}(?!\d)", lambda _: "minus"),
    Rule(r"/(?<=[lhg]/)(?=100 ?(?:km|g|ml)\b)", lambda _: "na"),
    Rule(r"/(?<=[\dI]/)(?=\d)", lambda _: "lomeno"),
    Rule(rf"(?:(?<=[a-zá-ž])|(?<=USD|EUR|CZK)){RATE_DENOMINATOR}", _verbalise_rate),
    Rule(amounts.PRICE, amounts.verbalise_price),
    Rule(r"§", abbreviations.expand_noun),
    Rule(r"° ?C\b|[%‰€$£°]", lambda match: verbalise_unit(match[0], 5, GEN)),
    Rule(r"[&+×±@]|(?<!=)=(?!=)", lambda match: _SYMBOLS[match[0]]),
    Rule(DOMAIN_DOT, lambda _: "tečka"),
)


def _add_preposition_vocalisation(rewriter: Rewriter) -> Callable[[str], str]:
    def rewrite_and_vocalise(text: str) -> str:
        rewritten_text = rewriter(text)
        return (
            rewritten_text
            if rewritten_text is text
            else _VOCALISATION_CONTEXT.sub("\0", rewritten_text).replace(" \0", "e ")
        )

    return rewrite_and_vocalise


VERBALISER = Verbaliser(
    _add_preposition_vocalisation(Rewriter(NUMERIC_TRIGGER, _SYMBOL_RULES, _DIGIT_RULES)),
    _add_preposition_vocalisation(Rewriter(abbreviations.TRIGGER, abbreviations.RULES)),
    abbreviations.TRIGGER_WORDS,
    classify_casing,
    get_tagger,
    permits_ordinal,
)
