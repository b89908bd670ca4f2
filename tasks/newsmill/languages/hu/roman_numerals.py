"""Verbalisation of Roman numerals in Hungarian, and their distinction from initials."""

import re

from newsmill.languages.hu.dates import MONTHS, SUFFIX
from newsmill.languages.hu.numerals import attach_suffix, verbalise_cardinal, verbalise_denominator, verbalise_ordinal
from newsmill.languages.verbalisation import (
    REPLACEMENT_DELIMITER,
    ROMAN_NUMERAL,
    Match,
    get_next_word,
    get_previous_word,
    parse_roman_numeral,
    search_context,
)

ROMAN_RANGE = rf"({ROMAN_NUMERAL})\.? ?[-–] ?({ROMAN_NUMERAL})(?![\w'’])(\.)?{SUFFIX}"
ROMAN_RANK = rf"({ROMAN_NUMERAL})\. ?(rendű|fokú|fokon|osztályú)"
ROMAN_MONTH = rf"({ROMAN_NUMERAL})\.(?= ?{REPLACEMENT_DELIMITER}[\w-]*(?:dik[aá]|dik[eé]|elsej))"
SINGLE_ROMAN_NUMERAL = rf"({ROMAN_NUMERAL})(?![\w'’])(\.)?{SUFFIX}"

_REGNAL_NAME = re.compile(
    r"István|László|Béla|András|Géza|Károly|Lajos|Ferenc|Ferdinánd|József|Lipót|Erzsébet|János|Péter|Henrik|Miklós"
    r"|Sándor|Vilmos|Frigyes|Fülöp|György|Rákóczi|Ulászló|Mátyás|Pál|Napóleon|Szulejmán|Világháború"
)
# One letter before a first name is the initial of a surname, unless the sentence is about a ruler.
_RULER_CUE = re.compile(
    r"(?i:király|császár|\bpápa|\bcár|szultán|fejedel|uralkod|trón|koroná|herceg|fáraó|világháború)"
    r"|Ferdinánd|Lipót|Ulászló|Napóleon|Szulejmán|Rákóczi|Ferenc József|János Pál|Piusz"
)
_SUSPECT_CUE = re.compile(
    r"vádlott|gyanúsít|rendőr|ügyész|bíróság|éves|sértett|tanú|elkövet|őrizet|tagad|beismer|sofőr|férfi|áldozat"
)
_COORDINATED_NUMERAL = re.compile(r", ?[IVX]+\.")
_ACRONYMS = ("XL", "XXL", "XXX", "CC", "CV", "CI", "LI")


def _is_initial(match: Match, next_word: str) -> bool:
    """Return whether the single letter and full stop at `match` abbreviate a name."""
    if next_word.islower() or _COORDINATED_NUMERAL.match(match.string, match.end()):
        return get_previous_word(match).istitle() and not search_context(_RULER_CUE, match) and match[1] != "I"
    if search_context(_RULER_CUE, match):
        return not next_word
    # Few surnames start with "I".
    return match[1] != "I" or not _REGNAL_NAME.match(next_word) or bool(search_context(_SUSPECT_CUE, match))


def verbalise_roman_numeral(match: Match) -> str | None:
    numeral, suffix, next_word = match[1], match["suffix"], get_next_word(match)
    number, is_league = parse_roman_numeral(numeral), get_previous_word(match).startswith(("NB", "OB"))
    if match[2] and get_previous_word(match) == "évi":  # The number of a law.
        return attach_suffix(verbalise_ordinal(number), suffix)
    if numeral in _ACRONYMS and not (match[2] and next_word.islower()):
        return None
    if len(numeral) == 1 and not is_league and (number > 10 or not match[2] or _is_initial(match, next_word)):
        return None
    if match[2] and not is_league and (next_word or suffix or match.string.startswith(",", match.end())):
        return attach_suffix(verbalise_ordinal(number), suffix)
    return attach_suffix(verbalise_cardinal(number), suffix) if number < 40 else None


def verbalise_roman_range(match: Match) -> str | None:
    bounds = parse_roman_numeral(match[1]), parse_roman_numeral(match[2])
    if not bounds[0] < bounds[1] < 40:
        return None
    return attach_suffix(" ".join(map(verbalise_ordinal if match[3] else verbalise_cardinal, bounds)), match["suffix"])


def verbalise_roman_rank(match: Match) -> str:
    """Verbalise a rank, which is one word: "másodrendű", "elsőfokú"."""
    number = parse_roman_numeral(match[1])
    if number == 1 and match[2] in ("osztályú", "fokon"):
        return f"első {match[2]}"
    return ({1: "első", 2: "másod"}.get(number) or verbalise_denominator(number)) + match[2]


def verbalise_roman_month(match: Match) -> str | None:
    number = parse_roman_numeral(match[1])
    return MONTHS[number - 1] if number <= len(MONTHS) else None
