"""Finds the named entities in each article."""

from collections.abc import Mapping

from newsmill.entities import has_shipped_model
from newsmill.entities.base_forms import AnnotatedSentence, build_entities
from newsmill.entities.tags import find_spans_in_batches
from newsmill.jobs.engine.batch import Batch
from newsmill.records import CLEAN, LEMMAS, SENTENCES, Entity
from newsmill.store.corpus.mentions import index_mentions


def run(batch: Batch) -> list[list[Entity]]:
    if not (batch.resources.has_resource("entities") or has_shipped_model(batch.language)):
        return [[] for _ in batch.page_ids]
    from newsmill.entities.taggers import get_shipped_tagger, load_tagger  # Imports numba, unlike the case above.

    tagger = batch.resources.load("entities", load_tagger) or get_shipped_tagger(batch.language)
    sentences_by_article = batch.read_layer(SENTENCES)
    spans_by_sentence = find_spans_in_batches(
        tagger, ([sentence.tokens for sentence in sentences] for sentences in sentences_by_article)
    )
    return [
        build_entities(
            article.text,
            [
                AnnotatedSentence(sentence.start, sentence.tokens, sentence_lemmas, spans)
                for sentence, sentence_lemmas, spans in zip(sentences, lemmas, spans_by_sentence, strict=False)
                if spans
            ],
            batch.language,
        )
        for article, sentences, lemmas in zip(
            batch.read_layer(CLEAN), sentences_by_article, batch.read_layer(LEMMAS), strict=True
        )
    ]


def index(batch: Batch, results: Mapping[int, list[Entity]]) -> None:
    index_mentions(batch.db, results)
