"""Verbalisation of Czech cardinals, decimals, ordinals and compounds, with their units."""

import re

from newsmill.languages.cs import numerals
from newsmill.languages.cs.agreement import (
    Governor,
    extract_phrase,
    find_governor,
    select_adjective_form,
    select_cardinal_form,
    select_default_case,
    select_ranking_form,
)
from newsmill.languages.cs.lexicon import ADJECTIVE, NOUN, Forms, load_dictionary
from newsmill.languages.cs.morphology import analyse_phrase, analyse_word
from newsmill.languages.cs.numerals import (
    ACC,
    FEMININE,
    GEN,
    GENDERLESS,
    NOM,
    NUMBER_WORDS,
    Form,
    verbalise_cardinal,
    verbalise_ordinal,
)
from newsmill.languages.cs.units import (
    MEASURE,
    get_head_noun,
    get_unit_adjective,
    verbalise_denominator,
    verbalise_unit,
)
from newsmill.languages.cs.wordlists import LABEL_WORDS, MONTHS, WEEKDAYS, YEAR_CUES
from newsmill.languages.verbalisation import (
    INTEGER,
    LETTER,
    Match,
    build_alternation,
    get_next_word,
    get_preceding_words,
    get_previous_word,
    parse_integer,
)

_NUMBER = rf"(?P<whole>(?>{INTEGER}))(?:,(?P<fraction>\d{{1,12}})(?!\d|,\d))?"
AMOUNT = _NUMBER + MEASURE
PRICE = (
    rf"(?P<currency>[$€£]) ?(?P<sign>[-–])?{AMOUNT}(?P<scale_word> (?:tisíc|milion|milión|miliard|bilion){LETTER}*)?"
)
ORDINAL = rf"(?P<whole>{INTEGER})\.(?![\d.]|(?:cz|com|eu|sk)\b)"
WITH_ENDING = (
    r"(\d{1,3})(?:-|\.-?)?([tm]i|[a-zá-ž]{0,3}(?:[ýéí](?:ho|mu|mi?|ch)?|á|ou|ma|ech))\b(?! ?let(?:[ýéá]|ou\b))"
)
STOPPAGE_TIME = r"(?P<whole>45|90|105|120)(?=\+\d\d?\. min)"
# The "ti" of "5tiletý". In "5tisícový" and "5minutový", "ti" and "mi" belong to the stem.
_EXPLICIT_CASE_ENDING = r"-?(?!tis[íkc]|titul|mi(?:l[ie]|n[ui]|kr|st))[tm]i[- ]?"
COMPOUND = (
    rf"{_NUMBER}(?: ?[x×](?!{LETTER})"
    rf"|(?:{_EXPLICIT_CASE_ENDING}|[-–]| (?=krát\b|let(?:[ýéá]|ou\b)|násob))?(?P<head>[a-zá-ž]{{4,30}}))"
)

# The number that ends a range or a list, whose noun the earlier numbers share: "dvě až tři hodiny".
_RANGE_END = re.compile(
    rf"(?:(?: ?[-–] ?|,? (?:až|a|nebo|či|(?P<preposition>na|do|ze?|ku?)) |, | (?=[a-zá-ž]))"
    rf"(?:[-–+]?(?P<whole>{INTEGER})(?:,(?P<fraction>\d{{1,9}}))?|(?P<word>{build_alternation(NUMBER_WORDS)})\b)){{1,3}}{MEASURE}"
)
_COORDINATED_ORDINALS = re.compile(
    r"(?:(?: ?[-–/+] ?|,? (?:až|a|nebo|či|i|(?P<preposition>na|do|po|ke?)) |, ?)(?:\d{1,4}|[IVX]{1,5})\.){1,4}"
    r"| (?:až|a|nebo|či|i)(?= (?:prvn|druh|třet|čtvrt|pát|šest|sedm|osm|devát|desát|posledn)[ýáéío])"
)
_NEXT_TABLE_CELL = re.compile(r" -?\d")
_DAY_OF_MONTH_FORM = Form(GEN, numerals.INANIMATE)
_UNAMBIGUOUS_GENITIVE_MONTHS = frozenset(MONTHS[1]) - frozenset(MONTHS[2])
_RANKING_VERB = re.compile(r"(?:skončil|dojel|doběhl|dokončil|byl|finišoval|umístil|zůstal)[aiy]?")
_SENTENCE_END = re.compile(r"[\"“”)' ]{0,4}$")
_PRAGUE_FORMS = ("Praha", "Prahy", "Praze", "Prahu", "Prahou")
_HOUR_UNITS = ("h", "hod")
_COMPOUND_HEAD = re.compile(
    r"(?:[ýáéí](?:ho|mu|m|ch|mi)?|ou|[nv]ě)$|^(?:násob|letk|letc|člen|boj|hran|válc|válec|úheln)"
)
_MULTIPLIER_PREFIXES = {2: "dvoj", 3: "troj"}


