"""Maintenance of the `articles` table, which holds the fields that queries filter by."""

import json
from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, delete

from newsmill.records import Article
from newsmill.store.connection import execute_sql, sanitise_text
from newsmill.store.tables import articles


def index_articles(db: Connection, articles_by_page: Mapping[int, Article]) -> None:
    rows = [
        {
            "page_id": page_id,
            "language": article.language,
            "title": sanitise_text(article.title),
            "published": article.published,
            "section": article.section and sanitise_text(article.section),
            "keywords": [sanitise_text(keyword) for keyword in article.keywords],
            "tag_links": [sanitise_text(tag) for tag in article.tag_links],
            "words": len(article.text.split()),
        }
        for page_id, article in articles_by_page.items()
    ]
    remove_articles(db, list(articles_by_page))
    execute_sql(
        db,
        """INSERT INTO articles (
               page_id, url, host, language, title, published, day, section, keywords, tag_links, words)
           SELECT a.page_id, url, host, language, title, CAST(published AS timestamptz),
                  coalesce(CAST(left(published, 10) AS date),
                           (SELECT CAST(min(first_seen) AS date) FROM revisions r WHERE r.page_id = a.page_id)),
                  section, keywords, tag_links, words
           FROM json_to_recordset(:rows) AS a (
               page_id bigint, language text, title text, published text, section text, keywords text[],
               tag_links text[], words integer)
           JOIN pages ON pages.id = a.page_id""",
        rows=json.dumps(rows, ensure_ascii=False),
    )


def remove_articles(db: Connection, page_ids: Sequence[int]) -> None:
    """Delete the articles `page_ids` and the rows that later stages indexed for them. The raw pages are kept."""
    if page_ids:
        db.execute(delete(articles).where(articles.c.page_id.in_(page_ids)))
