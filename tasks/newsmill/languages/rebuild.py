"""Rebuilds a language's tagger and casing tables.

    python -m newsmill.languages.rebuild LANGUAGE HEADWORDS TREEBANK...

Each line of `HEADWORDS` starts with a headword of a dictionary. Czech needs the Hungarian casing tables.
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from newsmill.formats.conllu import read_blocks
from newsmill.formats.model_file import write_model
from newsmill.formats.text_files import read_lines
from newsmill.languages.casing import load_casing_tables, read_headwords, train_casing_tables
from newsmill.languages.cs.morphology import extract_features
from newsmill.languages.cs.training_examples import (
    generate_foreign_name_examples,
    generate_numeral_examples,
    is_genitive_plural,
)
from newsmill.languages.resources import get_resource_path
from newsmill.morphology.examples import Example, TaggedToken, generate_examples, parse_tagged_tokens
from newsmill.morphology.tagger import extract_spelling_features
from newsmill.morphology.training import train_tagger

_FEATURE_EXTRACTORS = {"cs": extract_features, "hu": extract_spelling_features}
_EPOCH_COUNTS = {"cs": 6, "hu": 3}


def _generate_czech_examples(sentences: Sequence[Sequence[TaggedToken]], rng: Random) -> Iterator[Example]:
    counted_nouns = [token.form for tokens in sentences for token in tokens if is_genitive_plural(token)]
    foreign_names = sorted(map(str.title, load_casing_tables("hu")[1]))
    for tokens in sentences:
        yield from generate_numeral_examples(tokens, counted_nouns, rng)
        yield from generate_foreign_name_examples(tokens, foreign_names, rng)


def _generate_training_examples(sentences: Sequence[Sequence[TaggedToken]], language: str) -> Iterator[Example]:
    rng = Random(0)
    for tokens in sentences:
        # Only Czech numbers and abbreviations hide their inflection.
        yield from generate_examples(tokens, rng, has_placeholders=language == "cs")
    if language == "cs":
        yield from _generate_czech_examples(sentences, rng)


def rebuild_models(language: str, headword_path: Path, treebank_paths: Sequence[Path]) -> None:
    sentences = [
        parse_tagged_tokens(block)
        for path in treebank_paths
        for block in read_blocks(read_lines(path), str(path))
        if block.is_freely_licensed
    ]
    headwords = read_headwords(headword_path)
    tables = train_casing_tables((token[:3] for tokens in sentences for token in tokens), headwords, language)
    write_model(get_resource_path(language, "casing.model"), tables)
    examples = _generate_training_examples(sentences, language)
    tagger = train_tagger(examples, _FEATURE_EXTRACTORS[language], language, _EPOCH_COUNTS[language])
    write_model(get_resource_path(language, "morphology.model"), tagger)


if __name__ == "__main__":
    rebuild_models(sys.argv[1], Path(sys.argv[2]), list(map(Path, sys.argv[3:])))
