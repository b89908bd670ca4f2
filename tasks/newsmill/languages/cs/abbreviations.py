"""Expansion of Czech abbreviations."""

import re

from newsmill.languages.cs import place_names, roman_numerals
from newsmill.languages.cs.agreement import extract_phrase, find_governor, select_adjective_form
from newsmill.languages.cs.lexicon import ADJECTIVE, NOUN
from newsmill.languages.cs.morphology import analyse_phrase, analyse_word, select_form
from newsmill.languages.cs.numerals import (
    ACC,
    ANIMATE,
    DAT,
    FEMININE,
    GEN,
    INS,
    LOC,
    NOM,
    Form,
    Noun,
    decline_noun,
    inflect_adjective,
)
from newsmill.languages.cs.titles import TITLE, TITLES, expand_titles, get_name_cases
from newsmill.languages.cs.units import SCALES, verbalise_unit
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
from newsmill.morphology.tagger import ADJECTIVE_PLACEHOLDER, NOUN_PLACEHOLDER

_FIXED_EXPANSIONS = parse_mapping("""
    např.=například, tj.=to jest, tzn.=to znamená, atd.=a tak dále, apod.=a podobně, atp.=a tak podobně, aj.=a jiné
    mj.=mimo jiné, resp.=respektive, popř.=popřípadě, příp.=případně, zejm.=zejména, vč.=včetně, kupř.=kupříkladu
    cca.=cirka, cca=cirka, srov.=srovnej, tel.=telefon, pozn.=poznámka, vs.=versus
    pozn. red.=poznámka redakce, Sb.=Sbírky, př. n. l.=před naším letopočtem, n. l.=našeho letopočtu
    př. Kr.=před Kristem, po Kr.=po Kristu, n. m.=nad mořem, a. s.=akciová společnost, s. r. o.=es er ó
    spol. s r. o.=společnost s ručením omezeným, o. p. s.=obecně prospěšná společnost, s. p.=státní podnik
    o. s.=občanské sdružení, sp. zn.=spisová značka, č. j.=číslo jednací, čj.=číslo jednací, č. p.=číslo popisné
    čp.=číslo popisné, t. r.=tohoto roku, stol.=století, prodl.=prodloužení, angl.=anglicky, lat.=latinsky
    náj.=nájezdech, z pen.=z penalty, p. a.=per annum, Ph. D.=pé há dé, CSc.=kandidát věd, v. o. s.=vé o es
    z. s.=zapsaný spolek, k. ú.=katastrální území, č. dv.=číslo dveří, t. č.=toho času, v. v.=ve výslužbě
""")
# Labels of a number. After a noun they stay in the nominative: "zákona číslo 12".
_LABELS = parse_mapping("č.=číslo, čís.=číslo, písm.=písmeno, odst.=odstavec, obr.=obrázek, tab.=tabulka, str.=strana")
_NOUNS = _LABELS | parse_mapping("""
    r.=rok, čl.=článek, kap.=kapitola, okr.=okres, zák.=zákon, §=paragraf, ul.=ulice, nám.=náměstí, nábř.=nábřeží
    tř.=třída, rep.=republika, hl. m.=hlavní město, m. č.=městský část, hl. n.=hlavní nádraží, hl. nádr.=hlavní nádraží
""")
_NOUNS_AFTER_ORDINALS = parse_mapping("""
    min.=minuta, hod.=hodina, pol.=polovina, tř.=třída, roč.=ročník, odst.=odstavec, km=kilometr
""")
_ADJECTIVES = parse_mapping("""
    tzv.=takzvaný, sv.=svatý, čs.=československý, čsl.=československý, sam.=samostatný, hl.=hlavní, býv.=bývalý
    čes.=český, nár.=národní, mezinár.=mezinárodní, soc.=sociální, odb.=odborný, akad.=akademický, stř.=střední
    max.=maximální, min.=minimální, brig.=brigádní, arm.=armádní, něm.=německý
""")
_ADVERBS = parse_mapping("max.=maximálně, min.=minimálně, něm.=německy")
_GENERATIONS = parse_mapping("ml.=mladší, st.=starší")
_HOMOGRAPHS = ("nám.", "obr.", "tab.", "sam.", "max.", "min.", "něm.", "kap.")  # Words at the end of a sentence.
# Before any other word, "gen." is the military rank.
_JOB_TITLES = "(?:ředitel|tajemní|tajemnic|manažer|sekretář|prokur|konzul|inspek|štáb)"
_PLACE_ADJECTIVE = re.compile(r"[A-ZÁ-Ž]\w+(?:[sc]k[éý]\w*|ov[oěau]|[nv][éí](?:ho|mu|m)?)")
_PRAGUE_CASES = {"Praha": (NOM,), "Prahy": (GEN,), "Praze": (DAT, LOC), "Prahu": (ACC,), "Prahou": (INS,)}
_ORDINAL_END = rf"[áéíýoum]{REPLACEMENT_DELIMITER}"
_BARE_UNITS = ("Kč", "Kčs", "km", "kg", "cm", "mm", "USD", "EUR", "kWh", "MWh", "MW", "pct")
_NUMBER_WORD = re.compile(
    r"(?:jed[en]|dv[aěo]|tř[ieí]|čtyř|st[oaě]$|\w+(?:náct|cet|desát)|tisíc|milion|milión|miliard|bilion|set|stov|desít|pět|šest|sedm|osm|devět|deset|několik|pár)"
)


