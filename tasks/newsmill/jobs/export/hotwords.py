"""Writes the hotwords and the Whisper prompt of a language model."""

from collections.abc import Mapping, Sequence
from itertools import batched, chain
from pathlib import Path

import numpy as np
from sqlalchemy import Connection

from newsmill.export.casing import Case
from newsmill.export.options import ExportOptions
from newsmill.jobs.engine.resource_cache import ActiveResources
from newsmill.jobs.export.items import ItemReader
from newsmill.jobs.export.samples import Sample
from newsmill.jobs.stages.lemmatise import get_lemmatiser
from newsmill.lm.hotwords import MAX_HOTWORDS, format_prompt, index_entity_forms, rank_hotwords
from newsmill.lm.mixture import Mixture
from newsmill.lm.training_text import SampleSentences, TrainingText
from newsmill.records import CLEAN, ENTITIES, Entity
from newsmill.store.export.selection import Selection
from newsmill.store.layers import read_layer

HOTWORDS_FILE_NAME, PROMPT_FILE_NAME = "hotwords.txt", "prompt.txt"
_MAX_ARTICLES = 2000
_SIMILAR_ARTICLE_SHARE, _MIN_SIMILAR_ARTICLES = 0.01, 10
_SENTENCES_PER_PASSAGE = 5  # A passage of the sample counts as one article.


def write_hotwords(
    db: Connection,
    language: str,
    text: TrainingText,
    mixture: Mixture,
    sample: Sample | None,
    sample_sentences: Sequence[SampleSentences],
    word_counts: Mapping[str, int],
    case: Case,
    directory: Path,
) -> None:
    page_ids = _select_page_ids(text, mixture)
    items = ItemReader(db, ExportOptions()).iter_items(Selection(language), page_ids)
    # A repeated sentence, such as a newsletter's invitation, counts once.
    seen_lines, documents = set[str](), list[str]()
    for item in items:
        lines = [line for line in item.spoken.decode().splitlines() if line not in seen_lines]
        seen_lines.update(lines)
        documents.append("\n".join(lines))
    for sentences in sample_sentences:
        documents += map("\n".join, batched(sentences.filtered, _SENTENCES_PER_PASSAGE))
    lemmatiser = get_lemmatiser(ActiveResources.read(db, language))
    entity_bases = index_entity_forms(
        _read_tagged_articles(db, page_ids) + (sample.find_entities(db) if sample else [])
    )
    is_selection = len(mixture.components) > 1
    entries = rank_hotwords(documents, word_counts, entity_bases, language, lemmatiser, is_selection)
    phrases = list(dict.fromkeys(map(case.convert_text, chain.from_iterable(entries))))[:MAX_HOTWORDS]
    (directory / HOTWORDS_FILE_NAME).write_text("\n".join([*phrases, ""]), encoding="utf-8")
    (directory / PROMPT_FILE_NAME).write_text(format_prompt(entries), encoding="utf-8")


def _read_tagged_articles(db: Connection, page_ids: set[int]) -> list[tuple[str, list[Entity]]]:
    articles, entities = read_layer(db, CLEAN, page_ids), read_layer(db, ENTITIES, page_ids)
    return [(articles[page_id].text, entities[page_id]) for page_id in entities]


def _select_page_ids(text: TrainingText, mixture: Mixture) -> set[int]:
    """Return the pool's articles that are most probable under `mixture` if it has a sample, or else random ones."""
    documents = text.take_random_documents(text.is_in_pool, text.count_words(text.is_in_pool))
    if text.samples:
        probabilities = mixture.compute_token_probabilities(text, mixture.memberships)
        totals = np.bincount(text.documents, probabilities * text.lengths)[documents]
        scores = totals / np.bincount(text.documents, text.lengths)[documents]
        article_count = max(
            round(_SIMILAR_ARTICLE_SHARE * len(documents)), min(_MIN_SIMILAR_ARTICLES, len(documents) // 4)
        )
        documents = documents[np.argsort(-scores, kind="stable")[:article_count]]
    return set(text.page_ids[documents[:_MAX_ARTICLES]].tolist())
