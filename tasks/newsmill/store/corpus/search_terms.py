"""The terms of the search index. A term is the 64-bit hash of a language, a `TermKind` and a lower-case word."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from enum import StrEnum, auto
from functools import lru_cache
from hashlib import blake2b
from itertools import chain

from sqlalchemy import Connection

from newsmill.lemmas.words import fold_case, normalise_token
from newsmill.store.bulk import copy_rows, encode_bigint_array
from newsmill.store.connection import execute_sql

_MAX_TERM_CHARS = 40
_MAX_CACHED_PAIRS = 200_000
_WORD = re.compile(r"[^\W_]+")
_COMBINING_MARKS = re.compile("[\u0300-\u036f]")
_CZECH_NEGATIONS = re.compile("(?:ne)*")
_CZECH_VERBS_WITH_J_FORMS = frozenset({"být"})


class TermKind(StrEnum):
    WORD = auto()  # A lower-case form or lemma.
    CAPITALISED_FORM = auto()
    CAPITALISED_LEMMA = auto()
    UNACCENTED = auto()  # A form or lemma that has accents, without them.


def split_searchable_words(text: str) -> list[str]:
    """Return the runs of letters and digits in `text` that are long enough to be indexed."""
    return [word for word in _WORD.findall(normalise_token(text)) if 1 < len(word) <= _MAX_TERM_CHARS]


def remove_accents(word: str) -> str:
    return word if word.isascii() else _COMBINING_MARKS.sub("", unicodedata.normalize("NFD", word))


def hash_term(language: str, kind: TermKind, word: str) -> bytes:
    return blake2b(f"{language} {kind} {fold_case(word)}".encode(), digest_size=8).digest()


def restore_negation(form: str, lemma: str, language: str) -> str:
    """Return `lemma` with the negative prefix of `form`. Czech lemmas omit it, which would match opposites."""
    if language != "cs" or not (word := fold_case(form)).startswith("ne"):
        return lemma
    lower_lemma = fold_case(lemma)
    # "nej" marks a superlative (nejlepší), except before a stem in j- (nejistý, nejsou).
    has_j_stem = lower_lemma.startswith("j") or lower_lemma in _CZECH_VERBS_WITH_J_FORMS
    if not lower_lemma.startswith("nej") and word.startswith("nejj" if has_j_stem else "nej"):
        word = word.removeprefix("nej")
    form_count, lemma_count = (len(_CZECH_NEGATIONS.findall(text)[0]) for text in (word, remove_accents(lower_lemma)))
    if form_count <= lemma_count:
        return lemma
    return ("Ne" if lemma[:1].isupper() else "ne") + lower_lemma


def _hash_words(text: str, language: str, capitalised_kind: TermKind) -> tuple[bytes, ...]:
    """Return the terms of the words in `text`, a token or a lemma."""
    hashes = []
    for word in split_searchable_words(text):
        hashes.append(hash_term(language, capitalised_kind if word[0].isupper() else TermKind.WORD, word))
        if (unaccented_word := remove_accents(word)) != word:
            hashes.append(hash_term(language, TermKind.UNACCENTED, unaccented_word))
    return tuple(hashes)


_hash_lemma = lru_cache(_MAX_CACHED_PAIRS // 4)(_hash_words)


class _TermCache(dict[tuple[str, str], tuple[bytes, ...]]):
    """Maps a token and its lemma to their terms."""

    def __init__(self, language: str) -> None:
        self._language = language

    def __missing__(self, pair: tuple[str, str]) -> tuple[bytes, ...]:
        if len(self) >= _MAX_CACHED_PAIRS:
            self.clear()
        token, lemma = pair
        lemma = restore_negation(token, lemma, self._language)
        hashes = _hash_lemma(lemma, self._language, TermKind.CAPITALISED_LEMMA)
        if token != lemma or not token.islower():
            hashes += _hash_words(token, self._language, TermKind.CAPITALISED_FORM)
        self[pair] = hashes
        return hashes


_get_term_cache = lru_cache(maxsize=4)(_TermCache)


def index_words(db: Connection, language: str, pairs_by_page: Mapping[int, Iterable[tuple[str, str]]]) -> None:
    """Replace the terms of each page with those of its pairs of a token and its lemma."""
    execute_sql(db, "DELETE FROM search_terms WHERE page_id = ANY(:page_ids)", page_ids=list(pairs_by_page))
    get_terms = _get_term_cache(language).__getitem__
    rows = (
        (page_id, encode_bigint_array(set(chain.from_iterable(map(get_terms, pairs)))))
        for page_id, pairs in pairs_by_page.items()
    )
    copy_rows(db, "search_terms", ("page_id", "terms"), rows)
