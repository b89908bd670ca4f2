"""The corpus that the UI tests display."""

from newsmill.jobs.ingest.sources import add_source
from newsmill.records import Article, Page
from newsmill.store import work_queue
from newsmill.store.ingest.pages import save_pages
from tests.support import FETCHED_AT, add_articles, build_demo_pages

XSS_PAYLOAD = '<img src=x onerror="document.title=1"><script>document.title=1</script>'


def populate_corpus(db, source_directory):
    """Store demo pages, a duplicate, a rejection, a failure, a source and an XSS article, whose id is returned."""
    pages = [*build_demo_pages("cs"), *build_demo_pages("hu")]
    duplicate_page = Page("https://other.example/copy", FETCHED_AT, pages[0].content_type, pages[0].body)
    empty_page = Page("https://listy.example/empty", FETCHED_AT, "text/html", b"<html></html>")
    save_pages(db, [*pages, duplicate_page, empty_page])
    text = f"Radnice opraví most. {XSS_PAYLOAD}"
    xss_article = Article(XSS_PAYLOAD, text, "cs", "2024-06-19", XSS_PAYLOAD, XSS_PAYLOAD, (XSS_PAYLOAD,))
    (xss_page_id,) = add_articles(db, {"javascript:document.title=1": xss_article}).values()
    work_queue.record_failure(db, "summarise", 2, f"Traceback\nValueError: {XSS_PAYLOAD}")
    add_source(db, str(source_directory))
    db.commit()
    return xss_page_id