def _is_year(number: int, match: Match, governor: Governor, is_quantifier: bool) -> bool:
    if not (1000 <= number <= 2100 and len(match["whole"]) == 4):
        return governor.word in ("roku", "roce", "r.")
    if governor.word.lower() in YEAR_CUES:
        return not (is_quantifier and ((number % 100 == 0 and number != 2000) or not 1800 < number < 2040))
    return not is_quantifier and (number % 100 != 0 or not governor.preposition)


def _select_unit_case(governor: Governor, unit: str) -> int:
    if unit in _HOUR_UNITS and governor.preposition in ("v", "ve"):
        return ACC
    return select_default_case(governor)


def _select_range_form(number: int, governor: Governor, range_end: Match) -> Form | None:
    if unit := range_end["scale"] or range_end["unit"]:
        return Form(_select_unit_case(governor, unit), get_head_noun(unit).gender if number < 5 else GENDERLESS)
    phrase = extract_phrase(range_end.string, range_end.end())
    forms = analyse_phrase(phrase)
    if not forms:
        return None
    count = NUMBER_WORDS[range_end["word"]] if range_end["word"] else parse_integer(range_end["whole"])
    shared_form = (
        None if range_end["preposition"] or range_end["fraction"] else select_cardinal_form(count, governor, phrase)
    )
    case = shared_form.case if shared_form else select_default_case(governor)
    if range_end["word"] and not range_end["preposition"]:  # The spelled-out numeral marks the case.
        cases = (case, *governor.cases, GEN, NOM)
        case = next(
            (case for case in cases if verbalise_cardinal(count, case, forms[0].gender) == range_end["word"]), case
        )
    return Form(case, forms[0].gender if number < 5 else GENDERLESS)


def _select_half_form(number: int, governor: Governor, phrase: str) -> Form | None:
    """Return the form of `number` before "a půl".

    The noun is in the genitive singular ("dva a půl roku") or agrees with `number` ("po dvou a půl letech").
    """
    forms = analyse_phrase(phrase)
    if genitive_form := next((form for form in forms if form.case == GEN and not form.is_plural), None):
        return Form(select_default_case(governor), genitive_form.gender if number < 5 else GENDERLESS)
    return select_cardinal_form(number, governor, phrase)


def _verbalise_integer(number: int, match: Match) -> str:
    """Verbalise an integer that has no unit."""
    text, end = match.string, match.end()
    if number < 1000 and _NEXT_TABLE_CELL.match(text, end):
        return verbalise_cardinal(number)
    if 1800 < number < 2040 and text.endswith(("roce ", "roku "), 0, match.start()):
        return numerals.verbalise_year(number)
    governor = find_governor(match)
    if number == 0 or (governor.word.lower() in LABEL_WORDS and not get_next_word(match).endswith("ů")):
        return verbalise_cardinal(number)
    if number < 23 and governor.word in _PRAGUE_FORMS and not get_next_word(match).endswith("ů"):
        return verbalise_cardinal(number, NOM, FEMININE)  # A district.
    phrase = extract_phrase(text, end)
    form = select_cardinal_form(number, governor, phrase) if phrase else None
    if form and phrase[0].isupper() and not (governor.preposition or governor.word.islower()):
        # In a list of names, a number does not quantify the next name.
        form = form if form.case in (NOM, ACC) else None
    if _is_year(number, match, governor, form is not None):
        return numerals.verbalise_year(number)
    if phrase.startswith("a půl "):
        form = _select_half_form(number, governor, phrase.removeprefix("a půl "))
    if form is None and (range_end := _RANGE_END.match(text, end)):
        form = _select_range_form(number, governor, range_end)
    if form is None:
        return verbalise_cardinal(number, _select_standalone_case(number, governor, phrase))
    return verbalise_cardinal(number, form.case, form.gender)


def _select_standalone_case(number: int, governor: Governor, phrase: str) -> int:
    if phrase.startswith(("z ", "ze ")):  # "ve třech z nich"
        return governor.cases[0]
    if not governor.preposition or (governor.preposition == "se" and number > 4):
        return NOM
    if governor.preposition in ("v", "ve") and 2 < number <= 24:
        return ACC  # The hour.
    return governor.cases[0]