def _build_key(abbreviation: str) -> str:
    return abbreviation.replace(" ", "").lower()


_NOUNS_BY_KEY = {_build_key(abbreviation): noun for abbreviation, noun in _NOUNS.items()}
_EXPANSIONS_BY_KEY = {_build_key(abbreviation): expansion for abbreviation, expansion in _FIXED_EXPANSIONS.items()}


def _build_pattern(table: dict[str, str]) -> str:
    """Return a pattern for the keys of `table`.

    Inner spaces are optional, and a key of several letters may be capitalised.
    """
    variants = {
        *table,
        *(key.capitalize() for key in table if len(key.partition(".")[0]) > 1 and key not in ("max.", "min.", "sam.")),
    }
    return rf"(?:{build_alternation(variants)})(?<!\w(?=\w))".replace(r"\.\ ", r"\. ?")


def _select_noun_case(match: Match, noun: Noun) -> int:
    governor, lemma = find_governor(match), noun.forms[0]
    if lemma == "město" and (name_cases := _PRAGUE_CASES.get(get_next_word(match))):
        return next((case for case in governor.cases if case in name_cases), name_cases[0])
    if lemma == "náměstí" and get_previous_word(match).endswith("ým"):
        return INS
    if len(governor.cases) == 1 or (
        governor.preposition in ("v", "ve", "po") or (governor.preposition, lemma) == ("na", "strana")
    ):
        return LOC if LOC in governor.cases else governor.cases[0]
    follows_noun = analyse_word(governor.word).part_of_speech == NOUN and not governor.adjective_forms
    if not governor.preposition and (lemma == "rok" or (follows_noun and lemma not in _LABELS.values())):
        return GEN
    if not governor.preposition and (lemma in _LABELS.values() or not governor.word.isalpha()):
        return NOM
    cases = set(governor.cases)
    if adjective_cases := {form.case for form in governor.adjective_forms if form[1:] == (noun.gender, False)}:
        cases = cases & adjective_cases or adjective_cases
    elif not governor.preposition:
        cases.discard(LOC)
    return select_form(match, NOUN_PLACEHOLDER, [Form(case, noun.gender) for case in sorted(cases)]).case


def expand_noun(match: Match) -> str | None:
    """Expand an abbreviated noun, with its adjective if it has one, in the case that its context requires."""
    key = _build_key(match[0])
    previous_word = get_previous_word(match)
    if (
        key in _HOMOGRAPHS
        and is_sentence_final(match)
        and not (key == "nám." and _PLACE_ADJECTIVE.fullmatch(previous_word))
    ):
        return None
    *adjectives, lemma = _NOUNS_BY_KEY[key].split()
    noun = decline_noun(lemma)
    case = _select_noun_case(match, noun)
    if previous_word.endswith(("ých", "ích")) and key in _LABELS and find_governor(match).adjective_forms:
        return noun.inflect(case, is_plural=True)
    return " ".join([*(inflect_adjective(word, Form(case, noun.gender)) for word in adjectives), noun.inflect(case)])


def _expand_noun_after_ordinal(match: Match) -> str:
    """Expand an abbreviated noun that follows an ordinal: "v 89. min."."""
    noun = decline_noun(_NOUNS_AFTER_ORDINALS[match[0]])
    forms = tuple(Form(case, noun.gender) for case in range(6))
    return noun.inflect(select_adjective_form(match, find_governor(match), forms).case)


