"""Explanation of a stored article's topics by the words that contribute to them."""

from collections.abc import Iterable

from sqlalchemy import Connection

from newsmill.jobs.engine.resource_cache import ActiveResources, ResourceCache
from newsmill.jobs.stages.classify import get_assigner
from newsmill.jobs.topics.training_data import read_classifier_inputs
from newsmill.store.topics.assignments import read_urls
from newsmill.store.topics.labels import read_tags
from newsmill.topics.assignment import add_metadata
from newsmill.topics.starter.metadata import PageMetadata

_MAX_WORDS_PER_TOPIC = 8


def explain_topics(
    db: Connection, page_id: int, topics: Iterable[str], cache: ResourceCache | None = None
) -> dict[str, list[str]]:
    """Return the article's words that contribute most to each of `topics` in the active model, strongest first."""
    for tags in read_tags(db, [page_id]).values():
        for article in read_classifier_inputs(db, [page_id], tags.language, cache).values():
            assigner = get_assigner(ActiveResources.read(db, tags.language, cache))
            page = PageMetadata(read_urls(db, [page_id])[page_id], tags.section, tags.keywords)
            [article_with_metadata] = add_metadata([article], [page], assigner.tree, tags.language)
            return {
                key: assigner.explain(article_with_metadata, key, _MAX_WORDS_PER_TOPIC)
                for key in topics
                if key in assigner.tree.topics
            }
    return {}