def _verbalise_as_adjective(number: int, match: Match, unit: str) -> str | None:
    """Verbalise `number` and `unit` as an adjective, or return None: "10% nárůst" is "desetiprocentní", but "10% lidí"
    is "deset procent".
    """
    lemma = get_unit_adjective(unit)
    if not lemma or match["measure"] != unit or not get_next_word(match).islower():
        return None
    forms = analyse_phrase(extract_phrase(match.string, match.end()))
    governor = find_governor(match)
    if not forms or (any(form.case == GEN for form in forms) and not get_next_word(match).endswith(("ost", "ce"))):
        return None
    return _build_compound_prefix(number, match["fraction"]) + numerals.inflect_adjective(
        lemma, select_adjective_form(match, governor, forms)
    )


def _select_decimal_case(governor: Governor) -> int:
    """Return the case of a decimal. Its noun marks no case, so only an unambiguous preposition inflects it."""
    return governor.cases[0] if governor.preposition not in ("", "se", "v", "ve") else NOM


def _verbalise_unitless_decimal(number: int, match: Match) -> str:
    """Verbalise a decimal that has no unit. A noun that is not in the genitive implies the reading "a půl"."""
    governor, fraction = find_governor(match), match["fraction"]
    if fraction == "5" and number and governor.preposition:
        phrase = extract_phrase(match.string, match.end())
        form = select_cardinal_form(number, governor, phrase)
        if form and form.case in governor.cases and all(noun_form.case != GEN for noun_form in analyse_phrase(phrase)):
            return f"{verbalise_cardinal(number, form.case, form.gender)} a půl"
    return numerals.verbalise_decimal(number, fraction, _select_decimal_case(governor))


def _verbalise_measure(number: int, match: Match, unit: str | None) -> str:
    scale, fraction = match["scale"], match["fraction"]
    head = scale or unit or ""
    if fraction and fraction.strip("0"):
        words = [
            numerals.verbalise_decimal(number, fraction, _select_decimal_case(find_governor(match))),
            verbalise_unit(head, None, NOM),
        ]
    else:
        case = _select_unit_case(find_governor(match), head)
        case = case if number or case == GEN else NOM
        gender = get_head_noun(head).gender if number < 5 else GENDERLESS
        words = [verbalise_cardinal(number, case, gender), verbalise_unit(head, min(number, 5), case)]
    if scale and unit:
        words.append(verbalise_unit(unit, 5, GEN))
    if match["per"]:
        words.append(verbalise_denominator(unit or "", match["per"]))
    return " ".join(words)


def verbalise_amount(match: Match) -> str:
    number, unit = parse_integer(match["whole"]), match["unit"]
    if match["measure"]:
        return (unit and _verbalise_as_adjective(number, match, unit)) or _verbalise_measure(number, match, unit)
    if match["fraction"]:
        return _verbalise_unitless_decimal(number, match)
    return _verbalise_integer(number, match)


def verbalise_price(match: Match) -> str:
    """Verbalise a price whose currency symbol is written first and spoken last."""
    number, currency = parse_integer(match["whole"]), match["currency"]
    sign = "minus " if match["sign"] else ""
    if not match["scale_word"]:
        return sign + _verbalise_measure(number, match, match["unit"] or currency)
    form = select_cardinal_form(number, find_governor(match), match["scale_word"]) or Form(NOM, GENDERLESS)
    amount = (
        numerals.verbalise_decimal(number, match["fraction"])
        if match["fraction"]
        else verbalise_cardinal(number, *form[:2])
    )
    return f"{sign}{amount}{match['scale_word']} {verbalise_unit(currency, 5, GEN)}"


def _find_ranking_verb(match: Match) -> str | None:
    return next((word for word in reversed(get_preceding_words(match, 45)) if _RANKING_VERB.fullmatch(word)), None)


def _select_ranked_name_form(name: str, forms: Forms) -> Form:
    """Return the form of the ordinal before `name` in a results list.

    A name that is not in the dictionary is masculine, unless it has a feminine ending.
    """
    nominative_forms = (form for form in forms if form.case == NOM and not form.is_plural and name in load_dictionary())
    return next(nominative_forms, Form(NOM, FEMININE if name.endswith("á") else numerals.ANIMATE))