def _expand_adjective(match: Match, lemma: str) -> str | None:
    key, next_word = match[0].lower(), get_next_word(match)
    if is_sentence_final(match) and key != "tzv.":
        return None
    if key in _ADVERBS and (
        _NUMBER_WORD.match(next_word) or analyse_word(next_word).part_of_speech not in (NOUN, ADJECTIVE)
    ):
        return _ADVERBS[key]
    forms = analyse_phrase(extract_phrase(match.string, match.end()))
    if lemma == "svatý":
        forms = tuple(form for form in forms if not form.is_plural) or (Form(GEN, ANIMATE),)
    elif next_word == "gen":
        forms = tuple(Form(case, ANIMATE) for case in range(6))
    elif key == "min." and analyse_word(next_word).lemma in ("rok", "týden", "měsíc", "století"):
        lemma = "minulý"
    return inflect_adjective(lemma, select_adjective_form(match, find_governor(match), forms))


def _expand_generation(match: Match) -> str | None:
    """Expand "ml." or "st." after a surname."""
    if not (name := get_previous_word(match)).istitle():
        return None
    gender = FEMININE if name.endswith(("á", "ové", "ovou")) else ANIMATE
    forms = [Form(case, gender) for case in sorted(get_name_cases(name, gender))]
    return inflect_adjective(_GENERATIONS[match[0]], select_form(match, ADJECTIVE_PLACEHOLDER, forms))


def _expand_bare_unit(match: Match) -> str | None:
    """Expand a unit whose number is spelled out."""
    previous_word = get_previous_word(match)
    is_counted = _NUMBER_WORD.match(previous_word) or previous_word in ("v", "ve")
    # At the end of a sentence, "mil." and "tis." are the words for miles and a yew.
    if (is_sentence_final(match) and match[1] != "mld") if match[1] in SCALES else not is_counted:
        return None
    case = LOC if previous_word in ("v", "ve") else GEN
    return verbalise_unit(match[1], 5, case)


RULES = (
    Rule(
        rf"(?:(?<={_ORDINAL_END})|(?<={_ORDINAL_END} ))(?:{build_alternation(_NOUNS_AFTER_ORDINALS)})(?!(?<=\w)\w)",
        _expand_noun_after_ordinal,
    ),
    Rule(place_names.RIVER, place_names.expand_river),
    Rule(place_names.ADJECTIVE, place_names.expand_place_adjective),
    Rule(_build_pattern(_FIXED_EXPANSIONS), lambda match: _EXPANSIONS_BY_KEY[_build_key(match[0])]),
    Rule(_build_pattern(_NOUNS), expand_noun),
    Rule(_build_pattern(_ADJECTIVES), lambda match: _expand_adjective(match, _ADJECTIVES[match[0].lower()])),
    Rule(rf"[gG]en\.(?= ?{_JOB_TITLES})", lambda match: _expand_adjective(match, "generální")),
    Rule(rf"{TITLE}(?: ?{TITLE}){{0,4}}(?= ?{LETTER})", expand_titles),
    Rule(build_alternation(_GENERATIONS), _expand_generation),
    Rule(rf"({build_alternation(_BARE_UNITS)}|(?:{build_alternation(SCALES)})(?=\.))\b", _expand_bare_unit),
    Rule(roman_numerals.ROMAN_RANGE, roman_numerals.verbalise_roman_range),
    Rule(roman_numerals.SINGLE_ROMAN_NUMERAL, roman_numerals.verbalise_roman_numeral),
)
_ABBREVIATION_STEMS = {
    abbreviation.partition(".")[0].split()[-1]
    for abbreviation in (
        *_FIXED_EXPANSIONS,
        *_NOUNS,
        *_ADJECTIVES,
        *TITLES,
        *SCALES,
        *_NOUNS_AFTER_ORDINALS,
        *_GENERATIONS,
    )
}
TRIGGER_WORDS = list_roman_numerals().union(
    _BARE_UNITS,
    (word for stem in _ABBREVIATION_STEMS if len(stem) > 1 for word in (stem, stem.capitalize(), stem.lower())),
    ("I", "Kr", "Uh", "Havl", "Val", "Mar", "Mor"),
)
TRIGGER = rf"(?<![\w.'’-])(?:{LETTER}{{1,7}}+\.|po Kr|z pen\.|(?:[IVXLC]++|cca|{build_alternation(_BARE_UNITS)})\b)"
