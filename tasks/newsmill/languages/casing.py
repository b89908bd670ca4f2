"""Tables of a language's common words and proper names."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from newsmill.formats.model_file import ModelFile, read_model
from newsmill.formats.text_files import read_lines
from newsmill.languages.resources import get_resource_path

_MODEL_KIND = "casing"


@cache
def load_casing_tables(language: str) -> tuple[frozenset[str], frozenset[str]]:
    """Return the common words and the proper names, both in lower case. A word can be in both."""
    metadata = read_model(get_resource_path(language, "casing.model"), _MODEL_KIND).meta
    return frozenset(metadata["common"].split()), frozenset(metadata["names"].split())


def read_headwords(path: Path) -> list[str]:
    """Return the words in the first column of the tab-separated file at `path`."""
    return [word for line in read_lines(path) if (word := line.partition("\t")[0]).isalpha()]


def train_casing_tables(tokens: Iterable[tuple[str, str, str]], headwords: Iterable[str], language: str) -> ModelFile:
    """Build the tables from `tokens`, each a form, lemma and part of speech, and from a dictionary's `headwords`.

    A word enters each table that has a sufficient share of its occurrences.
    """
    common_counts: Counter[str] = Counter()
    name_counts: Counter[str] = Counter()
    for form, lemma, part_of_speech in tokens:
        if part_of_speech == "PROPN" and form.istitle():
            name_counts.update({word.lower() for word in (form, lemma) if word.isalpha()})
        elif part_of_speech != "PROPN" and lemma.islower():
            common_counts.update({word.lower() for word in (form, lemma) if word.isalpha()})
    for word in set(headwords):
        if word.islower() or word.istitle():
            (common_counts if word.islower() else name_counts)[word.lower()] += 1
    metadata = {
        "common": " ".join(sorted(word for word, count in common_counts.items() if count * 3 > name_counts[word])),
        "names": " ".join(sorted(word for word, count in name_counts.items() if count * 10 > common_counts[word])),
    }
    return ModelFile(_MODEL_KIND, language, metadata, {})
