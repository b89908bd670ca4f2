"""Tags entities in a file, in batches."""

from collections.abc import Iterator
from itertools import batched, chain
from pathlib import Path

from newsmill.entities.base_forms import AnnotatedSentence, build_entities
from newsmill.entities.corpora import group_documents, read_tokens
from newsmill.entities.tags import OUTSIDE, Tagger, batch_documents, encode_iob2, find_spans_in_batches
from newsmill.formats.text_files import read_lines
from newsmill.records import Entity


def tag_conll(tagger: Tagger, path: Path) -> Iterator[str]:
    """Yield batches of CoNLL text: a token, a tab and an IOB2 tag per line, and an empty line per sentence."""
    for batch in batch_documents(group_documents(read_tokens(path))):
        yield "".join(
            "\n".join(map("\t".join, zip(tokens, encode_iob2(spans, len(tokens)), strict=True))) + "\n\n"
            if spans
            else f"\t{OUTSIDE}\n".join(tokens) + f"\t{OUTSIDE}\n\n"
            for tokens, spans in zip(chain.from_iterable(batch), tagger.find_spans(batch), strict=True)
        )


def _format_entity(entity: Entity, text: str) -> dict[str, object]:
    """Return `entity` as a JSON object."""
    return {
        "start": entity.start,
        "end": entity.end,
        "kind": entity.kind,
        "text": text[entity.start : entity.end],
        "base": entity.base,
        "full_name": entity.full_name,
    }


def tag_text(tagger: Tagger, path: Path, language: str) -> Iterator[dict[str, object]]:
    """Yield a JSON row with the entities of each line in `path`. Each line is a separate document."""
    from newsmill.lemmas import get_shipped_lemmatiser
    from newsmill.normalise import split_sentences

    for lines in batched(enumerate(read_lines(path), 1), 500):
        line_sentences = [split_sentences(text, language) for _, text in lines]
        documents = [[tokens for _, _, tokens in sentences] for sentences in line_sentences]
        sentence_spans = list(find_spans_in_batches(tagger, documents))
        entity_sentences = [
            tokens for tokens, spans in zip(chain.from_iterable(documents), sentence_spans, strict=True) if spans
        ]
        lemmas = iter(get_shipped_lemmatiser(language).lemmatise(entity_sentences))
        remaining_spans = iter(sentence_spans)
        for (line_number, text), sentences in zip(lines, line_sentences, strict=True):
            annotated_sentences = [
                AnnotatedSentence(start, tokens, next(lemmas), spans)
                for (start, _, tokens), spans in zip(sentences, remaining_spans, strict=False)
                if spans
            ]
            entities = build_entities(text, annotated_sentences, language)
            yield {"line": line_number, "entities": [_format_entity(entity, text) for entity in entities]}
