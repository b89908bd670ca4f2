"""Verbalisation of Hungarian dates and times of day."""

import re

from newsmill.languages.hu.numerals import (
    attach_suffix,
    to_attributive,
    verbalise_cardinal,
    verbalise_day,
    verbalise_digits,
    verbalise_ordinal,
)
from newsmill.languages.orthography import parse_word_list
from newsmill.languages.verbalisation import LETTER, Match, build_alternation, get_next_word, parse_month

MONTHS = parse_word_list(
    "január február március április május június július augusztus szeptember október november december"
)
SHORT_MONTHS = {
    abbreviation: next(month for month in MONTHS if month.startswith(abbreviation))
    for abbreviation in parse_word_list("jan febr feb márc már ápr máj jún júl aug szept szep okt nov dec")
}
SUFFIX = rf"(?:[-–](?P<suffix>{LETTER}{{1,30}}))?"
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?!\d|[,:]\d)"
DAY = rf"{_DAY}(?P<stop>\.)?{SUFFIX}"
DATE = rf"(?P<year>[12]\d{{3}})(?:\. ?|[-/])(?P<month>1[0-2]|0?[1-9]|[IVX]{{1,4}})(?:\. ?|[-/]){_DAY}\.?{SUFFIX}"
SHORT_DATE = (
    rf"(?P<year>)(?P<month>0[1-9]|1[0-2])\. ?(?=\d\d(?:\.|-j?[áé]|(?<=\.[-–]\d\d\.\d\d))|\d-j?[áé]){_DAY}\.?{SUFFIX}"
)
TIME = rf"(?P<hour>2[0-4]|[01]?\d)(?P<separator>[:.])(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?(?![:.,]?\d){SUFFIX}"

_PRECEDING_MONTH = re.compile(
    rf"(?:{build_alternation(MONTHS)}|(?:{build_alternation(SHORT_MONTHS)})\.) "
    rf"(?:\d\d?\.?(?:-{LETTER}+)?(?: ?[-–] ?|,? és |, | vagy | ))?$",
    re.IGNORECASE,
)
# The possessive suffix of a day, as in "3-án" and "1-jei".
_POSSESSIVE_SUFFIX = re.compile(r"(?:i?k|j)?(?:[áé](?!rt$)|[ae](?=i|$))")
_DAY_ONLY_SUFFIX = re.compile(r"j?[áé](?:n|ig|t[óő]l|r[ae])$|j?[ae]i?$|i$")
_DAY_RANGE_END = re.compile(r"[-–]\d\d?-(?:j?[áé](n)|(?:j?[ae])?(i))\b")
_TIME_RANGE = re.compile(r" ?[-–] ?\d\d?[:.]\d\d")


def _inflect_day(number: int, suffix: str | None) -> str:
    if suffix and (possessive_match := _POSSESSIVE_SUFFIX.match(suffix)):
        suffix = suffix[possessive_match.end() :]
    word = verbalise_day(number)
    if suffix in ("an", "en", "on"):  # Misspelt for "-án".
        suffix = "n"
    return attach_suffix(word, suffix)


def verbalise_day_of_month(match: Match) -> str | None:
    number, suffix, start = int(match["day"]), match["suffix"], match.start()
    if not (suffix and _DAY_ONLY_SUFFIX.match(suffix)):
        month = _PRECEDING_MONTH.search(match.string[max(0, start - 30) : start])
        if not month or suffix in ("es", "as", "os", "ös"):
            return None
        next_word = get_next_word(match)
        if next_word.startswith("napj") and not suffix:
            return None  # "január első napjától"
        is_date = suffix or match["stop"] or not next_word or next_word in ("és", "között", "után", "óta", "előtt")
        if not is_date or (
            (month[0][-2].isdigit() or month[0][-2] in ".n")
            and month[0].count(" ") > 1
            and not (suffix or match["stop"])
        ):
            return None
    if not suffix and (range_end := _DAY_RANGE_END.match(match.string, match.end())):
        suffix = range_end[1] or range_end[2]
    return _inflect_day(number, suffix)


def verbalise_date(match: Match) -> str | None:
    month = parse_month(match["month"])
    if not 1 <= month <= 12:
        return None
    year = verbalise_cardinal(int(match["year"])) if match["year"] else ""
    day, suffix = int(match["day"]), match["suffix"]
    is_ordinal = not suffix and get_next_word(match).startswith("napj")
    return f"{year} {MONTHS[month - 1]} {verbalise_ordinal(day) if is_ordinal else _inflect_day(day, suffix)}"


def verbalise_time(match: Match) -> str | None:
    hour, minute, suffix, next_word = int(match["hour"]), int(match["minute"]), match["suffix"], get_next_word(match)
    has_hour_word = next_word.startswith(("óra", "órá"))
    has_time_cue = (
        has_hour_word
        or suffix in ("kor", "tól", "től", "ig")
        or next_word in ("körül", "után", "előtt", "között", "perckor")
    )
    is_zero_padded = match["minute"].startswith("0") or (match["hour"].startswith("0") and len(match["hour"]) == 2)
    if next_word.startswith(("perces", "perccel", "másodperc", "százalék")):
        return None
    if not (
        has_time_cue or _TIME_RANGE.match(match.string, match.end()) or (match["separator"] == ":" and is_zero_padded)
    ):
        return None
    hours = to_attributive(verbalise_cardinal(hour))
    if has_hour_word:
        return f"{verbalise_cardinal(hour)} {verbalise_digits(match['minute'])}" if minute else hours
    if match["second"] and int(match["second"]):
        seconds = to_attributive(verbalise_cardinal(int(match["second"])))
        return attach_suffix(
            f"{hours} óra {to_attributive(verbalise_cardinal(minute))} perc {seconds} másodperc", suffix
        )
    return attach_suffix(f"{hours} óra {verbalise_cardinal(minute)}" if minute else f"{hours} óra", suffix)
