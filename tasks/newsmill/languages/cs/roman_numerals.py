"""Verbalisation of Roman numerals in Czech, and their distinction from initials."""

import re

from newsmill.languages.cs.amounts import verbalise_agreeing_ordinal
from newsmill.languages.cs.lexicon import ADJECTIVE, NOUN
from newsmill.languages.cs.morphology import analyse_word, select_form
from newsmill.languages.cs.numerals import ANIMATE, FEMININE, Form, verbalise_cardinal, verbalise_ordinal
from newsmill.languages.cs.titles import get_name_cases
from newsmill.languages.verbalisation import (
    ROMAN_NUMERAL,
    Match,
    get_next_word,
    get_previous_word,
    parse_roman_numeral,
    search_context,
)
from newsmill.morphology.tagger import ADJECTIVE_PLACEHOLDER

ROMAN_RANGE = rf"({ROMAN_NUMERAL})\.? ?[-–] ?({ROMAN_NUMERAL})(?![\w'’-])(\.)?"
SINGLE_ROMAN_NUMERAL = rf"({ROMAN_NUMERAL})(?![\w'’-])(\.)?"

_FEMININE_REGNAL_NAME = re.compile(r"Alžbět|Kateřin|Markét|Mari[eií]|Isabel|Viktori|Margret|Kleopatr")
_MASCULINE_REGNAL_NAME = re.compile(
    r"Kar[el]|Václav|Otakar|Přemysl|Rudolf|Ferdinand|Josef|Františ|Leopold|Ludvík|Jindřich|Jiří|Pav[el]|Jan|Pi[uea]"
    r"|Benedikt|Lv|Lev|Petr|Alexandr|Mikuláš|Vilém|Fridrich|Filip|Richard|Eduard|Edward|Albert|Boleslav|Vladislav"
    r"|Vratislav|Břetislav|Ivan|Napoleon|Maxmilián|Řehoř|Carlos|Abdall|Ramses|Muhammad|Gustav|Ot[ay]|Kliment|Inocenc"
)
# One letter after a first name is an initial, unless the sentence is about a ruler.
_RULER_CUE = re.compile(
    r"\b(?i:král(?!ov[éi]hr)|císař|papež|car[aeou]?\b|carev|kníž|vévod|arcivévod|sultán|faraon|panov|trůn|korunov"
    r"|princ(?!ip)|dynast|za vlády|vládl|monarch|habsbur|lucembur)"
    r"|Otakar|Napoleon|Boleslav|Fridrich|Maxmilián|Ferdinand|Ramses"
    r"|Alžbět\w+ I\.|\bPi[uea]\w{0,3} |Františ\w+ Josef|Jan\w* Pav"
)
_SUSPECT_CUE = re.compile(
    r"(?i:obžal|obvi[nň]|poškoz|podezř|svěd[ek]|soud|polic|řidič|let[ýéá]|vazb|vězen|pachatel|\bpan)"
)
_NUMBERED_NOUN = re.compile(r"tříd|lig|stup|díl|ročník|kategori|pololetí|čtvrtletí|světov|typ|etap|zón|pilíř")
_COORDINATED_NUMERAL = re.compile(r"(?:,| a| až| i| nebo| či| ?/) ?[IVX]+\.")
_ACRONYMS = ("XL", "XXL", "XXX", "CC", "CV", "CI", "LI")


def _verbalise_regnal_number(number: int, name: str, match: Match) -> str:
    gender = FEMININE if _FEMININE_REGNAL_NAME.match(name) else ANIMATE
    forms = [Form(case, gender) for case in sorted(get_name_cases(name, gender))]
    return verbalise_ordinal(number, select_form(match, ADJECTIVE_PLACEHOLDER, forms))


def _is_initial(match: Match, previous_word: str, next_word: str) -> bool:
    """Return whether the single letter and full stop at `match` abbreviate a name."""
    if _COORDINATED_NUMERAL.match(match.string, match.end()) or _NUMBERED_NOUN.match(next_word):
        return False
    if not previous_word.istitle():
        return not next_word.islower()
    if next_word.istitle() and not next_word.endswith(("ý", "ého", "ým")):
        return True
    # Few surnames start with "I" or "X".
    is_probably_regnal = (
        match[1] != "V" and _MASCULINE_REGNAL_NAME.match(previous_word) and not search_context(_SUSPECT_CUE, match)
    )
    return not (is_probably_regnal or search_context(_RULER_CUE, match))


def verbalise_roman_numeral(match: Match) -> str | None:
    numeral, has_full_stop = match[1], bool(match[2])
    number, previous_word, next_word = parse_roman_numeral(numeral), get_previous_word(match), get_next_word(match)
    previous_word = previous_word if previous_word.isalpha() else ""
    if numeral == "I" and next_word == "lomeno":  # A road, as in "I/35".
        return "jedna"
    if numeral in _ACRONYMS or (
        len(numeral) == 1 and (not has_full_stop or number > 10 or _is_initial(match, previous_word, next_word))
    ):
        return None
    if not has_full_stop:
        return verbalise_cardinal(number) if number < 40 else None
    if _MASCULINE_REGNAL_NAME.match(previous_word) or _FEMININE_REGNAL_NAME.match(previous_word):
        return _verbalise_regnal_number(number, previous_word, match)
    if analyse_word(next_word).part_of_speech in (NOUN, ADJECTIVE) or (
        (next_word.isupper() or next_word in ("a", "až") or _COORDINATED_NUMERAL.match(match.string, match.end()))
        and not previous_word.istitle()
    ):
        return verbalise_agreeing_ordinal(number, match)
    if previous_word.istitle() and next_word.islower():  # Within a sentence, the full stop marks an ordinal.
        return _verbalise_regnal_number(number, previous_word, match)
    return verbalise_cardinal(number) if len(numeral) > 1 and number < 40 else None


def verbalise_roman_range(match: Match) -> str | None:
    bounds = parse_roman_numeral(match[1]), parse_roman_numeral(match[2])
    if not bounds[0] < bounds[1] < 40:
        return None
    is_ordinal = match[3] and get_next_word(match)
    return " až ".join(
        verbalise_agreeing_ordinal(number, match) if is_ordinal else verbalise_cardinal(number) for number in bounds
    )
