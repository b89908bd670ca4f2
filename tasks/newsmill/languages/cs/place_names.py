"""Expansion of the abbreviated words of Czech place names: "Ústí n. L.", "Č. Budějovice"."""

from newsmill.languages.cs.agreement import find_governor, select_adjective_form
from newsmill.languages.cs.morphology import analyse_word
from newsmill.languages.cs.numerals import ALL_FORMS, inflect_adjective
from newsmill.languages.verbalisation import LETTER, Match, get_preceding_words, parse_mapping

# "n." or "p." after a town, and the river or mountain, which may be abbreviated.
RIVER = rf"(?<=[a-zá-ž] )(?P<preposition>[np])\. ?(?P<name>[A-ZÁ-Ž]{LETTER}*)(?P<stop>\.)?"
# The abbreviation and the stem of the next word, with the adjective, its gender and "+" for a plural.
_ADJECTIVES = parse_mapping("""
    Č. Budějovic=Český F+, Č. Krumlov=Český I, Č. Líp=Český F, Č. Třebov=Český F, Č. Těšín=Český I, Č. Brod=Český I
    Ml. Boleslav=Mladý F, M. Boleslav=Mladý F, Uh. Hradišt=Uherský N, Uh. Brod=Uherský I, Havl. Brod=Havlíčkův I
    H. Brod=Havlíčkův I, Val. Meziříč=Valašský N, Mar. Lázn=Mariánský F+, M. Lázn=Mariánský F+, K. Var=Karlův I+
    J. Hrad=Jindřichův I, Mor. Třebov=Moravský F, Mor. Krumlov=Moravský I, N. Jičín=Nový I, K. Hor=Kutný F
""")
ADJECTIVE = "|".join(key.replace(". ", r"\. ?(?=") + r"\w{0,3}\b)" for key in _ADJECTIVES)
_POSSESSIVE_ENDINGS = (("ův", "ova", "ovu", "ův", "ově", "ovým"), ("ovy", "ových", "ovým", "ovy", "ových", "ovými"))
# Without a town's stem, an abbreviation stands for the first name that it begins.
_NAMES = {
    "n": ("Labem", "Nisou", "Vltavou", "Orlicí", "Ohří", "Odrou", "Sázavou", "Metují", "Moravou", "Jizerou", "Cidlinou",
          "Kněžnou", "Bečvou", "Dyjí", "Pernštejnem", "Lužnicí", "Úpou"),
    "p": ("Radhoštěm", "Hostýnem", "Sněžkou", "Brdy", "Ralskem", "Bezdězem", "Pradědem"),
}  # fmt: skip
_NAMES_BY_TOWN = parse_mapping("""
    Vesel M=Moravou, Vesel L=Lužnicí, Kláštere O=Ohří, Klášter O=Ohří, Such O=Odrou, Náměš O=Oslavou, Lomnic P=Popelkou
    Frýdlant O=Ostravicí, Bělá R=Radbuzou
""")


def expand_river(match: Match) -> str | None:
    town, name = "".join(get_preceding_words(match)[-1:]), match["name"]
    if not town.istitle():
        return None
    preposition = "nad" if match["preposition"] == "n" else "pod"
    if name.endswith(("em", "ěm", "ou", "í", "dy")):
        is_place = preposition == "nad" or name in _NAMES["p"]  # "p." before a surname is "pan".
        return f"{preposition} {name}" if is_place else None
    rivers = (
        *(river for key, river in _NAMES_BY_TOWN.items() if town.startswith(key[:-2]) and key[-1] == name[0]),
        *_NAMES[match["preposition"]],
    )
    return next((f"{preposition} {river}" for river in rivers if river.startswith(name)), None)


def expand_place_adjective(match: Match) -> str:
    noun = match.string[match.end() : match.end() + 20].split()[0].strip(".,;:!?)")
    lemma, code = next(
        value for key, value in _ADJECTIVES.items() if f"{match[0].strip()} {noun}".startswith(key)
    ).split()
    forms = tuple(form for form in ALL_FORMS if form[1:] == (code[0], code.endswith("+")))
    noun_cases = {form.case for form in analyse_word(noun).forms if form.is_plural == code.endswith("+")}
    forms = tuple(form for form in forms if form.case in noun_cases) or forms
    form = select_adjective_form(match, find_governor(match), forms)
    if lemma.endswith("ův"):
        return lemma[:-2] + _POSSESSIVE_ENDINGS[form.is_plural][form.case]
    return inflect_adjective(lemma, form)
