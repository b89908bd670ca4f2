"""The pronunciation model of one language: rules, learnt edits, and the training words that those get wrong."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from newsmill.formats.model_file import ModelFile
from newsmill.languages.phonology import Phonology
from newsmill.languages.resources import import_language_module
from newsmill.pronunciation.edit_model import CandidateTable, Floats, predict_choices

MODEL_KIND = "pronunciations"
MODELS_DIRECTORY = Path(__file__).parent / "models"
WEIGHT_STEP = 1 / 32  # Weights are stored as 8-bit multiples of this.
_MIN_ALTERNATIVE_PROBABILITY = 0.25


def get_phonology(language: str) -> Phonology:
    phonology: Phonology = import_language_module(language, "phonology").PHONOLOGY
    return phonology


@dataclass(frozen=True, slots=True)
class PronunciationModel:
    language: str
    table: CandidateTable
    weights: Floats
    exceptions: Mapping[str, Sequence[str]]
    foreign_words: frozenset[str] = frozenset()  # The training words with a foreign spelling, in lower case.

    @classmethod
    def from_file(cls, file: ModelFile) -> PronunciationModel:
        weights = file.arrays["weights"] * np.float32(WEIGHT_STEP)
        table = CandidateTable(file.meta["replacements"])
        return cls(file.language, table, weights, file.meta["exceptions"], frozenset(file.meta["foreign_words"]))

    def to_file(self) -> ModelFile:
        meta = {
            "replacements": self.table.replacements,
            "exceptions": self.exceptions,
            "foreign_words": sorted(self.foreign_words),
        }
        return ModelFile(MODEL_KIND, self.language, meta, {"weights": (self.weights / WEIGHT_STEP).astype(np.int8)})

    def find_exception(self, word: str) -> Sequence[str] | None:
        return self.exceptions.get(word) or self.exceptions.get(word.lower())

    def predict_pronunciations(self, words: Sequence[str]) -> list[list[str]]:
        """Return one or two strings of space-separated phones for each word, the best first, ignoring `exceptions`.

        A word must be in the language's alphabet, and no longer than `MAX_WORD_LENGTH`.
        """
        transcriptions = list(map(get_phonology(self.language).transcribe_word, map(str.lower, words)))
        encoded = self.table.encode_words(words, transcriptions)
        choices = predict_choices(encoded, self.table.edits, self.weights, _MIN_ALTERNATIVE_PROBABILITY)
        rule_phones = [phone for transcription in transcriptions for phone in transcription.phones]
        rows = [rule_phones, rule_phones.copy()]
        for row, index in np.argwhere(choices).tolist():
            rows[row][index] = self.table.candidates[encoded.phone_keys[index]][choices[row, index]]
        starts = encoded.phone_starts.tolist()
        return [
            list(dict.fromkeys([" ".join(filter(None, phones[start:end])) for phones in rows]))
            for start, end in pairwise(starts)
        ]
