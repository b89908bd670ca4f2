"""Finds the tree's names and keywords, and the names of places, among an article's lemmas."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import compress, count
from math import log
from typing import NamedTuple

from newsmill.languages.keywords import (
    AMBIGUOUS_KEYWORDS,
    COMPOUNDING_LANGUAGES,
    DOMESTIC_PLACE_PREFIXES,
    FOREIGN_PLACE_PREFIXES,
    UNRELATED_PREFIXES,
)
from newsmill.topics.taxonomy.keywords import build_lemma_index
from newsmill.topics.taxonomy.tree import Tree, build_unambiguous_index, fold_phrase

_TITLE_BONUS = 1.0  # Added to the logarithm of a term's count.
_PHRASE_WEIGHT, _DERIVED_WORD_WEIGHT, _COMMON_WORD_WEIGHT = 1.5, 0.7, 0.25  # A plain keyword has weight 1.
_MIN_STEM_LENGTH = 5
_MAX_CACHED_LEMMAS = 100_000
DOMESTIC, FOREIGN = "<domestic>", "<foreign>"  # The keys of places, which no topic can have.

type Term = tuple[str, str, float]  # Text, topic key and weight.


class _LemmaEntry(NamedTuple):
    term: Term | None
    phrases: dict[str, list[str]] | None  # The phrases that start with the lemma, by second word.


class KeywordIndex:
    def __init__(self, tree: Tree, language: str) -> None:
        phrases = tree.get_phrases(language)
        key_by_spelling = build_unambiguous_index((fold_phrase(phrase), key) for phrase, key in phrases)
        self._key_by_term = build_lemma_index(tree, language) | key_by_spelling
        self._acronyms = {phrase.lower() for phrase, _ in phrases if phrase.isupper() and phrase.isalpha()}
        self._common_words = set(AMBIGUOUS_KEYWORDS.get(language, "").split())
        self._excluded_prefixes = tuple(UNRELATED_PREFIXES.get(language, "").split())
        self._has_compounds = language in COMPOUNDING_LANGUAGES
        # Each prefix and its key, by the first two letters, which every prefix has.
        self._place_prefixes: dict[str, list[tuple[str, str]]] = {}
        for key, prefixes in ((DOMESTIC, DOMESTIC_PLACE_PREFIXES), (FOREIGN, FOREIGN_PLACE_PREFIXES)):
            for prefix in prefixes.get(language, "").split():
                self._place_prefixes.setdefault(prefix[:2], []).append((prefix, key))
        self._phrases: dict[str, dict[str, list[str]]] = {}  # By first word, then by second word.
        for term in sorted(self._key_by_term):
            if len(words := term.split()) > 1:
                self._phrases.setdefault(words[0], {}).setdefault(words[1], []).append(term)
        self._key_by_stem = build_unambiguous_index(
            (term.rstrip("aeioyáéíý"), key)
            for term, key in self._key_by_term.items()
            if " " not in term and term not in self._common_words
        )
        self._stem_prefixes = {stem[:_MIN_STEM_LENGTH] for stem in self._key_by_stem}
        self._get_entry = cache(self._build_entry)

    def _build_entry(self, lemma: str) -> _LemmaEntry | None:
        term, phrases = self._match_lemma(lemma), self._phrases.get(lemma.lower())
        return _LemmaEntry(term, phrases) if term or phrases else None

    def _match_lemma(self, lemma: str) -> Term | None:
        """Return the term that `lemma` matches, exactly, by a prefix (`fotbalový`) or as a compound."""
        word = lemma.lower() if lemma.isalpha() else fold_phrase(lemma)
        if word in self._acronyms and not lemma.isupper():
            return None
        if word in self._key_by_term:
            return word, self._key_by_term[word], _COMMON_WORD_WEIGHT if word in self._common_words else 1.0
        # Capitalised lemmas are skipped, since surnames and toponyms often start with an unrelated keyword.
        if lemma.islower() and not word.startswith(self._excluded_prefixes):
            may_have_stem = word[:_MIN_STEM_LENGTH] in self._stem_prefixes
            for end in range(min(len(word), 30), _MIN_STEM_LENGTH - 1, -1) if may_have_stem else ():
                if key := self._key_by_stem.get(word[:end]):
                    return word, key, _DERIVED_WORD_WEIGHT
            for start in range(3, min(len(word), 30) - _MIN_STEM_LENGTH + 1) if self._has_compounds else ():
                if (head := word[start:]) in self._key_by_term and head not in self._common_words:
                    return word, self._key_by_term[head], _DERIVED_WORD_WEIGHT
        for prefix, key in self._place_prefixes.get(word[:2], ()):
            if word.startswith(prefix):
                return word, key, 1.0
        return None

    def _count_terms(self, lemmas: Sequence[str]) -> dict[Term, int]:
        """Count the terms in `lemmas`. The words of a matched phrase are not also counted individually."""
        if self._get_entry.cache_info().currsize > _MAX_CACHED_LEMMAS:
            self._get_entry.cache_clear()
        counts: dict[Term, int] = defaultdict(int)
        entries = list(map(self._get_entry, lemmas))
        for next_index, (term, phrases) in zip(compress(count(1), entries), filter(None, entries), strict=False):
            if term:
                counts[term] += 1
            if phrases and next_index < len(lemmas):
                for phrase in phrases.get(lemmas[next_index].lower(), ()):
                    if " ".join(lemmas[next_index - 1 : next_index + phrase.count(" ")]).lower() == phrase:
                        counts[phrase, self._key_by_term[phrase], _PHRASE_WEIGHT] += 1
                        for part in map(self._get_entry, phrase.split()):
                            if part and part.term:
                                counts[part.term] -= 1
        return counts

    def collect_evidence(self, title_lemmas: Sequence[str], lemmas: Sequence[str]) -> list[Term]:
        """Return the text, topic key and weighted strength of each term in the article."""
        strengths = {term: 1 + log(frequency) for term, frequency in self._count_terms(lemmas).items() if frequency > 0}
        for term, frequency in self._count_terms(title_lemmas).items():
            if frequency > 0:
                strengths[term] = strengths.get(term, 1) + _TITLE_BONUS
        return [(term, key, weight * strength) for (term, key, weight), strength in strengths.items()]
