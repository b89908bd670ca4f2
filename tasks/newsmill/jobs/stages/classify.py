"""Assigns topics to each article."""

from collections.abc import Mapping

from newsmill.jobs.engine.batch import Batch
from newsmill.jobs.engine.resource_cache import ActiveResources
from newsmill.jobs.stages.lemmatise import get_lemmatiser
from newsmill.jobs.topics.labels import index_labels
from newsmill.records import CLEAN, LEMMAS, Assignment
from newsmill.store.topics.assignments import index_topics, read_urls
from newsmill.topics.assignment import TopicAssigner, add_metadata, lemmatise_texts
from newsmill.topics.examples import Text
from newsmill.topics.label_mapping import TreeMappedModel
from newsmill.topics.starter.metadata import PageMetadata
from newsmill.topics.taxonomy.tree import Tree, load_shipped_tree


def get_assigner(resources: ActiveResources) -> TopicAssigner:
    tree = resources.load("tree", Tree.load) or load_shipped_tree()
    return TopicAssigner(tree, resources.language, resources.load("topics", TreeMappedModel.load))


def run(batch: Batch) -> list[list[Assignment]]:
    clean_articles, assigner = batch.read_layer(CLEAN), get_assigner(batch.resources)
    texts = [Text(article.title, article.text) for article in clean_articles]
    articles = lemmatise_texts(texts, batch.language, batch.read_layer(LEMMAS), get_lemmatiser(batch.resources))
    url_by_page = read_urls(batch.db, batch.page_ids)
    pages = [
        PageMetadata(url_by_page.get(page_id, ""), article.section, article.keywords)
        for page_id, article in zip(batch.page_ids, clean_articles, strict=True)
    ]
    return assigner.assign_topics(add_metadata(articles, pages, assigner.tree, batch.language))


def index(batch: Batch, results: Mapping[int, list[Assignment]]) -> None:
    index_topics(batch.db, results)
    index_labels(batch.db, results)  # Last, since indexing publisher labels takes a lock that all workers share.
