"""Blocks: the paragraphs at the start and the end of an article, which a site's template may repeat."""

from collections.abc import Collection, Sequence
from hashlib import blake2b
from typing import NamedTuple

from newsmill.records import Article

# A block is repeated if articles of one site have it in this many contexts.
MIN_REPEATED_CONTEXTS = 3
_HEAD_BLOCK_COUNT, _TAIL_BLOCK_COUNT = 1, 5
_MIN_BLOCK_CHARACTERS = 20


class Span(NamedTuple):
    start: int
    end: int


def hash_text(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)


def _list_block_indices(lines: Sequence[str]) -> list[int]:
    indices = [index for index, line in enumerate(lines) if len(line) >= _MIN_BLOCK_CHARACTERS]
    del indices[_HEAD_BLOCK_COUNT:-_TAIL_BLOCK_COUNT]
    return indices


def compute_block_hashes(text: str) -> list[int]:
    lines = text.split("\n")
    return [hash_text(lines[index]) for index in _list_block_indices(lines)]


def compute_context(article: Article) -> int:
    """Return a hash that the versions of one story tend to share: that of the title, or else of the first line."""
    return hash_text(article.title or article.text.partition("\n")[0])


def find_block_spans(text: str, block_hashes: Sequence[int], selected_hashes: Collection[int]) -> list[Span]:
    """Return the spans of the blocks of `text` that are in `selected_hashes`, given the hash of each of its blocks."""
    lines = text.split("\n")
    spans = []
    for index, block_hash in zip(_list_block_indices(lines), block_hashes, strict=False):
        if block_hash in selected_hashes:
            start = sum(map(len, lines[:index])) + index
            spans.append(Span(start, start + len(lines[index])))
    return spans


def remove_spans(text: str, spans: Sequence[Span]) -> str:
    for start, end in reversed(spans):
        text = text[:start] + text[end:]
    return text
