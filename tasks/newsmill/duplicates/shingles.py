"""Shingles (word 5-grams) of a text, and the MinHash bands by which its duplicates are found."""

from zlib import crc32

import numpy as np
from numba import njit
from numpy.typing import NDArray

from newsmill.records import Sketch

type Hashes = NDArray[np.uint64]

SHINGLE_WORDS = 5
MIN_CONTAINMENT = 0.8
_LEAD_PASSAGE_COUNT, _TEXT_MINIMUM_COUNT = 3, 2
_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)
_IS_WORD_CHARACTER = np.strings.isalnum(np.arange(1 << 16, dtype=np.uint32).view("U1"))
_SPACE, _LINE_BREAK, _FULL_STOP, _EXCLAMATION, _QUESTION = map(ord, " \n.!?")


@njit(cache=True)
def _mix_bits(value: np.uint64) -> np.uint64:
    value = (value ^ (value >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return value ^ (value >> np.uint64(29))


@njit(cache=True)
def _hash_words(
    code_units: NDArray[np.uint16], is_word_character: NDArray[np.bool_], word_hashes: Hashes, passage_indices: Hashes
) -> int:
    """Write each word's hash to `word_hashes` and the index of its passage (sentence or line) to `passage_indices`.

    Return the number of words.
    """
    word_count, passage_index, word_hash, power = 0, 0, np.uint64(0), _HASH_BASE
    for offset in range(3, len(code_units)):
        code_unit = code_units[offset]
        if is_word_character[code_unit]:
            word_hash, power = word_hash + code_unit * power, power * _HASH_BASE
            continue
        if is_word_character[code_units[offset - 1]]:
            word_hashes[word_count], passage_indices[word_count] = _mix_bits(word_hash), passage_index
            word_count, word_hash, power = word_count + 1, np.uint64(0), _HASH_BASE
        # The full stops in "3. ledna" and "10.000" do not end a sentence.
        is_terminator = code_unit in (_FULL_STOP, _EXCLAMATION, _QUESTION)
        if code_unit == _LINE_BREAK or (
            is_terminator
            and not is_word_character[code_units[offset + 1]]
            and code_units[offset - 2] != _SPACE
            and code_units[offset - 3] != _SPACE
        ):
            passage_index += 1
    return word_count


@njit(cache=True)
def _hash_shingles(word_hashes: Hashes, passage_indices: Hashes, shingles: Hashes, passage_minima: Hashes) -> int:
    """Write each shingle's hash to `shingles` and each passage's lowest hash to `passage_minima`.

    Return the number of passages that contain a whole shingle.
    """
    passage_count = 0
    for index in range(len(shingles)):
        shingle_hash = np.uint64(0)
        for word_hash in word_hashes[index : index + SHINGLE_WORDS]:
            shingle_hash = shingle_hash * _HASH_BASE + word_hash
        shingles[index] = _mix_bits(shingle_hash)
        if len(word_hashes) < SHINGLE_WORDS or passage_indices[index] != passage_indices[index + SHINGLE_WORDS - 1]:
            continue
        if index == 0 or passage_indices[index] != passage_indices[index - 1]:
            passage_minima[passage_count] = shingles[index]
            passage_count += 1
        elif shingles[index] < passage_minima[passage_count - 1]:
            passage_minima[passage_count - 1] = shingles[index]
    return passage_count


def _hash_text(text: str) -> tuple[Hashes, Hashes]:
    """Return the sorted, distinct, case-insensitive shingles of `text`, and the lowest shingle of each passage.

    A text with fewer than `SHINGLE_WORDS` words is a single shingle.
    """
    code_units = np.frombuffer(f"   {text.lower()} ".encode("utf-16-le", "replace"), np.uint16)
    word_hashes, passage_indices, shingles, passage_minima = np.empty((4, len(code_units) // 2), np.uint64)
    word_count = _hash_words(code_units, _IS_WORD_CHARACTER, word_hashes, passage_indices)
    shingles = shingles[: max(word_count - SHINGLE_WORDS + 1, min(word_count, 1))]
    passage_minima = passage_minima[
        : _hash_shingles(word_hashes[:word_count], passage_indices, shingles, passage_minima)
    ]
    shingles.sort()
    return np.concatenate([shingles[:1], shingles[1:][shingles[1:] != shingles[:-1]]]), passage_minima


def compute_shingles(text: str) -> Hashes:
    """Return the sorted, distinct shingle hashes of `text`."""
    return _hash_text(text)[0]


def compute_containment(part: Hashes, whole: Hashes) -> float:
    """Return the fraction of the shingles of `part` that are in `whole`. Neither may be empty."""
    return np.count_nonzero(whole.take(whole.searchsorted(part), mode="clip") == part) / len(part)


def compute_sketch(text: str, language: str) -> Sketch:
    """Return the shingle count and the bands of `text`.

    Bands over the whole text would miss a shortened duplicate, so each passage has its own MinHash, and a band combines
    two adjacent passages. The first passages are also bands on their own, since a news flash is one sentence of the
    lead. The lowest hashes of the whole text cover lists whose lines are too short for a shingle.
    """
    shingles, passage_minima = _hash_text(text)
    bands = np.concatenate(
        [
            passage_minima[:-1] * _HASH_BASE + passage_minima[1:],
            passage_minima[:_LEAD_PASSAGE_COUNT],
            shingles[:_TEXT_MINIMUM_COUNT],
        ]
    )
    bands ^= np.uint64(crc32(language.encode()))
    return Sketch(len(shingles), sorted(set(bands.view(np.int64).tolist())))
