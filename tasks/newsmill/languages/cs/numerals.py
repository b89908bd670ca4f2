"""Inflection of Czech numerals by case and gender, and of the nouns and adjectives that accompany them."""

from functools import lru_cache
from typing import NamedTuple

from newsmill.languages.verbalisation import verbalise_digit_string

NOM, GEN, DAT, ACC, LOC, INS = range(6)
# Genders. A number without a noun is genderless, and takes the counting form: "jedna, dva".
ANIMATE, INANIMATE, FEMININE, NEUTER, GENDERLESS = "MIFN-"


class Form(NamedTuple):
    case: int
    gender: str
    is_plural: bool = False


ALL_FORMS = tuple(
    Form(case, gender, is_plural)
    for is_plural in (False, True)
    for gender in (INANIMATE, FEMININE, NEUTER, ANIMATE)
    for case in range(6)
)


def _parse_forms(forms: str) -> tuple[str, ...]:
    return tuple(form.replace("_", " ").replace("-", "") for form in forms.split())


_CARDINALS_BELOW_TWENTY = _parse_forms("""
    nula jedna dva tři čtyři pět šest sedm osm devět deset jedenáct dvanáct třináct čtrnáct patnáct
    šestnáct sedmnáct osmnáct devatenáct
""")
_TENS = _parse_forms("- - dvacet třicet čtyřicet padesát šedesát sedmdesát osmdesát devadesát")
_FORMS_OF_ONE = {
    ANIMATE: _parse_forms("jeden jednoho jednomu jednoho jednom jedním"),
    INANIMATE: _parse_forms("jeden jednoho jednomu jeden jednom jedním"),
    FEMININE: _parse_forms("jedna jedné jedné jednu jedné jednou"),
    NEUTER: _parse_forms("jedno jednoho jednomu jedno jednom jedním"),
    GENDERLESS: _parse_forms("jedna jedné jedné jedna jedné jednou"),
}
_IRREGULAR_CARDINALS = {
    0: _parse_forms("nula nuly nule nula nule nulou"),
    2: _parse_forms("dva dvou dvěma dva dvou dvěma"),
    3: _parse_forms("tři tří třem tři třech třemi"),
    4: _parse_forms("čtyři čtyř čtyřem čtyři čtyřech čtyřmi"),
    9: _parse_forms("devět devíti devíti devět devíti devíti"),
    100: _parse_forms("sto sta stu sto sto sto"),
}
_HUNDREDS = _parse_forms("set set stům set stech sty")
_ORDINALS = _parse_forms("""nultý první druhý třetí čtvrtý pátý šestý sedmý osmý devátý desátý""")
_ORDINAL_TENS = _parse_forms("- - dvacátý třicátý čtyřicátý padesátý šedesátý sedmdesátý osmdesátý devadesátý")
_HARD_ENDINGS = {
    ANIMATE: _parse_forms("ý ého ému ého ém ým í ých ým é ých ými"),
    INANIMATE: _parse_forms("ý ého ému ý ém ým é ých ým é ých ými"),
    FEMININE: _parse_forms("á é é ou é ou é ých ým é ých ými"),
    NEUTER: _parse_forms("é ého ému é ém ým á ých ým á ých ými"),
}
_SOFT_ENDINGS = {
    ANIMATE: _parse_forms("í ího ímu ího ím ím í ích ím í ích ími"),
    INANIMATE: _parse_forms("í ího ímu í ím ím í ích ím í ích ími"),
    FEMININE: _parse_forms("í í í í í í í ích ím í ích ími"),
    NEUTER: _parse_forms("í ího ímu í ím ím í ích ím í ích ími"),
}
ADJECTIVE_ENDINGS = (_HARD_ENDINGS, _SOFT_ENDINGS)


class Noun(NamedTuple):
    gender: str
    forms: tuple[str, ...]  # Six cases in the singular, then six in the plural.

    def inflect(self, case: int, is_plural: bool = False) -> str:
        return self.forms[case + 6 * is_plural]

    def inflect_for_count(self, count: int, case: int) -> str:
        """Return the form in `case` after the integer `count`.

        For example: "jedno procento, dvě procenta, pět procent, s pěti procenty".
        """
        if count == 1:
            return self.forms[case]
        return self.inflect(GEN if count == 0 or (case in (NOM, ACC) and count > 4) else case, is_plural=True)


