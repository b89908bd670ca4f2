"""The simplemma adapter: the fallback lemmatiser for languages without a model, and the training dictionary."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from simplemma import Lemmatizer
from simplemma.strategies import DefaultDictionaryFactory, DefaultStrategy, StreamDictionaryFactory
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from newsmill.lemmas.words import MAX_WORD_LENGTH, normalise_token
from newsmill.normalise.tokens import tokenise

_MAX_CACHED_TOKENS = 100_000
# Packed dictionaries take a few megabytes each. Unpacked ones take hundreds, and a crawl can hold any language.
_PACKED_DICTIONARIES = StreamDictionaryFactory(16)
_SIMPLEMMA = Lemmatizer(0, lemmatization_strategy=DefaultStrategy(dictionary_factory=_PACKED_DICTIONARIES))
_SIMPLEMMA_CODES = {"bs": "hbs", "hr": "hbs", "sr": "hbs", "no": "nb"}


def _get_simplemma_code(language: str) -> str | None:
    code = _SIMPLEMMA_CODES.get(language, language)
    return code if code in SUPPORTED_LANGUAGES else None


def load_dictionary(language: str) -> Mapping[str, str]:
    code = _get_simplemma_code(language)
    return DefaultDictionaryFactory().get_dictionary(code) if code else {}


def look_up_lemma(form: str, language: str) -> str | None:
    """Return the dictionary's lemma of exactly `form`, or None if it has no entry."""
    code = _get_simplemma_code(language)
    return _PACKED_DICTIONARIES.get_dictionary(code).get(form) if code else None


class DictionaryLemmatiser:
    """Returns simplemma's lemmas, or lower-cased forms if simplemma does not support the language."""

    def __init__(self, language: str) -> None:
        self._simplemma_code = _get_simplemma_code(language)
        self._get_cached_lemma = lru_cache(_MAX_CACHED_TOKENS)(self._look_up_lemma)

    def _look_up_lemma(self, token: str) -> str:
        if self._simplemma_code and 0 < len(token) <= MAX_WORD_LENGTH:
            return _SIMPLEMMA.lemmatize(normalise_token(token), self._simplemma_code)
        return token.lower()

    def lemmatise(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]:
        return [list(map(self._get_cached_lemma, tokens)) for tokens in sentences]

    def lemmatise_lines(self, lines: Iterable[str], language: str) -> bytes:
        line_lemmas = self.lemmatise(tokenise(line, language) for line in lines)
        return "".join(" ".join(lemmas) + "\n" for lemmas in line_lemmas).encode()
