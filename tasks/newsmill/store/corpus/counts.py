"""Page counts by processing state and by language."""

from dataclasses import dataclass

from sqlalchemy import Connection, exists, func, select, text

from newsmill.store.connection import execute_sql
from newsmill.store.tables import articles


@dataclass(frozen=True, slots=True)
class PageCounts:
    """Every page is exactly one of article, rejected, failed or pending. Duplicates count as articles.

    So do the pages that only wait for their topics to be recomputed, since their old topics stay readable.
    """

    page_count: int
    article_count: int
    rejection_counts: dict[str, int]
    duplicate_count: int
    failed_count: int
    pending_count: int
    reclassifying_count: int  # Among the articles.

    def to_dict(self) -> dict[str, object]:
        """Return the counts under the keys of `newsmill status --json`."""
        return {
            "pages": self.page_count,
            "articles": self.article_count,
            "rejected": self.rejection_counts,
            "duplicates": self.duplicate_count,
            "failed": self.failed_count,
            "pending": self.pending_count,
        }


_UNFINISHED_PAGES = """
    SELECT page_id FROM work w
    WHERE stage <> 'classify' OR NOT EXISTS (SELECT FROM layers l WHERE l.page_id = w.page_id AND l.stage = 'classify')
    UNION SELECT page_id FROM failures"""


def count_pages(db: Connection) -> PageCounts:
    # A single statement reads one snapshot, so the counts are consistent during a run.
    query = f"""
        WITH unfinished AS ({_UNFINISHED_PAGES})
        SELECT (SELECT count(*) FROM pages) AS page_count,
               (SELECT coalesce(jsonb_object_agg(rejection_reason, count), '{{}}') FROM (
                    SELECT rejection_reason, count(*) FROM layers l
                    WHERE rejection_reason IS NOT NULL
                          AND NOT EXISTS (SELECT FROM unfinished u WHERE u.page_id = l.page_id)
                    GROUP BY rejection_reason) reasons) AS rejection_counts,
               (SELECT count(*) FROM duplicates d
                WHERE NOT EXISTS (SELECT FROM unfinished u WHERE u.page_id = d.page_id)) AS duplicate_count,
               (SELECT count(DISTINCT page_id) FROM failures) AS failed_count,
               (SELECT count(*) FROM work w WHERE stage = 'classify'
                AND NOT EXISTS (SELECT FROM unfinished u WHERE u.page_id = w.page_id)) AS reclassifying_count,
               (SELECT count(*) FROM unfinished) AS unfinished_count"""
    row = execute_sql(db, query).one()
    return PageCounts(
        page_count=row.page_count,
        article_count=row.page_count - row.unfinished_count - sum(row.rejection_counts.values()),
        rejection_counts=row.rejection_counts,
        duplicate_count=row.duplicate_count,
        failed_count=row.failed_count,
        pending_count=row.unfinished_count - row.failed_count,
        reclassifying_count=row.reclassifying_count,
    )


def count_articles_by_language(db: Connection, finished_only: bool = False) -> dict[str, int]:
    """Return the article count of each language, largest first.

    With `finished_only`, exclude pending and failed pages, as `count_pages` does.
    """
    article_count = func.count().label("article_count")
    query = select(articles.c.language, article_count).group_by(articles.c.language)
    if finished_only:
        unfinished_pages = text(_UNFINISHED_PAGES).columns(articles.c.page_id).subquery()
        query = query.where(~exists().where(unfinished_pages.c.page_id == articles.c.page_id))
    rows = db.execute(query.order_by(article_count.desc(), articles.c.language))
    return {row.language: row.article_count for row in rows}
