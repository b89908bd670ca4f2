"""Reading of the corpus's labelled articles for training and evaluation, in bounded memory."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched

import numpy as np
from sqlalchemy import Connection

from newsmill.jobs.engine.resource_cache import ActiveResources, ResourceCache
from newsmill.jobs.stages.lemmatise import get_lemmatiser
from newsmill.jobs.topics.labels import list_labelled_articles
from newsmill.records import CLEAN, LEMMAS
from newsmill.settings import read_settings
from newsmill.store.layers import read_layer
from newsmill.store.topics.retrainings import read_word_counts
from newsmill.topics.assignment import lemmatise_texts
from newsmill.topics.examples import Example, LemmatisedArticle, Text
from newsmill.topics.sampling import LabelledArticle, select_within_budget
from newsmill.topics.starter.model import StarterModel
from newsmill.topics.starter.neighbours import MAX_ARTICLES, CorpusNeighbours, list_topic_versions
from newsmill.topics.starter.profiles import embed_articles

_MAX_CANDIDATE_ARTICLES = 300_000
_BATCH_SIZE = 500


def select_training_sample(db: Connection, language: str) -> list[LabelledArticle]:
    """Return the labelled stories that fit within `NEWSMILL_TRAINING_WORDS`, oldest first."""

    def iter_with_word_counts() -> Iterator[tuple[LabelledArticle, int]]:
        for batch in batched(reversed(list_labelled_articles(db, language, _MAX_CANDIDATE_ARTICLES)), 5000):
            word_counts = read_word_counts(db, [story.page_id for story in batch])
            yield from (
                (LabelledArticle(story.page_id, story.topics), word_counts.get(story.page_id, 0)) for story in batch
            )

    return select_within_budget(iter_with_word_counts(), read_settings().training_words)


def read_stored_examples(db: Connection, articles: Iterable[LabelledArticle]) -> Iterator[Example]:
    """Yield a training example for each of `articles`, skipping those since removed from the corpus."""
    for batch in batched(articles, _BATCH_SIZE):
        clean_articles = read_layer(db, CLEAN, [labelled_article.page_id for labelled_article in batch])
        for page_id, topics in batch:
            if article := clean_articles.get(page_id):
                yield Example(Text(article.title, article.text), topics)


def _iter_input_batches(
    db: Connection, articles: Iterable[LabelledArticle], language: str
) -> Iterator[tuple[list[LemmatisedArticle], list[frozenset[str]]]]:
    """Yield the classifier inputs and the labels of `articles`.

    The inputs have no metadata: the labels come from sections, so those would reveal them.
    """
    cache = ResourceCache()
    for batch in map(dict, batched(articles, _BATCH_SIZE)):
        if inputs := read_classifier_inputs(db, list(batch), language, cache):
            yield list(inputs.values()), [batch[page_id] for page_id in inputs]


def read_scored_examples(
    db: Connection, articles: Iterable[LabelledArticle], starter: StarterModel
) -> Iterator[Example]:
    """Yield a training example with the scores of `starter` for each of `articles` that is still lemmatised."""
    for inputs, labels in _iter_input_batches(db, articles, starter.language):
        scores = starter.list_scores_by_key(starter.score_topics(inputs))
        yield from map(Example, (article.text for article in inputs), labels, scores, strict=True)


def build_neighbours(db: Connection, articles: Sequence[LabelledArticle], starter: StarterModel) -> CorpusNeighbours:
    """Index the last of `articles`, with the score 1 for their labels and the scores of `starter` for other topics."""
    embedding_batches, score_batches = [], []
    for inputs, labels in _iter_input_batches(db, articles[-MAX_ARTICLES:], starter.language):
        embedding_batches.append(embed_articles([article.text for article in inputs], starter.language))
        is_labelled = np.array([[key in topics for key in starter.topics] for topics in labels])
        score_batches.append(np.maximum(starter.score_topics(inputs, embedding_batches[-1]), is_labelled))
    topic_versions = list_topic_versions(starter.tree, starter.language)
    return CorpusNeighbours(topic_versions, np.concatenate(embedding_batches), np.concatenate(score_batches))


def read_classifier_inputs(
    db: Connection, page_ids: Sequence[int], language: str, cache: ResourceCache | None = None
) -> dict[int, LemmatisedArticle]:
    """Return the classify stage's input for each of `page_ids` that has been lemmatised."""
    clean_articles, lemmas = dict(read_layer(db, CLEAN, page_ids)), read_layer(db, LEMMAS, page_ids)
    lemmatised_ids = [page_id for page_id in page_ids if page_id in clean_articles and page_id in lemmas]
    texts = [Text(clean_articles[page_id].title, clean_articles[page_id].text) for page_id in lemmatised_ids]
    lemmatiser = get_lemmatiser(ActiveResources.read(db, language, cache))
    articles = lemmatise_texts(texts, language, [lemmas[page_id] for page_id in lemmatised_ids], lemmatiser)
    return dict(zip(lemmatised_ids, articles, strict=True))
