"""Vectorised word extraction and phrase search over many sentences, without allocating a string per word."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

type Hashes = NDArray[np.uint64]

_OTHER, _LETTER, _JOINER, _LINE_BREAK = range(4)
_SPACE = np.uint32(ord(" "))
_CHARACTERS = np.arange(0x40000, dtype=np.uint32).view("U1")  # The later planes of Unicode have no letters.
_CHARACTER_CLASSES = np.full(len(_CHARACTERS), _OTHER, np.uint8)
_CHARACTER_CLASSES[np.strings.isalnum(_CHARACTERS) & ~np.strings.isdecimal(_CHARACTERS)] = _LETTER
_CHARACTER_CLASSES[[*map(ord, "-'’_")]], _CHARACTER_CLASSES[ord("\n")] = _JOINER, _LINE_BREAK
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def _encode_lines(lines: Collection[str]) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    """Return the code point and class of each character in `lines`, with a line break before and after each line."""
    code_points = np.frombuffer("\n".join(["", *lines, ""]).encode("utf-32-le", "surrogatepass"), np.uint32)
    return code_points, _CHARACTER_CLASSES.take(code_points, mode="clip")


def strip_non_words(sentences: Sequence[str]) -> list[str]:
    """Keep the letters of each single-line sentence and the joiners between letters, and replace any other run of
    characters with one space.
    """
    code_points, character_classes = _encode_lines(sentences)
    is_in_word = character_classes == _LETTER
    is_in_word[1:-1] |= (character_classes[1:-1] == _JOINER) & is_in_word[:-2] & is_in_word[2:]
    keep_mask = is_in_word | (character_classes == _LINE_BREAK)
    output_codes = (code_points - _SPACE) * keep_mask + _SPACE  # Several times as fast as `where`.
    keep_mask[1:] |= is_in_word[:-1]
    return [line.rstrip() for line in output_codes.compress(keep_mask).tobytes().decode("utf-32-le").split("\n")[1:-1]]


def _hash_words(lines: Collection[str]) -> tuple[Hashes, Hashes, NDArray[np.intp]]:
    """Return the hash of each letter run, the hash of each run with its successor, and the cumulative run count at each
    line's end.
    """
    code_points, character_classes = _encode_lines(lines)
    is_letter = character_classes == _LETTER
    edges = np.flatnonzero(is_letter[1:] != is_letter[:-1])
    start_offsets, end_offsets = edges[::2], edges[1::2]
    # Fletcher's checksum: the sum of the letters, and the sum of its partial sums, which encodes their order.
    sums = (code_points * code_points).cumsum(dtype=np.uint32)
    sums_of_sums, start_sums = sums.cumsum(dtype=np.uint32), sums.take(start_offsets)
    weighted_sums = (
        sums_of_sums.take(end_offsets)
        - sums_of_sums.take(start_offsets)
        - start_sums * (end_offsets - start_offsets).astype(np.uint32)
    )
    unigram_hashes = (weighted_sums.astype(np.uint64) << 32 | sums.take(end_offsets) - start_sums) * _HASH_MULTIPLIER
    line_ends = np.cumsum(np.fromiter(map(len, lines), np.intp, len(lines)) + 1)
    return (
        unigram_hashes,
        (unigram_hashes + np.roll(unigram_hashes, -1) * _HASH_MULTIPLIER),
        start_offsets.searchsorted(line_ends),
    )


class PhraseFilter:
    """A hash prefilter that rejects nearly all sentences without any of `phrases`, however many phrases there are."""

    def __init__(self, phrases: Collection[str]) -> None:
        unigram_hashes, bigram_hashes, line_ends = _hash_words(phrases)
        word_counts = np.diff(line_ends, prepend=0)
        first_word_indices = line_ends - word_counts
        self._is_disabled = not word_counts.all()  # A phrase without letters has no hash.
        self._phrase_hashes = np.sort(
            np.append(
                unigram_hashes[first_word_indices[word_counts == 1]], bigram_hashes[first_word_indices[word_counts > 1]]
            )
        )
        # A table indexed by the leading hash bits avoids the binary search for most words.
        self._shift = 58 - len(phrases).bit_length()
        self._prefix_table = np.zeros(1 << 64 - self._shift, bool)
        self._prefix_table[self._phrase_hashes >> self._shift] = True

    def find_candidates(self, sentences: Sequence[str]) -> set[int]:
        """Return the indices of the `sentences` that may contain a phrase with no adjacent letter."""
        if self._is_disabled:
            return set(range(len(sentences)))
        unigram_hashes, bigram_hashes, line_ends = _hash_words(sentences)
        return set(
            line_ends.searchsorted(
                np.append(self._find_hashes(unigram_hashes), self._find_hashes(bigram_hashes)), "right"
            ).tolist()
        )

    def _find_hashes(self, hashes: Hashes) -> NDArray[np.intp]:
        candidate_indices = np.flatnonzero(self._prefix_table.take((hashes >> self._shift).view(np.intp)))
        match_indices: NDArray[np.intp] = candidate_indices[
            self._phrase_hashes.take(self._phrase_hashes.searchsorted(hashes[candidate_indices]), mode="clip")
            == hashes[candidate_indices]
        ]
        return match_indices