_IRREGULAR_NOUNS = {
    "tisíc": Noun(
        INANIMATE, _parse_forms("tisíc tisíce tisíci tisíc tisíci tisícem tisíce tisíc tisícům tisíce tisících tisíci")
    ),
    "rok": Noun(INANIMATE, _parse_forms("rok roku roku rok roce rokem roky let letům roky letech lety")),
    "obyvatel": Noun(ANIMATE, tuple("obyvatel" + ending for ending in _parse_forms("- e i e i em é - ům e ích i"))),
    "promile": Noun(NEUTER, ("promile",) * 12),
    "náměstí": Noun(NEUTER, _parse_forms("náměstí " * 5 + "náměstím")),
    "nábřeží": Noun(NEUTER, _parse_forms("nábřeží " * 5 + "nábřežím")),
    "nádraží": Noun(NEUTER, _parse_forms("nádraží " * 5 + "nádražím")),
    "ulice": Noun(FEMININE, _parse_forms("ulice ulice ulici ulici ulici ulicí")),
    "část": Noun(FEMININE, _parse_forms("část části části část části částí")),
    "město": Noun(NEUTER, _parse_forms("město města městu město městě městem")),
    "číslo": Noun(NEUTER, _parse_forms("číslo čísla číslu číslo čísle číslem čísla čísel číslům čísla číslech čísly")),
}
_SOFT_STEMS = {"stupeň": "stupn", "haléř": "haléř", "odstavec": "odstavc", "joule": "joul"}
_PALATALISED_ENDINGS = {"r": "ře", "k": "ce", "h": "ze", "l": "le", "s": "se", "z": "ze"}


@lru_cache(maxsize=256)
def decline_noun(lemma: str) -> Noun:
    """Return the declension of `lemma`, a noun that an abbreviation or symbol expands to."""
    if lemma in _IRREGULAR_NOUNS:
        return _IRREGULAR_NOUNS[lemma]
    if stem := _SOFT_STEMS.get(lemma):
        endings = "{e} i {e} ů ům {e} ích i".format(e="ě" if stem[-1] == "n" else "e")
        genitive, dative, *plural_forms = (stem + ending for ending in endings.split())
        plural_forms = [form.replace("pnů", "pňů") for form in plural_forms]
        return Noun(INANIMATE, (lemma, genitive, dative, lemma, dative, f"{genitive}m", *plural_forms))
    if lemma.endswith("a"):
        stem = lemma[:-1]
        dative_locative = stem[:-1] + _PALATALISED_ENDINGS.get(stem[-1], f"{stem[-1]}ě")
        genitive_plural = f"{stem[:-1]}e{stem[-1]}" if stem.endswith(("br", "vn")) else stem
        forms = (
            f"{lemma} {stem}y {dative_locative} {stem}u {dative_locative} {stem}ou "
            f"{stem}y {genitive_plural} {stem}ám {stem}y {stem}ách {stem}ami"
        )
        return Noun(FEMININE, _parse_forms(forms))
    if lemma.endswith("o"):
        return Noun(NEUTER, tuple(lemma[:-1] + ending for ending in _parse_forms("o a u o u em a - ům a ech y")))
    stem = f"{lemma[:-2]}k" if lemma.endswith("ek") else lemma
    genitive, dative, instrumental, *plural_forms = (stem + ending for ending in _parse_forms("u u em y ů ům y ech y"))
    if stem.endswith("k"):
        plural_forms[LOC] = f"{stem[:-1]}cích"
    return Noun(INANIMATE, (lemma, genitive, dative, lemma, dative, instrumental, *plural_forms))


def inflect_adjective(lemma: str, form: Form) -> str:
    endings = _SOFT_ENDINGS if lemma.endswith("í") else _HARD_ENDINGS
    return lemma[:-1] + endings.get(form.gender, endings[INANIMATE])[form.case + 6 * form.is_plural]


