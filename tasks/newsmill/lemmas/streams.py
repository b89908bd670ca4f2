"""Lemmatises a text or CoNLL-U file in batches."""

from collections.abc import Iterator
from itertools import batched, chain, islice
from pathlib import Path

from newsmill.formats.conllu import is_conllu, read_blocks
from newsmill.formats.text_files import batch_by_length, get_display_name, read_lines
from newsmill.lemmas import Lemmatiser

_CHARACTERS_PER_BATCH = 2_000_000


def lemmatise_file(path: Path, lemmatiser: Lemmatiser, language: str) -> Iterator[bytes]:
    remaining_lines = read_lines(path)
    first_lines = list(islice(remaining_lines, 100))
    lines = chain(first_lines, remaining_lines)
    if not (path.name.lower().endswith((".conllu", ".conllu.gz")) or is_conllu(first_lines)):
        for batch in batch_by_length(lines, _CHARACTERS_PER_BATCH):
            yield lemmatiser.lemmatise_lines(batch, language)
        return
    for blocks in batched(read_blocks(lines, get_display_name(path)), 500):
        lemmas = lemmatiser.lemmatise([block.forms for block in blocks])
        yield "".join(
            block.format_with_lemmas(block_lemmas) for block, block_lemmas in zip(blocks, lemmas, strict=True)
        ).encode()
