"""A log-linear model that predicts, for each phone of the rules' transcription, whether and how to replace it.

Phones are decided from left to right. The features are hashed letter n-grams around the phone, its neighbouring
phones, the previous edits, and the n-grams of the whole word, which identify loanwords.
"""

from collections.abc import Mapping, Sequence
from itertools import accumulate, chain
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numba import njit
from numpy.typing import NDArray

from newsmill.languages.phonology import Transcription

type Integers = NDArray[np.int64]
type Floats = NDArray[np.float32]
# The replacements seen for a letter and the rules' phone, keyed by the two joined with a space.
type Replacements = Mapping[str, Sequence[str]]

MAX_WORD_LENGTH = 64
MAX_CANDIDATES = 16
WEIGHT_COUNT = 1 << 21
_MAX_FEATURES = 64 + 6 * MAX_WORD_LENGTH
_CONTEXT_LETTERS, _MAX_NGRAM_LETTERS = 6, 7
_MIN_GRADIENT = 0.01  # Skipping smaller updates keeps the weights sparse.
_ADAGRAD_OFFSET = 0.3


class EncodedWords(NamedTuple):
    letters: Integers  # Code points, with a space before and after each word.
    letter_starts: Integers  # By word, with a final end index.
    is_capitalised: NDArray[np.bool_]
    phone_starts: Integers
    phone_offsets: Integers  # By phone: the index of its grapheme in the word.
    phone_keys: Integers  # By phone: the row of `CandidateTable.edits`.


class CandidateTable:
    """The candidates for each pair of a letter and a phone. Candidate 0 keeps the phone."""

    def __init__(self, replacements: Replacements) -> None:
        self.replacements = replacements
        # Row 0 is for unknown pairs, which have no replacement.
        self._rows = {tuple(key.split(" ")): row for row, key in enumerate(replacements, 1)}
        self.candidates = [[""], *([key.split(" ")[1], *phones] for key, phones in replacements.items())]
        self.edits = np.zeros((len(self.candidates), MAX_CANDIDATES + 1), np.int64)  # Each row ends with a 0.
        for (letter, phone), row in self._rows.items():
            for column, candidate in enumerate(self.candidates[row]):
                self.edits[row, column] = crc32(_name_edit(letter, phone, candidate, column).encode()) + 1

    def encode_words(self, words: Sequence[str], transcriptions: Sequence[Transcription]) -> EncodedWords:
        lower_case_words = list(map(str.lower, words))
        keys = [
            self._rows.get((word[offset], phone), 0)
            for word, transcription in zip(lower_case_words, transcriptions, strict=True)
            for phone, offset in zip(*transcription, strict=True)
        ]
        text = "".join([f" {word} " for word in lower_case_words])
        return EncodedWords(
            np.frombuffer(text.encode("utf-32-le"), np.int32).astype(np.int64),
            np.fromiter(accumulate((len(word) + 2 for word in words), initial=0), np.int64),
            np.array([word[:1].isupper() for word in words], bool),
            np.fromiter(accumulate((len(phones) for phones, _ in transcriptions), initial=0), np.int64),
            np.fromiter(chain.from_iterable(offsets for _, offsets in transcriptions), np.int64),
            np.array(keys, np.int64),
        )


def _name_edit(letter: str, phone: str, candidate: str, column: int) -> str:
    """Return the name under which an edit shares weights: "di", "ti" and "ni" all keep their letter in loanwords."""
    if not column:
        return f"keep {phone}"
    return "letter" if candidate == letter else "lengthen" if candidate == f"{phone}ː" else f"to {candidate}"


@njit(inline="always")
def _mix_hash(seed: int, value: int) -> int:
    mixed = (seed ^ value) * 0x2545F4914F6CDD1D
    return mixed ^ (mixed >> 29)


@njit(cache=True)
def _extract_features(
    words: EncodedWords, edits: Integers, word: int, phone: int, choices: Integers, features: Integers
) -> int:
    """Write the feature hashes of `phone` to `features`, and return their count."""
    letters = words.letters[words.letter_starts[word] : words.letter_starts[word + 1]]
    centre, key = words.phone_offsets[phone] + 1, words.phone_keys[phone]
    first_phone, end_phone = words.phone_starts[word], words.phone_starts[word + 1]
    count = 0
    for start in range(max(centre - _CONTEXT_LETTERS, 0), centre + 2):
        # An n-gram that starts after the centre is independent of the phone.
        value = _mix_hash(centre - start + 100, key if start <= centre else -1)
        for end in range(start, min(start + _MAX_NGRAM_LETTERS, len(letters))):
            value = _mix_hash(value, letters[end])
            if end >= centre:
                features[count] = value
                count += 1
    previous_edit = edits[words.phone_keys[phone - 1], choices[phone - 1]] if phone > first_phone else 0
    next_phone = edits[words.phone_keys[phone + 1], 0] if phone + 1 < end_phone else 0
    second_phone = edits[words.phone_keys[phone + 2], 0] if phone + 2 < end_phone else 0
    is_edited = choices[first_phone:phone].any()
    for index, context in enumerate(
        (
            previous_edit,
            next_phone,
            _mix_hash(previous_edit * 3, next_phone),
            _mix_hash(next_phone * 3, second_phone),
            int(is_edited),
            int(words.is_capitalised[word]),
            _mix_hash(words.is_capitalised[word] + 7, letters[centre + 1]),
            min(centre, 8),
            min(len(letters) - centre, 10),
        )
    ):
        features[count] = _mix_hash(_mix_hash(index + 200, key), context)
        count += 1
    for start in range(len(letters)):
        value = 300 + (start > centre)
        for end in range(start, min(start + 4, len(letters))):
            value = _mix_hash(value, letters[end])
            features[count] = value
            count += 1
    return count


