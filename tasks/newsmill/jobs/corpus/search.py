"""Article search that matches any inflection of the query words."""

from datetime import date

from sqlalchemy import Connection

from newsmill.errors import NewsmillError
from newsmill.jobs.corpus.query_expansion import expand_words
from newsmill.jobs.engine.resource_cache import ResourceCache
from newsmill.jobs.export.selection import SelectionRequest, resolve_selection
from newsmill.store.corpus.counts import count_articles_by_language
from newsmill.store.corpus.search import ArticleListing, find_articles
from newsmill.store.corpus.search_terms import split_searchable_words

_MAX_QUERY_WORDS = 20


def _expand_query(db: Connection, text: str, language: str | None, cache: ResourceCache | None) -> list[set[bytes]]:
    """Return the terms of each word of `text` in `language`, or in the corpus's languages if None."""
    words = list(dict.fromkeys(split_searchable_words(text)))
    if not words or len(words) > _MAX_QUERY_WORDS:
        raise NewsmillError(f"Search for 1 to {_MAX_QUERY_WORDS} words of two letters or more.")
    return expand_words(db, words, [language] if language else list(count_articles_by_language(db)), cache)


def search_articles(
    db: Connection,
    text: str,
    request: SelectionRequest,
    limit: int,
    before: tuple[date, int] | None = None,
    cache: ResourceCache | None = None,
) -> list[ArticleListing]:
    """Return the newest `limit` articles that match `request` and contain every word of `text`."""
    word_terms = _expand_query(db, text, request.language, cache) if text.strip() else []
    return find_articles(db, resolve_selection(db, request).selection, word_terms, limit, before)
