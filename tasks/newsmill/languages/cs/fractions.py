"""Verbalisation of Czech common and mixed fractions."""

from newsmill.languages.cs.agreement import extract_phrase, find_governor, select_default_case
from newsmill.languages.cs.morphology import analyse_phrase
from newsmill.languages.cs.numerals import ACC, FEMININE, GEN, INANIMATE, NOM, decline_noun, verbalise_cardinal
from newsmill.languages.cs.units import MEASURE, get_head_noun, verbalise_unit
from newsmill.languages.cs.wordlists import LABEL_WORDS
from newsmill.languages.verbalisation import Match, get_next_word, get_previous_word

FRACTION = (
    rf"(?<![/\d])(?:(?P<whole>\d{{1,3}}) {{1,2}})?(?P<numerator>[1-9])/(?P<denominator>10|[2-9])(?![/\d]){MEASURE}"
)

_DENOMINATORS = {2: "polovina", 3: "třetina", 4: "čtvrtina", 9: "devítina"}
_UNINFLECTED_FRACTIONS = {(1, 2): "půl", (1, 4): "čtvrt", (3, 4): "tři čtvrtě"}  # Before a unit of measure.
_UNIT_STEMS = (
    "hodin",
    "minut",
    "roku",
    "měsíce",
    "dne",
    "století",
    "litr",
    "kil",
    "metr",
    "milion",
    "miliard",
    "lžíc",
    "lžič",
)


def _verbalise_whole_part(match: Match, case: int) -> str:
    if unit := match["scale"] or match["unit"]:
        gender = get_head_noun(unit).gender
    else:
        forms = analyse_phrase(extract_phrase(match.string, match.end()))
        gender = next((form.gender for form in forms if form.case == GEN), INANIMATE)
    return verbalise_cardinal(int(match["whole"]), case, gender)


def verbalise_fraction(match: Match) -> str | None:
    numerator, denominator, previous_word = int(match["numerator"]), int(match["denominator"]), get_previous_word(match)
    if numerator >= denominator or previous_word in LABEL_WORDS or (previous_word.istitle() and not match["whole"]):
        return None
    case, next_word = select_default_case(find_governor(match)), get_next_word(match)
    if case == NOM and next_word in ("hodiny", "minuty") and previous_word:
        case = ACC  # A duration.
    is_measure = match["whole"] or match["measure"] or next_word.startswith(_UNIT_STEMS)
    if not (is_measure and (words := _UNINFLECTED_FRACTIONS.get((numerator, denominator)))):
        noun = decline_noun(_DENOMINATORS.get(denominator) or f"{verbalise_cardinal(denominator)}ina")
        words = f"{verbalise_cardinal(numerator, case, FEMININE)} {noun.inflect_for_count(numerator, case)}"
    if match["whole"]:
        words = f"{_verbalise_whole_part(match, case)} a {words}"
    if match["scale"]:
        words += f" {verbalise_unit(match['scale'], None, GEN)}"
    if match["unit"]:
        words += f" {verbalise_unit(match['unit'], 5 if match['scale'] else None, GEN)}"
    return words
