"""Expansion of Hungarian abbreviations."""

import re

from newsmill.languages.hu import roman_numerals
from newsmill.languages.hu.amounts import UNITS
from newsmill.languages.hu.dates import SHORT_MONTHS, SUFFIX
from newsmill.languages.hu.numerals import attach_suffix
from newsmill.languages.verbalisation import (
    LETTER,
    REPLACEMENT_DELIMITER,
    Match,
    Rule,
    build_alternation,
    get_next_word,
    get_previous_word,
    is_sentence_final,
    list_roman_numerals,
    parse_mapping,
)

_DOTTED_ABBREVIATIONS = parse_mapping("""
    pl.=például, kb.=körülbelül, ún.=úgynevezett, ill.=illetve, stb.=satöbbi, vö.=vesd össze, ld.=lásd, ti.=tudniillik
    dr.=doktor, prof.=professzor, id.=idősebb, ifj.=ifjabb, özv.=özvegy, Szt.=Szent, u.=utca, krt.=körút, ker.=kerület
    sz.=számú, tel.=telefon, szerk.=szerkesztő, ford.=fordító, szül.=született, évf.=évfolyam, bek.=bekezdés
    tv.=törvény, max.=maximum, min.=minimum, i. e.=időszámításunk előtt, i. sz.=időszámításunk szerint, vs.=versus
    Kr. e.=Krisztus előtt, Kr. u.=Krisztus után, Btk.=bétéká, Ptk.=pétéká, Korm.=kormány, fszt.=földszint
    du.=délután, de.=délelőtt, cca.=cirka, un.=úgynevezett, c.=című, v.=vagy, o.=oldal, old.=oldal, em.=emelet
    Bp.=Budapest, Pf.=postafiók, hrsz.=helyrajzi szám, pu.=pályaudvar, vm.=vármegye, ált.=általános, isk.=iskola
    tkp.=tulajdonképpen, lsd.=lásd, uo.=ugyanott, tsa.=társa, tsai.=társai, mtsai.=munkatársai, Jr.=junior, gr.=gróf
    r.=rendőr, ny.=nyugalmazott, tű.=tűzoltó, őrm.=őrmester, törm.=törzsőrmester, ftőrm.=főtörzsőrmester, zls.=zászlós
    tzls.=törzszászlós, hdgy.=hadnagy, fhdgy.=főhadnagy, szds.=százados, őrgy.=őrnagy, alez.=alezredes, ezds.=ezredes
    ddtbk.=dandártábornok, vőrgy.=vezérőrnagy, altbgy.=altábornagy
""") | {f"{stem}.": month for stem, month in SHORT_MONTHS.items() if stem != "már"}
_COMPANY_TYPES = parse_mapping("kft=káefté, zrt=zéerté, nyrt=enyerté, rt=erté, bt=bété, kht=káháté")
_BARE_UNITS = ("Ft", "km", "kg", "cm", "db", "mrd")
_EXPANSIONS_BY_KEY = {
    abbreviation.replace(" ", "").lower(): expansion for abbreviation, expansion in _DOTTED_ABBREVIATIONS.items()
}
_HOMOGRAPHS = ("ti.", "tv.", "min.", "max.", "un.", "szül.", "tű.", "old.")  # Words at the end of a sentence.
_RANK = re.compile(r"őr|tör|ftőr|t?zl|zász|f?hdgy|(?:fő)?hadn|szds|százados|ale|ez[dr]|d[da]|vőr|vezér|alt|főtörzs")
_AFTER_NUMBER = re.compile(rf"[{REPLACEMENT_DELIMITER}IVX]\.? ?$")


def _is_licensed(key: str, match: Match) -> bool:
    """Return whether the context supports reading `key` as an abbreviation, not as a word or the label of an item."""
    next_word = get_next_word(match)
    if key in ("o.", "old.", "em."):
        return bool(_AFTER_NUMBER.search(match.string, max(0, match.start() - 3), match.start()))
    if key in ("r.", "ny.", "tű."):
        return bool(_RANK.match(next_word)) or (key == "ny." and next_word.islower())
    if key == "de.":
        return match.string[match.end() :].lstrip(" ").startswith(REPLACEMENT_DELIMITER)
    if key in ("c.", "v."):
        return next_word.islower() and not next_word.startswith(("pont", "alpont")) and bool(get_previous_word(match))
    return key not in _HOMOGRAPHS or not is_sentence_final(match)


def _expand_dotted_abbreviation(match: Match) -> str | None:
    key, next_word = match[1].replace(" ", "").lower(), get_next_word(match)
    if not _is_licensed(key, match):
        return None
    if key == "sz." and (match["suffix"] or next_word.startswith(("elej", "vég", "közep", "első", "második"))):
        return attach_suffix("század", match["suffix"])
    if key == "sz." and next_word in ("", "alatt", "alatti", "alá", "alól"):
        return "szám"
    return attach_suffix(_EXPANSIONS_BY_KEY[key], match["suffix"])


_ABBREVIATION_VARIANTS = {
    *_DOTTED_ABBREVIATIONS,
    *(
        abbreviation.capitalize()
        for abbreviation in _DOTTED_ABBREVIATIONS
        if len(abbreviation) > 2 and abbreviation not in ("sz.", "ny.", "jan.", "i. e.")
    ),
}
RULES = (
    Rule(
        rf"({build_alternation(_ABBREVIATION_VARIANTS)}){SUFFIX}".replace(r"\.\ ", r"\. ?"), _expand_dotted_abbreviation
    ),
    Rule(
        rf"((?i:{build_alternation(_COMPANY_TYPES)}))(?<!RT|BT)\b\.?{SUFFIX}",
        lambda match: attach_suffix(_COMPANY_TYPES[match[1].lower()], match["suffix"]),
    ),
    Rule(
        rf"({build_alternation(_BARE_UNITS)})\b{SUFFIX}",
        lambda match: attach_suffix(UNITS.get(match[1], "milliárd"), match["suffix"]),
    ),
    Rule(roman_numerals.ROMAN_RANGE, roman_numerals.verbalise_roman_range),
    Rule(roman_numerals.ROMAN_RANK, roman_numerals.verbalise_roman_rank),
    Rule(roman_numerals.ROMAN_MONTH, roman_numerals.verbalise_roman_month),
    Rule(roman_numerals.SINGLE_ROMAN_NUMERAL, roman_numerals.verbalise_roman_numeral),
)
TRIGGER_WORDS = list_roman_numerals().union(
    _BARE_UNITS,
    (
        stem
        for abbreviation in (*_ABBREVIATION_VARIANTS, *_COMPANY_TYPES, *map(str.title, _COMPANY_TYPES))
        if len(stem := abbreviation.partition(".")[0]) > 1
    ),
    ("NB", "OB", "évi"),
)
TRIGGER = (
    rf"(?<![\w.'’])(?:{LETTER}{{1,6}}+\."
    rf"|(?:[IVXLC]++|(?i:{build_alternation(_COMPANY_TYPES)})|{build_alternation(_BARE_UNITS)})\b)"
)
