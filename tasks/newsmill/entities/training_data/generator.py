"""Generates Czech training sentences by inserting declined names into templates and into labelled sentences."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from random import Random

from newsmill.entities.declension import THING_GENDERS, Case, Declension, Gender, ParadigmTable
from newsmill.entities.tags import Span, TaggedSentence, decode_spans, encode_iob2
from newsmill.languages.resources import load_toml
from newsmill.lemmas.dictionary import load_dictionary
from newsmill.normalise import tokenise

_DIRECTORY = Path(__file__).parent
_SLOT = re.compile(r"\{([a-z]+)(\d?)\}")
_CHOICE = re.compile(r"\[([^]]*)\]")
_CASES = dict(zip("123467", Case, strict=True))
_SLOT_KINDS = {
    **dict.fromkeys(("man", "woman", "fullman", "fullwoman", "surname", "firstname", "owner"), "PER"),
    **dict.fromkeys(("people", "national"), "PER"),
    **dict.fromkeys(("place", "country", "district", "dateline"), "LOC"),
    **dict.fromkeys(("org", "body", "firm", "media", "party", "acronym", "club"), "ORG"),
}
_REPLACEMENT_SLOTS = {"PER": ("man", "man", "man", "woman"), "LOC": ("place", "country"), "ORG": ("org", "firm")}


class SentenceGenerator:
    """Fills the slots of `cs_templates.txt` with declined names."""

    def __init__(self, declension: Declension, foreign_names: dict[str, list[str]], rng: Random) -> None:
        self._declension, self._rng, self._foreign_names = declension, rng, foreign_names
        word_lists: dict[str, str] = load_toml("cs", "name_words.toml")
        self._words = {name: words.split() for name, words in word_lists.items()}
        fillers: dict[str, str] = tomllib.loads((_DIRECTORY / "cs_names.toml").read_text(encoding="utf-8"))
        self._fillers = {slot: [name.strip() for name in names.split(",")] for slot, names in fillers.items()}
        lines = (_DIRECTORY / "cs_templates.txt").read_text(encoding="utf-8").splitlines()
        self._templates = [line for line in lines if not line.startswith("#")]
        self._foreign_people = [name.split() for name in foreign_names["PER"] if " " in name]
        self._women = [name for name in self._words["first_names"] if name.endswith(("a", "ie"))]
        self._men = sorted(set(self._words["first_names"]) - set(self._women))
        # Common words teach the model that a capital at the start of a sentence does not make a name.
        dictionary = load_dictionary("cs")
        common_words = sorted(form for form, lemma in dictionary.items() if (form + lemma).islower() and form.isalpha())
        lemmas = [word for word in common_words if dictionary[word] == word]
        self._common_words = {
            "word": common_words,
            "noun": [lemma for lemma in lemmas if not lemma.endswith(("ý", "t", "ě"))],
            "adjective": [lemma[:-1] + ending for lemma in lemmas if lemma.endswith("ý") for ending in "ýáé"],
            "modifier": [lemma for lemma in lemmas if lemma.endswith(("lní", "vní", "rní", "jní", "tní"))],
            "institution": [word for word in self._words["organisation_words"] if word in dictionary],
        }
        self._roles = [
            word for word in self._words["person_words"] if len(word) > 4 and not word.endswith(("ka", "ně"))
        ]

    def _decline_word(self, table: ParadigmTable, word: str, genders: Sequence[Gender], case: Case) -> str:
        paradigm = None if word.isupper() else table.find_paradigm(word, genders)
        return self._rng.choice((forms := paradigm.decline_word(word, case)) + forms[:1] * 3) if paradigm else word

    def _decline_phrase(self, phrase: str, case: Case) -> str:
        """Return `phrase` with its first noun and the preceding adjectives in `case`."""
        nouns, adjectives = self._declension.nouns, self._declension.adjectives
        words = phrase.split()
        head_index = next(
            index
            for index, word in enumerate(words)
            if index == len(words) - 1
            or word.endswith(("ství", "ení", "Ústí"))
            or not adjectives.find_paradigm(word, THING_GENDERS)
        )
        if paradigm := nouns.find_paradigm(words[head_index], THING_GENDERS):
            for index in range(head_index + 1):
                table = nouns if index == head_index else adjectives
                words[index] = self._decline_word(table, words[index], [paradigm.gender], case)
        return " ".join(words).replace("_", " ")

    def _sample_person(self, is_woman: bool, is_full_name: bool, case: Case) -> str:
        rng = self._rng
        if rng.random() < 0.55:
            words = rng.choice(self._foreign_people).copy()
        else:
            words = [rng.choice(self._men), rng.choice(self._words["surnames"])]
        if is_woman and rng.random() < 0.8:
            words[0] = rng.choice(self._women)
            if rng.random() < 0.85:
                words[-1] = words[-1][:-1] + "á" if words[-1][-1] in "ýá" else words[-1].rstrip("ao") + "ová"
        elif (variant := rng.random()) < 0.03:
            words[0] = words[0][0] + "."
        elif variant < 0.07:
            words[0] = f"{rng.choice(self._men)}-{words[0]}"
        elif variant < 0.10:
            words[-1] = f"{rng.choice(self._foreign_people)[-1]}-{rng.choice([words[-1], words[-1].lower()])}"
        elif variant < 0.14:
            words.insert(1, rng.choice(self._men))
        if is_full_name and rng.random() < 0.04:
            words[-1] = rng.choice(self._fillers["particle"]) + " " + words[-1]
        gender = Gender.FEMININE if is_woman else Gender.ANIMATE
        return " ".join(
            self._decline_word(self._declension.nouns, word, [gender], case)
            for word in words[0 if is_full_name else -1 :]
        )

    def _sample_thing(self, slot: str) -> str:
        """Return a nominative for `slot` from one of its sources."""
        words, fillers, foreign_names = self._words, self._fillers, self._foreign_names
        sources = {
            "country": [fillers["country"], words["countries"], words["countries"]],
            "place": [fillers["place"], words["places"], words["places"], foreign_names["LOC"]],
            "firm": [fillers["firm"], words["organisations"], foreign_names["ORG"]],
            "work": [fillers["work"], foreign_names["MISC"]],
            "org": [fillers["body"], fillers["body"], fillers["acronym"], fillers["firm"], foreign_names["ORG"]],
        }
        return self._rng.choice(self._rng.choice(sources.get(slot) or [fillers[slot]]))

    def _fill_slot(self, slot: str, case: Case) -> str:
        rng, nouns = self._rng, self._declension.nouns
        match slot:
            case "man" | "woman" | "fullman" | "fullwoman" | "surname":
                is_full_name = slot.startswith("full") or (slot != "surname" and rng.random() < 0.5)
                return self._sample_person(slot.endswith("woman"), is_full_name, case)
            case "owner":
                dative = self._sample_person(is_woman=False, is_full_name=False, case=Case.DATIVE)
                return dative[:-3] + rng.choice(self._declension.possessives) if dative.endswith("ovi") else dative
            case "adjective" if rng.random() < 0.5:
                return re.sub("ý$", rng.choice("ýáé"), rng.choice(self._fillers["from"]))
            case _ if slot in self._common_words:
                return rng.choice(self._common_words[slot])
            case "national":
                return rng.choice([word for word in self._words["nationalities"] if word not in self._words["peoples"]])
            case "firstname":
                return rng.choice(self._men)
            case "people":
                return self._decline_word(nouns, rng.choice(self._words["peoples"]), [Gender.PEOPLE], case)
            case "role" | "from":
                word = rng.choice(self._roles if slot == "role" else self._fillers[slot])
                return self._decline_word(nouns, word, [Gender.ANIMATE], case)
            case "dateline":
                place = self._fill_slot("place", case)
                return place.upper() if rng.random() < 0.3 else place
        return self._decline_phrase(self._sample_thing(slot), case)

    def generate_sentence(self) -> TaggedSentence:
        template = _CHOICE.sub(lambda match: self._rng.choice(match[1].split("|")), self._rng.choice(self._templates))
        tokens: list[str] = []
        spans: list[Span] = []
        offset = 0
        for match in _SLOT.finditer(template):
            tokens += tokenise(template[offset : match.start()], "cs")
            start, offset = len(tokens), match.end()
            tokens += tokenise(self._fill_slot(match[1], _CASES[match[2] or "1"]), "cs")
            if kind := _SLOT_KINDS.get(match[1]):
                spans.append(Span(start, len(tokens), kind))
        tokens += tokenise(template[offset:], "cs")
        tokens[0] = tokens[0][0].upper() + tokens[0][1:]
        return TaggedSentence(tokens, encode_iob2(spans, len(tokens)))

    def _guess_case(self, previous_word: str, name: Sequence[str], kind: str) -> Case:
        """Return a case that `previous_word` governs, if it is a preposition, and that the ending of `name` allows."""
        genders = [Gender.ANIMATE, Gender.FEMININE] if kind == "PER" else THING_GENDERS
        governed_cases = self._declension.preposition_cases.get(previous_word.lower())
        costs = {
            (paradigm.cost + self._declension.get_unchanged_cost(base) + case / 4, case)
            for table in (self._declension.nouns, self._declension.adjectives)
            for base, cases, paradigm in table.analyse_word(name[0])
            for case in cases
            if paradigm.gender in genders and (not governed_cases or case in governed_cases)
        }
        return min(costs)[1] if costs else min(governed_cases or [Case.NOMINATIVE])

    def replace_names(self, example: TaggedSentence) -> TaggedSentence:
        """Return `example` with each name replaced by a random one of the same kind and case."""
        tokens: list[str] = []
        spans: list[Span] = []
        offset = 0
        for start, end, kind in decode_spans(example.tags):
            tokens += example.tokens[offset:start]
            case = self._guess_case(tokens[-1] if tokens else "", example.tokens[start:end], kind)
            name = tokenise(self._fill_slot(self._rng.choice(_REPLACEMENT_SLOTS[kind]), case), "cs")
            spans.append(Span(len(tokens), len(tokens) + len(name), kind))
            tokens, offset = tokens + name, end
        tokens += example.tokens[offset:]
        return TaggedSentence(tokens, encode_iob2(spans, len(tokens)))
