"""Trains a pronunciation model. `python -m newsmill.pronunciation.training LANGUAGE FILE` rebuilds a shipped one."""

import sys
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

import numpy as np

from newsmill.formats.model_file import write_model
from newsmill.formats.text_files import read_lines
from newsmill.languages.phonology import Transcription
from newsmill.pronunciation.edit_model import (
    MAX_CANDIDATES,
    MAX_WORD_LENGTH,
    WEIGHT_COUNT,
    CandidateTable,
    Floats,
    train_epoch,
)
from newsmill.pronunciation.model import MODELS_DIRECTORY, WEIGHT_STEP, PronunciationModel, get_phonology
from newsmill.pronunciation.respelling import get_respeller

type References = Mapping[str, Sequence[str]]  # The pronunciations of each word, as space-separated phones.

_MIN_REPLACEMENT_COUNT = 3
_MIN_LENGTH_RATIO = 0.5  # A shorter reference transcribes only a part of its word.
EPOCH_COUNT, LEARNING_RATE, DROPOUT = 10, 0.15, 0.2


class _Example(NamedTuple):
    word: str
    transcription: Transcription
    targets: list[str]  # What replaces each phone of `transcription`.

    def get_keys(self) -> list[str]:
        return [f"{self.word[offset].lower()} {phone}" for phone, offset in zip(*self.transcription, strict=True)]


def read_references(path: Path) -> dict[str, list[str]]:
    """Read lines of a word, a tab and its phones."""
    references = defaultdict[str, list[str]](list)
    for line in read_lines(path):
        word, phones = line.split("\t")
        references[word].append(phones)
    return dict(references)


def align_phones(phones: Sequence[str], reference: Sequence[str]) -> list[str]:
    """Return for each of `phones` the part of `reference` that replaces it."""
    if list(filter(None, phones)) == reference:
        return list(phones)
    targets: list[list[str]] = [[] for _ in phones]
    for _, start, end, reference_start, reference_end in SequenceMatcher(None, phones, reference).get_opcodes():
        replacement = reference[reference_start:reference_end]
        if start == end:
            targets[min(start, len(phones) - 1)] += replacement
        for index, phone in enumerate(replacement if start < end else ()):
            targets[min(start + index, end - 1)].append(phone)
    return list(map(" ".join, targets))


def _select_references(language: str, references: References) -> dict[str, list[str]]:
    """Return the pronunciations of ordinary words. The data reads some acronyms as words by mistake."""
    phonology = get_phonology(language)
    alphabet, inventory = set(phonology.alphabet), set(phonology.inventory)
    selected_references = {
        word: [
            phones
            for phones in pronunciations
            if inventory.issuperset(phones.split()) and len(phones.split()) >= _MIN_LENGTH_RATIO * len(word)
        ]
        for word, pronunciations in references.items()
        if 1 < len(word) <= MAX_WORD_LENGTH and word[1:].islower() and alphabet.issuperset(word.lower())
    }
    return {word: pronunciations for word, pronunciations in selected_references.items() if pronunciations}


def _create_example(language: str, word: str, pronunciations: Sequence[str]) -> _Example:
    """Align `word` with the pronunciation that needs the fewest edits."""
    transcription = get_phonology(language).transcribe_word(word.lower())
    alignments = [align_phones(transcription.phones, phones.split()) for phones in pronunciations]
    targets = min(alignments, key=lambda targets: sum(map(str.__ne__, targets, transcription.phones, strict=True)))
    return _Example(word, transcription, targets)


def _build_candidate_table(examples: Sequence[_Example]) -> CandidateTable:
    counts = defaultdict[str, Counter[str]](Counter)
    for example in examples:
        for key, phone, target in zip(example.get_keys(), example.transcription.phones, example.targets, strict=True):
            counts[key][target] += target != phone
    return CandidateTable(
        {
            key: [
                target for target, count in targets.most_common(MAX_CANDIDATES - 1) if count >= _MIN_REPLACEMENT_COUNT
            ]
            for key, targets in sorted(counts.items())
        }
    )


def _fit_weights(examples: Sequence[_Example], table: CandidateTable) -> Floats:
    """Return the quantised mean of the weights after each epoch."""
    words = table.encode_words([example.word for example in examples], [example.transcription for example in examples])
    targets = (target for example in examples for target in example.targets)
    choices = np.array(
        [
            table.candidates[key].index(target) if target in table.candidates[key] else 0
            for key, target in zip(words.phone_keys.tolist(), targets, strict=True)
        ]
    )
    weights, squared_gradients, weight_sums = np.zeros((3, WEIGHT_COUNT), np.float32)
    rng = np.random.default_rng(0)
    for epoch in range(EPOCH_COUNT):
        order = rng.permutation(len(examples))
        train_epoch(words, table.edits, choices, order, weights, squared_gradients, LEARNING_RATE, DROPOUT, epoch + 1)
        weight_sums += weights
    return np.asarray((weight_sums / EPOCH_COUNT / WEIGHT_STEP).round().clip(-127, 127) * WEIGHT_STEP, np.float32)


def train_model(language: str, references: References) -> PronunciationModel:
    references = _select_references(language, references)
    examples = [_create_example(language, word, pronunciations) for word, pronunciations in references.items()]
    table = _build_candidate_table(examples)
    model = PronunciationModel(language, table, _fit_weights(examples, table), {})
    exceptions = {
        word: sorted(expected, key=lambda phones: phones != predicted[0])
        for (word, expected), predicted in zip(
            references.items(), model.predict_pronunciations(list(references)), strict=True
        )
        if predicted != expected
    }
    # A name also applies in lower case, unless that is another word.
    exceptions |= {word.lower(): exceptions[word] for word in exceptions if word.lower() not in references}
    foreign_words = (word.lower() for word in references if get_respeller(language).respell_word(word).is_foreign)
    return replace(model, exceptions=exceptions, foreign_words=frozenset(foreign_words))


if __name__ == "__main__":
    trained_model = train_model(sys.argv[1], read_references(Path(sys.argv[2])))
    write_model(MODELS_DIRECTORY / f"{trained_model.language}.model", trained_model.to_file())