def _verbalise_below_hundred(number: int, case: int, gender: str) -> str:
    if number > 20 and number % 10:
        ones = number % 10
        ones_word = "jedna" if ones == 1 and gender == GENDERLESS else _verbalise_below_hundred(ones, case, gender)
        return f"{_verbalise_below_hundred(number - ones, case, gender)} {ones_word}"
    if number == 1:
        return _FORMS_OF_ONE[gender][case]
    if number == 2 and case in (NOM, ACC) and gender in (FEMININE, NEUTER):
        return "dvě"
    if number in _IRREGULAR_CARDINALS:
        return _IRREGULAR_CARDINALS[number][case]
    word = _CARDINALS_BELOW_TWENTY[number] if number < 20 else _TENS[number // 10]
    return word if case in (NOM, ACC) else f"{word}i"


def _verbalise_hundreds(count: int, case: int) -> str:
    if count < 5 and case in (NOM, ACC):
        return "dvě stě" if count == 2 else f"{_CARDINALS_BELOW_TWENTY[count]} sta"
    return f"{_verbalise_below_hundred(count, case, GENDERLESS)} {_HUNDREDS[case]}"


_SCALES = ((10**12, "bilion"), (10**9, "miliarda"), (10**6, "milion"), (1000, "tisíc"))


@lru_cache(maxsize=50_000)
def verbalise_cardinal(number: int, case: int = NOM, gender: str = GENDERLESS) -> str:
    """Verbalise `number`, which must be below 10¹⁵, in `case` and `gender`."""
    if number < 100:
        return _verbalise_below_hundred(number, case, gender)
    if number < 1000:
        count, remainder = divmod(number, 100)
        head = (
            _verbalise_hundreds(count, case) if count > 1 else "sto" if remainder else _IRREGULAR_CARDINALS[100][case]
        )
    else:
        magnitude, scale_lemma = next(scale for scale in _SCALES if number >= scale[0])
        (count, remainder), scale = divmod(number, magnitude), decline_noun(scale_lemma)
        head = scale.inflect_for_count(count, case)
        if count > 1:
            multiplier = (
                "sto" if count == 100 else verbalise_cardinal(count, case, scale.gender if count < 5 else GENDERLESS)
            )
            head = f"{multiplier} {head}"
    if remainder == 1 and gender == GENDERLESS:
        return f"{head} jedna"
    return f"{head} {verbalise_cardinal(remainder, case, gender)}" if remainder else head


NUMBER_WORDS = {
    verbalise_cardinal(number, case, gender): number
    for number in (*range(1, 20), *range(20, 101, 10))
    for case in range(6)
    for gender in (INANIMATE, FEMININE, NEUTER)
}


def verbalise_year(number: int) -> str:
    if not 1100 <= number < 2000:
        return verbalise_cardinal(number)
    hundreds, remainder = divmod(number, 100)
    return f"{_CARDINALS_BELOW_TWENTY[hundreds]} set {verbalise_cardinal(remainder) if remainder else ''}".rstrip()


def verbalise_digits(digits: str, max_length: int = 4) -> str:
    return verbalise_digit_string(digits, _CARDINALS_BELOW_TWENTY, verbalise_cardinal, max_length)


@lru_cache(maxsize=20_000)
def verbalise_decimal(integer_part: int, fraction: str, case: int = NOM) -> str:
    """Verbalise a decimal in `case` as speakers do, without "tenths" or "hundredths".

    "nula celá" and the accusative are not inflected.
    """
    if integer_part and case not in (NOM, ACC):
        point_word = inflect_adjective("celý", Form(case, FEMININE, integer_part > 1))
        is_uninflected = fraction[0] == "0" or len(fraction) > 3
        fraction_words = (
            verbalise_digits(fraction, max_length=3) if is_uninflected else verbalise_cardinal(int(fraction), case)
        )
        return f"{verbalise_cardinal(integer_part, case)} {point_word} {fraction_words}"
    point_word = "celá" if integer_part < 2 else "celé" if integer_part < 5 else "celých"
    fraction_words = "dvě" if fraction == "2" else verbalise_digits(fraction, max_length=3)
    gender = FEMININE if integer_part < 5 else GENDERLESS
    return f"{verbalise_cardinal(integer_part, NOM, gender)} {point_word} {fraction_words}"


def build_combining_form(number: int) -> str:
    """Return `number` as the first element of a compound: "dvou-letý", "pětadvaceti-letý"."""
    if number > 20 and number < 100 and number % 10:
        ones = "jedn" if number % 10 == 1 else _CARDINALS_BELOW_TWENTY[number % 10]
        return f"{ones}a{verbalise_cardinal(number - number % 10, GEN)}"
    if number > 100 and number < 1000 and number % 100:
        return build_combining_form(number - number % 100) + build_combining_form(number % 100)
    if number >= 1000 and number % 1000 == 0 and number < 10**6:
        return f"{build_combining_form(number // 1000) if number > 1000 else ''}tisíci"
    return {0: "nula", 1: "jedno", 100: "sto"}.get(number) or verbalise_cardinal(number, GEN).replace(" ", "")


@lru_cache(maxsize=10_000)
def verbalise_ordinal(number: int, form: Form) -> str:
    if number <= 10:
        return inflect_adjective(_ORDINALS[number], form)
    if number < 20:
        return inflect_adjective(f"{_CARDINALS_BELOW_TWENTY[number]}ý", form)
    if number < 100:
        tens = inflect_adjective(_ORDINAL_TENS[number // 10], form)
        return f"{tens} {verbalise_ordinal(number % 10, form)}" if number % 10 else tens
    for magnitude, scale_lemma in ((100, "stý"), (1000, "tisící"), (10**6, "miliontý")):
        count, remainder = divmod(number, magnitude)
        if remainder:
            return f"{verbalise_cardinal(number - remainder)} {verbalise_ordinal(remainder, form)}"
        if count < (10 if magnitude == 100 else 1000):
            return inflect_adjective((build_combining_form(count) if count > 1 else "") + scale_lemma, form)
    return verbalise_cardinal(number)
