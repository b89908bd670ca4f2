"""Builds pages, archives and corpora for tests."""

import gzip
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from html import escape

from newsmill.demo.newspaper import load_stories
from newsmill.jobs.corpus.articles import replace_articles
from newsmill.jobs.engine import runner
from newsmill.jobs.pipeline import STAGES
from newsmill.records import Page
from newsmill.store import layers, work_queue
from newsmill.store.connection import execute_sql
from newsmill.store.ingest.pages import compute_url_key, save_pages

FETCHED_AT = datetime(2024, 6, 20, 10, tzinfo=UTC)


@dataclass(frozen=True)
class CommandResult:
    code: int
    out: str
    err: str


def build_news_page(url, title, text, keywords=(), published="2024-06-19T09:00:00+02:00", fetched_at=FETCHED_AT):
    """Return a minimal news page with one paragraph for each line of `text`."""
    paragraphs = "".join(f"<p>{escape(line)}</p>" for line in text.split("\n"))
    html = f"""<!doctype html><html><head><meta charset="utf-8"><title>{escape(title)}</title>
        <meta property="og:title" content="{escape(title)}"><meta property="og:type" content="article">
        <meta name="keywords" content="{escape(", ".join(keywords))}">
        <meta property="article:published_time" content="{published}"></head>
        <body><nav><a href="/">Home</a></nav><article><h1>{escape(title)}</h1>{paragraphs}</article></body></html>"""
    return Page(url, fetched_at, "text/html; charset=utf-8", html.encode())


def build_demo_pages(language="cs"):
    """Return the 48 pages of the demo newspaper in `language`."""
    return [
        build_news_page(f"https://listy.example{story.path}", story.title, "\n".join(story.paragraphs), [story.tag])
        for story in load_stories(language)
    ]


def build_warc(pages):
    """Return `pages` as the content of a `.warc.gz` file."""
    records = []
    for page in pages:
        response = f"HTTP/1.1 200 OK\r\nContent-Type: {page.content_type}\r\n\r\n".encode() + page.body
        header = (
            f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Date: {page.fetched_at:%Y-%m-%dT%H:%M:%SZ}\r\n"
            f"WARC-Target-URI: {page.url}\r\nContent-Type: application/http; msgtype=response\r\n"
            f"Content-Length: {len(response)}\r\n\r\n"
        )
        records.append(gzip.compress(header.encode() + response + b"\r\n\r\n", mtime=0))
    return b"".join(records)


def run_all_stages():
    """Run every stage in this process, as the DAGs would."""
    runner.plan_shards()
    return {stage.name: runner.run_stage(stage.name) for stage in STAGES}


def add_articles(db, articles_by_url):
    """Store `articles_by_url` as clean layers, run the later stages, and return the page ids by URL."""
    save_pages(
        db, [Page(url, FETCHED_AT, "text/html", article.text.encode()) for url, article in articles_by_url.items()]
    )
    page_ids = {
        url: execute_sql(db, "SELECT id FROM pages WHERE key = :key", key=compute_url_key(url)).scalar_one()
        for url in articles_by_url
    }
    articles_by_id = {page_ids[url]: article for url, article in articles_by_url.items()}
    layers.save_layers(db, "clean", str(STAGES[0].version), articles_by_id)
    replace_articles(db, articles_by_id)
    work_queue.dequeue_pages(db, ["clean"], list(articles_by_id))
    work_queue.enqueue_pages(db, ["normalise"], list(articles_by_id))
    db.commit()
    run_all_stages()
    return page_ids


def export_and_read(newsmill, parent_directory):
    """Export as text and as JSON Lines, and return each file's content by relative path, excluding the manifests."""
    contents = {}
    for export_format in ("text", "jsonl"):
        output_directory = parent_directory / f"export-{secrets.token_hex(4)}"
        result = newsmill("export", "--out", output_directory, "--format", export_format)
        assert result.code == 0, result.err
        paths = [path for path in output_directory.rglob("*.*") if path.suffix in (".txt", ".jsonl")]
        contents |= {str(path.relative_to(output_directory)): path.read_text() for path in paths}
    assert contents
    assert all(contents.values())
    return contents
