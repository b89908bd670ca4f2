"""Maps publishers' keywords and sections to topics, ignoring case and inflection."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

from newsmill.languages.keywords import BROAD_KEYWORDS, DOMESTIC_PLACE_PREFIXES, FOREIGN_PLACE_PREFIXES
from newsmill.topics.taxonomy.tree import Tree, build_unambiguous_index, fold_phrase, strip_accents

_PATH_SEPARATOR = re.compile(r"[/>|»›:;,]|\s[-–—]\s")
_MAX_KEYWORD_WORDS = 8
_YEAR = re.compile(r"\b(?:19|20)\d\d(?: \d\d| [aeoö]s)?\b")  # In a folded phrase: `2026`, `2025 26` or `2026 os`.
_LOCATIVE_PREPOSITIONS = ("v", "ve", "na")
# The shipped topics, with their subtrees, that apply only to events in the language's own country, or only abroad.
DOMESTIC_TOPICS = frozenset({"domestic-politics", "local-government", "domestic-football", "domestic-hockey"})
FOREIGN_TOPICS = frozenset({"world", "foreign-football", "foreign-hockey", "nhl", "minorities-abroad"})


def _remove_years(phrase: str) -> str:
    return " ".join(_YEAR.sub("", phrase).split())


@lru_cache(maxsize=50_000)
def find_broad_topic(keyword: str) -> str | None:
    """Return the key of the shipped topic for which `keyword` is too broad to be a label, if any."""
    phrase = strip_accents(_remove_years(fold_phrase(keyword)))
    return next((key for key, phrases in BROAD_KEYWORDS.items() if phrase in phrases), None)


def lemmatise_phrases(phrases: Iterable[str], language: str) -> list[str]:
    """Lemmatise folded `phrases`. Words are lemmatised without context, so each has one lemma in all phrases."""
    from newsmill.lemmas import (
        get_shipped_lemmatiser,  # Imported lazily: it is not needed if every keyword is spelt as in the tree.
    )

    tokenised_phrases = [phrase.split() for phrase in phrases]
    words = list({word for phrase in tokenised_phrases for word in phrase})
    lemma_lists = get_shipped_lemmatiser(language).lemmatise([[word] for word in words])
    lemmas = {word: lemma.lower() for word, (lemma,) in zip(words, lemma_lists, strict=True)}
    return [" ".join(map(lemmas.__getitem__, phrase)) for phrase in tokenised_phrases]


def build_lemma_index(tree: Tree, language: str) -> dict[str, str]:
    """Return topic keys by lemmatised name and keyword.

    Single words with capitals are skipped: the lemmatiser is unreliable on isolated proper nouns and loanwords (`AI`
    becomes `a`, and `tech` becomes `to`).
    """
    phrases = [(phrase, key) for phrase, key in tree.get_phrases(language) if phrase.islower() or " " in phrase]
    lemmas = lemmatise_phrases([fold_phrase(phrase) for phrase, _ in phrases], language)
    return build_unambiguous_index(
        (lemma, key) for lemma, (_, key) in zip(lemmas, phrases, strict=True) if len(lemma) > 2
    )


class KeywordMatcher:
    """Matches a keyword by exact spelling, then without accents, then by its lemmas, then without qualifiers."""

    def __init__(self, tree: Tree, language: str) -> None:
        self.tree, self.language = tree, language
        self._uses_lemmas = language in tree.languages
        languages = [language] if self._uses_lemmas else tree.languages
        self._key_by_phrase = build_unambiguous_index(
            (fold_phrase(phrase), key)
            for phrase_language in languages
            for phrase, key in tree.get_phrases(phrase_language)
        )
        self._key_by_folded_key = {fold_phrase(key): key for key in tree.topics}
        self._foreign_prefixes = tuple(FOREIGN_PLACE_PREFIXES.get(language, "").split())
        self._place_prefixes = (*self._foreign_prefixes, *DOMESTIC_PLACE_PREFIXES.get(language, "").split())
        self._precomputed_lemmas: dict[str, str] = {}
        self.match_keyword = lru_cache(maxsize=50_000)(self._match_keyword)

    def precompute_lemmas(self, keywords: Iterable[str]) -> None:
        """Lemmatise `keywords` in one batch, which is many times faster than on demand."""
        phrases = set(map(fold_phrase, set(keywords)))
        phrases |= {*map(_remove_years, phrases), *(self._split_qualifiers(phrase)[0] for phrase in phrases)}
        unknown_phrases = phrases - self._key_by_phrase.keys() - {""}
        if unknown_phrases and self._uses_lemmas:
            self._precomputed_lemmas = dict(
                zip(unknown_phrases, lemmatise_phrases(unknown_phrases, self.language), strict=True)
            )

    def _match_keyword(self, keyword: str) -> frozenset[str]:
        """Return the topic of `keyword`, or the topics of its parts if it is a path such as `Sport / Fotbal`."""
        if key := self._match_qualified_phrase(fold_phrase(keyword)):
            return frozenset([key])
        parts = _PATH_SEPARATOR.split(keyword)
        return frozenset(
            filter(None, map(self._match_qualified_phrase, map(fold_phrase, parts))) if len(parts) > 1 else ()
        )

    def _split_qualifiers(self, phrase: str) -> tuple[str, str]:
        """Return `phrase` without its year and place (`německé volby 2025`, `volby v německu`), and the place."""
        match _remove_years(phrase).split():
            case [*words, preposition, place] if preposition in _LOCATIVE_PREPOSITIONS and place.startswith(
                self._place_prefixes
            ):
                return " ".join(words), place
            case [place, *words] if words and place.startswith(self._place_prefixes):
                return " ".join(words), place
            case words:
                return " ".join(words), ""

    def _match_qualified_phrase(self, phrase: str) -> str | None:
        if key := self._match_phrase(phrase) or self._match_phrase(_remove_years(phrase)):
            return key
        subject, place = self._split_qualifiers(phrase)
        if not place or find_broad_topic(subject) or not (key := self._match_phrase(subject)):
            return None
        excluded_topics = DOMESTIC_TOPICS if place.startswith(self._foreign_prefixes) else FOREIGN_TOPICS
        return key if excluded_topics.isdisjoint(self.tree.expand_with_ancestors([key])) else None

    def _match_phrase(self, phrase: str) -> str | None:
        if not phrase or phrase.count(" ") >= _MAX_KEYWORD_WORDS:
            return None
        key = (
            self._key_by_phrase.get(phrase)
            or self._key_by_folded_key.get(phrase)
            or self._key_by_unaccented_phrase.get(phrase)
        )
        if key or not self._uses_lemmas:
            return key
        lemmas = self._precomputed_lemmas.get(phrase) or lemmatise_phrases([phrase], self.language)[0]
        return self._key_by_phrase.get(lemmas) or self._key_by_lemmas.get(lemmas) or self._key_by_lemmas.get(phrase)

    @cached_property
    def _key_by_unaccented_phrase(self) -> dict[str, str]:
        # Short words often collide once accents are stripped: Hungarian `kor` is not `kór`.
        return build_unambiguous_index(
            (strip_accents(phrase), key) for phrase, key in self._key_by_phrase.items() if len(phrase) > 4
        )

    @cached_property
    def _key_by_lemmas(self) -> dict[str, str]:
        return build_lemma_index(self.tree, self.language)


get_keyword_matcher = lru_cache(maxsize=16)(KeywordMatcher)
