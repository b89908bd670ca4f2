"""Extracts the article from each raw page."""

from collections.abc import Mapping

from newsmill.clean import clean
from newsmill.clean.continuations import append_continuations
from newsmill.clean.reasons import RejectionReason
from newsmill.jobs.corpus.articles import replace_articles
from newsmill.jobs.duplicates.families import read_article_revisions, resolve_families
from newsmill.jobs.engine.batch import Batch
from newsmill.jobs.pipeline import get_stage
from newsmill.records import CLEAN, Article, Page, Rejected
from newsmill.store.ingest.continuations import read_continuations
from newsmill.store.ingest.families import find_replaced_pages


def run(batch: Batch) -> list[Article | Rejected]:
    resolve_families(batch.db, batch.page_ids, get_stage(CLEAN.stage).version, batch.reset_timeout)
    pages = zip(batch.page_ids, batch.read_pages(), strict=True)
    results = {page_id: _extract_latest_article(batch, page_id, page) for page_id, page in pages}
    results |= dict.fromkeys(find_replaced_pages(batch.db, batch.page_ids), Rejected(RejectionReason.REPLACED))
    for page_id, later_pages in read_continuations(batch.db, batch.page_ids).items():
        if isinstance(article := results[page_id], Article):
            results[page_id] = append_continuations(article, later_pages)
    return list(results.values())


def index(batch: Batch, results: Mapping[int, Article]) -> None:
    replace_articles(batch.db, results)


def _extract_latest_article(batch: Batch, page_id: int, page: Page) -> Article | Rejected:
    """Clean `page`. If it is no longer an article, fall back to its latest revision that is an article."""
    result = clean(page)
    if isinstance(result, Rejected):
        earlier_results = map(clean, read_article_revisions(batch.db, page_id))
        return next((candidate for candidate in earlier_results if isinstance(candidate, Article)), result)
    return result
