"""Conversion of Czech training data to one convention: that of the Czech Academic Corpus, with a lexical `ne-` kept."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from newsmill.formats.conllu import Block
from newsmill.languages.cs.numerals import ALL_FORMS, inflect_adjective
from newsmill.languages.orthography import parse_word_list
from newsmill.languages.verbalisation import parse_mapping
from newsmill.lemmas.induction import Pair

# Analyses specific to poetry, and conventions that differ from CAC's.
_EXCLUDED_PAIRS = {("ni", "ani"), ("září", "zářit"), ("data", "data"), ("datech", "data"), ("taky", "také")}
_BASE_FORM = re.compile(r"(?:[^áéěíiuůy]|[nv]í|[sc]ky|ně)$")  # Some headwords are inflected forms.
_NEGATIVE_NOUN = re.compile(r"ne(?!j[^ia])\w+(?:[ao]|ost|tví|[áeě]ní|ce|(?<!l)(?<!e)n|[bcčdhkmprřsšvzž]|el)")
_VERBAL_NOUN = re.compile(r"[a-zá-ž]{3,}(?:[áeě]ní|[iuy]tí)")
_CAC_LEMMAS = parse_mapping("všechen=všechno, řeknout=říci, myslit=myslet, milión=milion, týž=tentýž")
_CAC_LEMMAS_BY_FORM = parse_mapping("""
    více=více, víc=více, nejvíce=více, nejvíc=více, to=ten, dál=dále, kdyby=kdyby, kdybych=kdyby, kdybychom=kdyby
    kdybyste=kdyby, jejichž=jejichž, sami=samý, sama=samý, samo=samý, samy=samý
""")
# Adjectives that are not the negation of the word without "ne-", or that have no such word.
_LEXICAL_NEGATIVES = parse_word_list("""
    nemocný nemocenský nemocniční nebezpečný nezbytný neustálý nesmírný nevinný nerudný nemovitý nevlastní nevěrný
    nedělní nevšední nesčetný nezletilý nenávistný nesmyslný nepřátelský nešťastný netečný neurvalý nejapný nevolný
    nehorázný nemotorný nedbalý neomalený nevrlý nenadálý nekalý neblahý nebohý nesčíslný nestranný nevyhnutelný
""")


def list_lexical_negatives() -> Iterator[Pair]:
    for lemma in _LEXICAL_NEGATIVES:
        yield from dict.fromkeys((inflect_adjective(lemma, form), lemma) for form in ALL_FORMS)
        if lemma.endswith("ný"):
            yield f"{lemma[:-1]}ě", f"{lemma[:-1]}ě"


def list_negative_nouns(dictionary: Mapping[str, str]) -> list[Pair]:
    """Return the forms of the nouns that start with "ne". A missing "nezájmu" follows "zájmu"."""
    nouns = {lemma for lemma in dictionary.values() if _NEGATIVE_NOUN.fullmatch(lemma)}
    derived_entries = {f"ne{form}": f"ne{lemma}" for form, lemma in dictionary.items() if f"ne{lemma}" in nouns}
    pairs = [pair for pair in (derived_entries | dict(dictionary)).items() if pair[1] in nouns and pair[0][:2] == "ne"]
    form_counts = Counter(lemma for _, lemma in pairs)
    return [pair for pair in pairs if form_counts[pair[1]] > 1]  # A word with one form may be no noun.


def _is_annotation_error(
    columns: list[str], treebanks: set[str], dictionary: Mapping[str, str], lemmas: set[str]
) -> bool:
    form, lemma = columns[1].lower(), columns[2].lower()
    if (form, lemma) in _EXCLUDED_PAIRS:
        return True
    if "Czech-CLTT" in treebanks:  # It leaves account names inflected and lemmatises some pronouns as abbreviations.
        return lemma.startswith(form) and dictionary.get(form, lemma) != lemma
    if treebanks:
        return False
    # Automatic annotation expands abbreviations, strips "ne-" from nouns, and invents lemmas.
    is_stripped_noun = columns[3] == "NOUN" and form.startswith("ne") and not lemma.startswith("ne")
    is_invented = form in dictionary and lemma not in lemmas and columns[3] in ("NOUN", "VERB")
    return "`" in lemma or "Abbr=Yes" in columns[5] or is_stripped_noun or is_invented


class PairConverter:
    """Converts treebank sentences. A sentence without a `# treebank` comment is taken to be annotated automatically."""

    def __init__(self, dictionary: Mapping[str, str]) -> None:
        self._dictionary, self._lemmas = dictionary, set(dictionary.values())
        self._lemmas_by_form = _CAC_LEMMAS_BY_FORM | dict(list_lexical_negatives())

    def _convert_lemma(self, form: str, lemma: str) -> str:
        if not any(map(str.isalnum, form)):
            return form  # CAC marks omitted words and numbers with `*` and `#`, with lemmas such as `&camount;`.
        return self._lemmas_by_form.get(form.lower()) or _CAC_LEMMAS.get(lemma) or respell_lemma(lemma)

    def convert(self, block: Block) -> list[Pair]:
        treebanks = block.treebanks
        words = [[columns[0], columns[1], self._convert_lemma(*columns[1:3]), *columns[3:]] for columns in block.words]
        return Block(
            words=[
                columns
                for columns in words
                if not _is_annotation_error(columns, treebanks, self._dictionary, self._lemmas)
            ]
        ).pairs


def respell_lemma(lemma: str) -> str:
    return re.sub("ismus$", "izmus", lemma)


def correct_dictionary(dictionary: Mapping[str, str], headwords: Iterable[str]) -> dict[str, str]:
    """Return `dictionary` with the missing `headwords`, verbal nouns and feminine surnames as lemmas, and `-izmus`."""
    entries = {word: word for word in headwords if _BASE_FORM.search(word)}
    entries |= {form: respell_lemma(lemma) for form, lemma in dictionary.items()}
    entries |= {
        form: form for form, lemma in entries.items() if lemma.endswith(("t", "ý")) and _VERBAL_NOUN.fullmatch(form)
    }
    for stem in [form[:-3] for form in entries if form.istitle() and form.endswith(("ová", "ovi"))]:
        entries[f"{stem}ová"] = entries[f"{stem}ovou"] = f"{stem}ová"
        entries.setdefault(f"{stem}ové", f"{stem}ová")  # Preserves an existing plural, such as "Rusové".
    return entries