def verbalise_agreeing_ordinal(number: int, match: Match) -> str:
    """Verbalise `number` as an ordinal that agrees with the noun after it, or after the last ordinal of its list."""
    if get_next_word(match) in _UNAMBIGUOUS_GENITIVE_MONTHS:
        return verbalise_ordinal(number, _DAY_OF_MONTH_FORM)
    governor = find_governor(match)
    coordination = _COORDINATED_ORDINALS.match(match.string, match.end())
    phrase = extract_phrase(match.string, coordination.end() if coordination else match.end())
    forms = analyse_phrase(phrase)
    month = phrase.partition(" ")[0]
    if month in _UNAMBIGUOUS_GENITIVE_MONTHS or (
        month in MONTHS[1] and (governor.cases[0] in (NOM, GEN, ACC) or governor.preposition == "se")
    ):
        return verbalise_ordinal(number, _DAY_OF_MONTH_FORM)
    if coordination and re.match(r" ?\d", match.string[coordination.end() : coordination.end() + 2]):  # "1.–3. 5."
        return verbalise_ordinal(number, _DAY_OF_MONTH_FORM)
    if governor.word == "půl":
        return verbalise_ordinal(number, Form(GEN, FEMININE))
    if not forms and governor.word in WEEKDAYS:
        return verbalise_ordinal(number, _DAY_OF_MONTH_FORM)
    if not forms and not governor.preposition and (verb := _find_ranking_verb(match)):
        return verbalise_ordinal(number, select_ranking_form(verb))
    if not forms and month.isupper():  # An acronym. Those of schools and faculties are feminine.
        gender = (
            FEMININE
            if month.endswith(("Š", "F"))
            else numerals.NEUTER
            if month.endswith(("NP", "PP"))
            else numerals.INANIMATE
        )
        forms = tuple(Form(case, gender) for case in range(6) if case != ACC or governor.preposition != "na")
    elif phrase[:1].isupper() and not governor.preposition and not governor.word.islower():
        return verbalise_ordinal(number, _select_ranked_name_form(month, forms))
    form = select_adjective_form(match, governor, forms)
    if coordination and coordination["preposition"]:
        form = form._replace(case=governor.cases[-1] if governor.preposition in ("v", "ve") else governor.cases[0])
    elif form.is_plural and month[:2] not in ("le", "lé") and (coordination or get_previous_word(match) in ("a", "až")):
        form = form._replace(is_plural=False)  # "ve druhém a třetím kolech"
    return verbalise_ordinal(number, form)


def verbalise_dotted_number(match: Match) -> str | None:
    number = parse_integer(match["whole"])
    if _SENTENCE_END.match(match.string, match.end()):
        verb = get_previous_word(match)
        return (
            verbalise_ordinal(number, select_ranking_form(verb))
            if number < 200 and _RANKING_VERB.fullmatch(verb)
            else None
        )
    if (number > 999 and analyse_word(word := get_next_word(match)).part_of_speech not in (NOUN, ADJECTIVE)) or (
        number > 999 and word.istitle()
    ):
        return None
    return verbalise_agreeing_ordinal(number, match)


def _build_compound_prefix(number: int, fraction: str | None) -> str:
    if not fraction:
        return numerals.build_combining_form(number)
    if fraction == "5" and number < 20:
        return {0: "půl", 1: "jedenapůl"}.get(number) or f"{numerals.build_combining_form(number)}apůl"
    return f"{numerals.verbalise_decimal(number, fraction)} "


def _verbalise_multiplicative(match: Match) -> str:
    number = parse_integer(match["whole"])
    if match["fraction"]:
        return f"{numerals.verbalise_decimal(number, match['fraction'])} krát"
    is_infix = re.match(r" ?\d", match.string[match.end() : match.end() + 2])
    return f"{'jeden' if number == 1 and not is_infix else verbalise_cardinal(number)}{' ' if is_infix else ''}krát"


def verbalise_compound(match: Match) -> str | None:
    number, head = parse_integer(match["whole"]), match["head"]
    if head in (None, "krát"):
        return _verbalise_multiplicative(match)
    if not _COMPOUND_HEAD.search(head) or head in ("lidí", "dětí", "zemí"):
        return None  # Only a space is missing.
    if head.startswith("násob") and number in _MULTIPLIER_PREFIXES and not match["fraction"]:
        return _MULTIPLIER_PREFIXES[number] + head
    return _build_compound_prefix(number, match["fraction"]) + head


def verbalise_with_ending(match: Match) -> str | None:
    """Verbalise a number that is followed by the last letters of its word: "5ti", "90-tých"."""
    number, ending = int(match[1]), match[2]
    if ending in ("ti", "mi"):
        return (
            verbalise_cardinal(number, GEN)
            if (number, ending) not in ((3, "mi"), (4, "mi"))
            else verbalise_cardinal(number, numerals.INS)
        )
    words = (
        *(verbalise_cardinal(number, case) for case in (GEN, numerals.LOC, numerals.INS)),
        *(verbalise_ordinal(number, form) for form in numerals.ALL_FORMS),
    )
    return next((word for word in words if word.endswith(ending)), None)
