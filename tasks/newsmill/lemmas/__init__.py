"""Lemmatisation: the `Lemmatiser` interface and the functions that load one."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Protocol

from newsmill.formats.model_file import read_model, unpack_model
from newsmill.lemmas.lemmatiser import TrainedLemmatiser

MODELS_DIRECTORY = Path(__file__).parent / "models"


class Lemmatiser(Protocol):
    def lemmatise(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]:
        """Return one lemma per token of each sentence. Batched calls are much faster than one call per sentence."""

    def lemmatise_lines(self, lines: Iterable[str], language: str) -> bytes:
        """Return one UTF-8 line of lemmas for each of `lines`."""


def load_lemmatiser(data: bytes) -> Lemmatiser:
    return TrainedLemmatiser.from_model(unpack_model(data, "lemmas"))


def read_lemmatiser(path: Path, language: str) -> Lemmatiser:
    return TrainedLemmatiser.from_model(read_model(path, "lemmas", language))


@lru_cache(maxsize=16)
def get_shipped_lemmatiser(language: str) -> Lemmatiser:
    """Return the shipped model for `language`, falling back to simplemma and then to lower-casing."""
    if language.isalpha() and (path := MODELS_DIRECTORY / f"{language}.model").exists():
        return read_lemmatiser(path, language)
    from newsmill.lemmas.dictionary import DictionaryLemmatiser

    return DictionaryLemmatiser(language)


def lemmatise_articles(lemmatiser: Lemmatiser, articles: Iterable[Sequence[Sequence[str]]]) -> list[list[list[str]]]:
    """Return the lemmas of each article's sentences, streaming `articles` through one `lemmatise` call."""
    sentence_counts = []

    def iterate_sentences() -> Iterator[Sequence[str]]:
        for article in articles:
            sentence_counts.append(len(article))
            yield from article

    lemmas = iter(lemmatiser.lemmatise(iterate_sentences()))
    return [list(islice(lemmas, sentence_count)) for sentence_count in sentence_counts]