@njit(inline="always")
def _get_weight_index(feature: int, edit: int) -> int:
    return _mix_hash(feature, edit) & (WEIGHT_COUNT - 1)


@njit(cache=True)
def _compute_probabilities(weights: Floats, features: Integers, edits: Integers, probabilities: Floats) -> int:
    """Write the probability of each of one phone's `edits` to `probabilities`, and return their count."""
    count, total = 1, 1.0
    probabilities[0] = 1
    while edits[count]:
        score = 0.0
        for feature in features:
            score += weights[_get_weight_index(feature, edits[count])]
        probabilities[count] = np.exp(min(score, 50.0))
        total += probabilities[count]
        count += 1
    probabilities[:count] /= total
    return count


@njit(cache=True)
def _decode_word(
    words: EncodedWords, edits: Integers, weights: Floats, word: int, first_phone: int, choices: Integers
) -> tuple[int, int, float]:
    """Fill `choices` from `first_phone` to the end of `word`.

    Return the phone, the index and the probability of the most probable candidate that was rejected.
    """
    features, probabilities = np.empty(_MAX_FEATURES, np.int64), np.empty(MAX_CANDIDATES, np.float32)
    alternative_phone, alternative_choice, alternative_probability = 0, 0, 0.0
    for phone in range(first_phone, words.phone_starts[word + 1]):
        phone_edits = edits[words.phone_keys[phone]]
        if phone_edits[1]:
            feature_count = _extract_features(words, edits, word, phone, choices, features)
            count = _compute_probabilities(weights, features[:feature_count], phone_edits, probabilities)
            choices[phone] = probabilities[:count].argmax()
            probabilities[choices[phone]] = 0
            second = int(probabilities[:count].argmax())
            if probabilities[second] > alternative_probability:
                alternative_phone, alternative_choice, alternative_probability = phone, second, probabilities[second]
    return alternative_phone, alternative_choice, alternative_probability


@njit(cache=True)
def predict_choices(words: EncodedWords, edits: Integers, weights: Floats, min_alternative: float) -> Integers:
    """Return two rows with a candidate index for each phone: the best pronunciations, and the second best.

    The second equals the best unless a rejected candidate has a probability of at least `min_alternative`.
    """
    choices = np.zeros((2, len(words.phone_keys)), np.int64)
    for word in range(len(words.is_capitalised)):
        start, end = words.phone_starts[word], words.phone_starts[word + 1]
        phone, choice, probability = _decode_word(words, edits, weights, word, start, choices[0])
        for index in range(start, end):
            choices[1, index] = choices[0, index]
        if probability >= min_alternative:
            choices[1, phone] = choice
            _decode_word(words, edits, weights, word, phone + 1, choices[1])
    return choices


@njit(cache=True)
def train_epoch(
    words: EncodedWords,
    edits: Integers,
    choices: Integers,
    order: Integers,
    weights: Floats,
    squared_gradients: Floats,
    learning_rate: float,
    dropout: float,
    seed: int,
) -> None:
    """Update `weights` by AdaGrad on the words in `order`, omitting each feature with probability `dropout`."""
    features, probabilities = np.empty(_MAX_FEATURES, np.int64), np.empty(MAX_CANDIDATES, np.float32)
    for word in order:
        for phone in range(words.phone_starts[word], words.phone_starts[word + 1]):
            phone_edits = edits[words.phone_keys[phone]]
            if not phone_edits[1]:
                continue
            kept_count = 0
            for index in range(_extract_features(words, edits, word, phone, choices, features)):
                features[kept_count] = features[index]
                seed = _mix_hash(seed, phone + index)
                kept_count += (seed & 1023) >= 1024 * dropout
            for candidate in range(
                1, _compute_probabilities(weights, features[:kept_count], phone_edits, probabilities)
            ):
                gradient = probabilities[candidate] - (candidate == choices[phone])
                if abs(gradient) >= _MIN_GRADIENT:
                    for feature in features[:kept_count]:
                        index = _get_weight_index(feature, phone_edits[candidate])
                        squared_gradients[index] += gradient * gradient
                        weights[index] -= learning_rate * gradient / np.sqrt(squared_gradients[index] + _ADAGRAD_OFFSET)
