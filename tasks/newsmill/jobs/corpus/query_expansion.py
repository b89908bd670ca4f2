"""Expands a query word to the index terms of its spellings and inflections."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from sqlalchemy import Connection

from newsmill.entities.nominatives import get_nominative_analyser
from newsmill.jobs.engine.resource_cache import ActiveResources, ResourceCache
from newsmill.jobs.stages.lemmatise import get_lemmatiser
from newsmill.lemmas.dictionary import look_up_lemma
from newsmill.lemmas.words import fold_case
from newsmill.records import CLEAN, LEMMAS, SENTENCES
from newsmill.store.corpus.mentions import find_person_keys
from newsmill.store.corpus.search import find_pages_with_terms
from newsmill.store.corpus.search_terms import (
    TermKind,
    hash_term,
    remove_accents,
    restore_negation,
    split_searchable_words,
)
from newsmill.store.layers import read_layer

_MAX_INFLECTED_LANGUAGES = 3  # Each loads a lemmatiser.
_SAMPLE_SIZE = 20  # The articles in which a word's accented spellings and lemmas are looked up.
_MIN_LEMMA_SHARE = 0.2  # A rarer lemma of the word is probably an error.


class _WordExpander:
    """Expands words for the articles of one language."""

    def __init__(self, db: Connection, language: str, cache: ResourceCache | None) -> None:
        self._db, self._language = db, language
        self._lemmatiser = get_lemmatiser(ActiveResources.read(db, language, cache))

    def _find_pages(self, word: str, *kinds: TermKind, limit: int = 1) -> list[int]:
        return find_pages_with_terms(self._db, [hash_term(self._language, kind, word) for kind in kinds], limit)

    def has_word(self, word: str) -> bool:
        """Return whether the language's dictionary or its articles have `word`."""
        return bool(look_up_lemma(fold_case(word), self._language) or self._find_pages(word, *TermKind))

    def _is_correct_spelling(self, word: str) -> bool:
        """Return whether `word` is no accented word typed without accents: `byt` is not `být`, but `reka` is `řeka`."""
        lower_word = fold_case(word)
        for form in (lower_word, lower_word.capitalize()):
            if lemma := look_up_lemma(form, self._language):
                return lemma == form or bool(self._find_pages(word, TermKind.WORD, TermKind.CAPITALISED_FORM))
        return remove_accents(word) != word

    def _find_accented_spellings(self, word: str) -> set[str]:
        page_ids = self._find_pages(word, TermKind.UNACCENTED, limit=_SAMPLE_SIZE)
        articles = read_layer(self._db, CLEAN, page_ids).values()
        words = set(
            chain.from_iterable(split_searchable_words(f"{article.title} {article.text}") for article in articles)
        )
        spellings = {
            fold_case(spelling) for spelling in words if remove_accents(fold_case(spelling)) == fold_case(word)
        }
        return {spelling.capitalize() if word[0].isupper() else spelling for spelling in spellings}

    def _lemmatise_name(self, word: str) -> str:
        # The repetition puts the word inside a sentence, where a capital marks a name.
        ((_, lemma),) = self._lemmatiser.lemmatise([[word, word]])
        return restore_negation(word, lemma, self._language)

    def _find_common_lemmas(self, word: str) -> list[str]:
        """Return the lemmas that the lower-case `word` has in a sample of articles, or else its lemma in isolation."""
        page_ids = self._find_pages(word, TermKind.WORD, limit=_SAMPLE_SIZE)
        sentences, lemmas = read_layer(self._db, SENTENCES, page_ids), read_layer(self._db, LEMMAS, page_ids)
        counts = Counter(
            lemma
            for page_id in sentences.keys() & lemmas.keys()
            for sentence, sentence_lemmas in zip(sentences[page_id], lemmas[page_id], strict=False)
            for token, lemma in zip(sentence.tokens, sentence_lemmas, strict=False)
            if token == word
        ) or Counter(self._lemmatiser.lemmatise([[word]])[0])
        return [
            restore_negation(word, lemma, self._language)
            for lemma, count in counts.items()
            if count >= _MIN_LEMMA_SHARE * counts.total()
        ]

    def _list_inflection_terms(self, word: str) -> list[tuple[TermKind, str]]:
        """Return the terms of `word` as a common word, as a name, or both."""
        lower_word = fold_case(word)
        is_in_dictionary = bool(look_up_lemma(lower_word, self._language))
        name = word if word[0].isupper() else word.capitalize()
        analyser = get_nominative_analyser(self._language)
        name_lemma = self._lemmatise_name(name)
        terms = [(TermKind.WORD, word), (TermKind.CAPITALISED_FORM, word)]
        is_person = False
        if word[0].isupper() or not is_in_dictionary or look_up_lemma(name, self._language):
            nominatives = analyser.list_person_nominatives(name, name_lemma) if analyser else [name_lemma]
            is_person = bool(find_person_keys(self._db, list(map(str.casefold, nominatives)), self._language))
            terms += [(TermKind.CAPITALISED_LEMMA, name_lemma), (TermKind.CAPITALISED_LEMMA, word)]
            if analyser and (is_person or not is_in_dictionary):
                # The lemmatiser only guesses at surnames, so their forms are matched directly.
                terms += ((TermKind.CAPITALISED_FORM, form) for form in analyser.decline_persons(nominatives))
        if not word[0].isupper() or (not is_person and (is_in_dictionary or self._find_pages(word, TermKind.WORD))):
            terms += ((TermKind.WORD, lemma) for lemma in self._find_common_lemmas(lower_word))
        return terms

    def expand_word(self, word: str) -> set[bytes]:
        terms = self._list_inflection_terms(word)
        if not self._is_correct_spelling(word):
            spellings = self._find_accented_spellings(word)
            terms.append((TermKind.UNACCENTED, word))
            if not spellings:
                terms += [(TermKind.UNACCENTED, term) for kind, term in terms if kind == TermKind.WORD]
            terms += chain.from_iterable(map(self._list_inflection_terms, spellings))
        return {hash_term(self._language, kind, term) for kind, term in terms}


def expand_words(
    db: Connection, words: Sequence[str], languages: Sequence[str], cache: ResourceCache | None = None
) -> list[set[bytes]]:
    """Return the terms that match each of `words`: as typed in all `languages`, and inflected in the first few.

    A word that some of those languages have is not inflected in the others, where its lemma would be unrelated.
    """
    expanders = [_WordExpander(db, language, cache) for language in languages[:_MAX_INFLECTED_LANGUAGES]]
    word_terms = []
    for word in words:
        terms = {
            hash_term(language, kind, word)
            for language in languages
            for kind in (TermKind.WORD, TermKind.CAPITALISED_FORM)
        }
        for expander in [expander for expander in expanders if expander.has_word(word)] or expanders:
            terms |= expander.expand_word(word)
        word_terms.append(terms)
    return word_terms
