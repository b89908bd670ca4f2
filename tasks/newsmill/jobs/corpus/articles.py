"""Adds articles to the corpus and removes them, keeping the duplicate groups consistent."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection

from newsmill.jobs.duplicates.indexing import remove_sketches
from newsmill.records import Article
from newsmill.store.corpus import articles as article_store


def replace_articles(db: Connection, articles: Mapping[int, Article]) -> None:
    """Index `articles` by page id, replacing their earlier versions. The caller must hold the page locks."""
    remove_sketches(db, list(articles))
    article_store.index_articles(db, articles)


def remove_articles(db: Connection, page_ids: Sequence[int]) -> None:
    """Remove `page_ids` from all indexes, keeping their raw pages. The caller must hold the page locks."""
    remove_sketches(db, page_ids)
    article_store.remove_articles(db, page_ids)
