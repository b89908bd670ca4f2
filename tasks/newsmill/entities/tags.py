"""Entities as token spans, and their IOB and BIOES encodings."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

type Document = Sequence[Sequence[str]]  # The tokens of each sentence.

OUTSIDE = "O"
_TOKENS_PER_BATCH = 20_000


class Span(NamedTuple):
    start: int
    end: int
    kind: str


class TaggedSentence(NamedTuple):
    """A sentence and its IOB2 tags."""

    tokens: list[str]
    tags: list[str]


def decode_spans(tags: Sequence[str]) -> list[Span]:
    """Decode IOB1, IOB2 or BIOES `tags`. As in CoNLL's scorer, an I- tag that continues no span starts one."""
    spans: list[Span] = []
    for index, tag in enumerate(tags):
        if tag == OUTSIDE:
            continue
        if tag[0] in "IE" and spans and spans[-1][1:] == (index, tag[2:]) and tags[index - 1][0] in "BI":
            spans[-1] = Span(spans[-1].start, index + 1, tag[2:])
        else:
            spans.append(Span(index, index + 1, tag[2:]))
    return spans


def encode_iob2(spans: Iterable[Span], token_count: int) -> list[str]:
    tags = [OUTSIDE] * token_count
    for start, end, kind in spans:
        tags[start:end] = [f"B-{kind}", *[f"I-{kind}"] * (end - start - 1)]
    return tags


def convert_to_bioes(tags: Sequence[str]) -> list[str]:
    bioes_tags = list(tags)
    for start, end, kind in decode_spans(tags):
        bioes_tags[end - 1] = f"S-{kind}" if end - start == 1 else f"E-{kind}"
    return bioes_tags


def is_valid_transition(previous_tag: str, next_tag: str) -> bool:
    """Return whether BIOES allows `next_tag` directly after `previous_tag`."""
    return (
        next_tag[0] in "IE" and previous_tag[2:] == next_tag[2:] if previous_tag[0] in "BI" else next_tag[0] not in "IE"
    )


class Tagger(Protocol):
    def find_spans(self, documents: Sequence[Document]) -> list[list[Span]]:
        """Return the entity spans of each sentence of all `documents`, in one list."""


def batch_documents(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Yield batches of whole `documents`, sized to amortise the work per word type and to bound memory."""
    batch: list[Document] = []
    token_count = 0
    for document in documents:
        batch.append(document)
        token_count += sum(map(len, document)) + 1
        if token_count >= _TOKENS_PER_BATCH:
            yield batch
            batch, token_count = [], 0
    if batch:
        yield batch


def find_spans_in_batches(tagger: Tagger, documents: Iterable[Document]) -> Iterator[list[Span]]:
    """Yield the entity spans of each sentence. Documents are split into chunks of 1,000 sentences."""
    chunks = (document[index : index + 1000] for document in documents for index in range(0, len(document), 1000))
    for batch in batch_documents(chunks):
        yield from tagger.find_spans(batch)
