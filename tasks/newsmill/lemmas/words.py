"""Orthographic properties of words: shape, case folding and case restoration."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from newsmill.lemmas.hashing import HashedWords

MAX_WORD_LENGTH = 64  # A longer token is a URL or noise, and is its own lemma.
_MAX_ACRONYM_LENGTH = 4


class Shape:
    """Integer constants, since enum member access is too slow to do once per word."""

    UNCASED = 0
    LOWER = 1
    TITLE = 2
    UPPER = 3
    MIXED = 4  # iPhone, EU-ban.
    NUMBER = 5


def classify_shape(word: str) -> int:
    if word[:1].isdigit():
        return Shape.NUMBER
    if word.islower():
        return Shape.LOWER
    if word.istitle():
        return Shape.TITLE
    if word.isupper():
        return Shape.UPPER
    return Shape.UNCASED if word.lower() == word else Shape.MIXED


def normalise_token(token: str) -> str:
    """Return `token` in NFC, without soft hyphens and zero-width spaces."""
    return unicodedata.normalize("NFC", token.replace("\xad", "").replace("\u200b", "") or token)


def fold_case(word: str) -> str:
    """Lower-case `word`, preserving its length so that offsets stay valid."""
    return word.replace("İ", "i").lower()


def restore_case(lemma: str, word: str, shape: int, lemma_shape: int, training_evidence: int) -> tuple[str, str]:
    """Return the lemma of a capitalised `word` inside a sentence, where it is a proper noun, and at the start.

    `lemma_shape` is the lemma's shape in the lexicon. `training_evidence` is non-zero if the training data has the
    pair.
    """
    is_common = lemma_shape == Shape.LOWER
    if len(word.rstrip(".")) == 1:  # Usually an initial, which must not be expanded as an abbreviation.
        return word, word.lower() if is_common and word.isalpha() else word
    if shape == Shape.TITLE:
        cased_lemma = lemma.title()
    elif shape == Shape.MIXED:
        cased_prefix = "".join(
            word_letter if word_letter.lower() == lemma_letter else lemma_letter
            for word_letter, lemma_letter in zip(word, lemma, strict=False)
        )
        cased_lemma, is_common = cased_prefix + lemma[len(cased_prefix) :], is_common and word[1:].islower()
    elif len(word) <= _MAX_ACRONYM_LENGTH and word.isalpha():
        cased_lemma = lemma if is_common and training_evidence and lemma != word.lower() else word
        is_common = False
    else:
        cased_lemma = lemma if is_common else lemma.title() if lemma_shape == Shape.TITLE else lemma.upper()
    return cased_lemma, lemma if is_common else cased_lemma


class Words:
    def __init__(self, forms: Sequence[str]) -> None:
        self.forms = forms
        self.hashed_words = HashedWords(forms, fold_case)
        self.shapes = np.fromiter(map(classify_shape, forms), np.uint8, len(forms))
        self.is_capitalised = (self.shapes >= Shape.TITLE) & (self.shapes <= Shape.MIXED)
