"""Rebuilds a shipped model: `python -m newsmill.lemmas.rebuild cs HEADWORDS TREEBANK...` or `... hu TREEBANK...`."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from newsmill.formats.conllu import Block, read_blocks
from newsmill.formats.model_file import write_model
from newsmill.formats.text_files import read_lines
from newsmill.languages.casing import read_headwords
from newsmill.languages.hu.numerals import verbalise_cardinal
from newsmill.lemmas import MODELS_DIRECTORY
from newsmill.lemmas.czech_conventions import (
    PairConverter,
    correct_dictionary,
    list_lexical_negatives,
    list_negative_nouns,
)
from newsmill.lemmas.dictionary import load_dictionary
from newsmill.lemmas.induction import Pair
from newsmill.lemmas.lemmatiser import TrainedLemmatiser
from newsmill.lemmas.training import train_lemmatiser


def read_irregular_words(language: str) -> Iterator[Pair]:
    path = MODELS_DIRECTORY / f"{language}_words.txt"
    for line in read_lines(path) if path.exists() else ():
        if not line.startswith("#"):
            lemma, *forms = line.split()
            yield from ((form, form) for form in forms) if lemma == "=" else ((form, lemma) for form in (lemma, *forms))


def train_czech_lemmatiser(blocks: Iterable[Block], headwords: Iterable[str]) -> TrainedLemmatiser:
    dictionary = correct_dictionary(load_dictionary("cs"), headwords)
    trusted_pairs = [*list_negative_nouns(dictionary), *read_irregular_words("cs"), *list_lexical_negatives()]
    dictionary |= trusted_pairs
    return train_lemmatiser(map(PairConverter(dictionary).convert, blocks), dictionary, trusted_pairs)


def train_hungarian_lemmatiser(blocks: Iterable[Block]) -> TrainedLemmatiser:
    # The last syllable of "nyolcvanhat" looks like the potential suffix of a verb.
    numerals = [(word, word) for word in map(verbalise_cardinal, (*range(1, 100), *range(106, 2000, 10)))]
    return train_lemmatiser((block.pairs for block in blocks), load_dictionary("hu"), numerals)


def _read_free_blocks(paths: Iterable[str]) -> Iterator[Block]:
    return (block for path in paths for block in read_blocks(read_lines(Path(path)), path) if block.is_freely_licensed)


def rebuild_model(language: str, paths: Sequence[str]) -> None:
    if language == "cs":
        lemmatiser = train_czech_lemmatiser(_read_free_blocks(paths[1:]), read_headwords(Path(paths[0])))
    else:
        lemmatiser = train_hungarian_lemmatiser(_read_free_blocks(paths))
    write_model(MODELS_DIRECTORY / f"{language}.model", lemmatiser.to_model(language))


if __name__ == "__main__":
    rebuild_model(sys.argv[1], sys.argv[2:])
