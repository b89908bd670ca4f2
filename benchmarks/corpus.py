"""A temporary corpus on an embedded Postgres, for the benchmarks of jobs that read the store."""

import os
import random
import re
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import batched
from pathlib import Path

import psutil
from sqlalchemy import Connection

from newsmill.formats.jsonlines import Row
from newsmill.local.home import Home
from newsmill.local.postgres import CORPUS_DATABASE
from newsmill.local.services import open_embedded_postgres
from newsmill.records import Article, Page
from newsmill.store import layers, work_queue
from newsmill.store.connection import connect, execute_sql
from newsmill.store.corpus import articles
from newsmill.store.ingest import pages


@dataclass
class Corpus:
    db: Connection
    server: psutil.Process
    article_count: int = 0

    def add_articles(self, clean_articles: Iterable[Article], stage: str) -> list[int]:
        """Store `clean_articles` as output of the `clean` stage, enqueue them for `stage`, and return their ids."""
        page_ids = []
        for batch in batched(clean_articles, 1000):
            urls = [f"https://news.example/{self.article_count + index:07}" for index in range(len(batch))]
            self.article_count += len(batch)
            pages.save_pages(self.db, [Page(url, datetime.now(UTC), "text/plain", b"") for url in urls])
            query = "SELECT id FROM pages WHERE key = ANY(:keys) ORDER BY url"
            batch_page_ids = list(
                execute_sql(self.db, query, keys=[pages.compute_url_key(url) for url in urls]).scalars()
            )
            article_by_id = dict(zip(batch_page_ids, batch, strict=True))
            layers.save_layers(self.db, "clean", "1", article_by_id)
            articles.index_articles(self.db, article_by_id)
            work_queue.dequeue_pages(self.db, ["clean"], batch_page_ids)
            work_queue.enqueue_pages(self.db, [stage], batch_page_ids)
            self.db.commit()
            page_ids += batch_page_ids
        return page_ids

    def _read_cpu_seconds(self) -> float:
        total_seconds = sum(os.times()[:4]) + sum(self.server.cpu_times()[:4])
        for child in self.server.children():
            with suppress(psutil.NoSuchProcess):
                total_seconds += sum(child.cpu_times()[:2])
        return total_seconds

    def measure_cpu_seconds(self, job: Callable[[], object]) -> float:
        """Return the CPU time that `job` uses in this process, its children and all Postgres processes."""
        start_seconds = self._read_cpu_seconds()
        job()
        time.sleep(0.2)  # A backend's CPU time is counted only after the postmaster has reaped it.
        return self._read_cpu_seconds() - start_seconds


@contextmanager
def open_temporary_corpus() -> Iterator[Corpus]:
    with tempfile.TemporaryDirectory() as directory, open_embedded_postgres(Home(Path(directory))) as postgres:
        os.environ["NEWSMILL_DATABASE_URL"] = postgres.get_url(CORPUS_DATABASE)
        with connect() as db:
            yield Corpus(db, psutil.Process(postgres.get_pid()))


def to_articles(rows: Iterable[Row], language: str) -> list[Article]:
    return [Article(row.title, row.text, language, row.get("published")) for row in rows]


def generate_synthetic_articles(source_articles: Sequence[Article]) -> Iterator[Article]:
    """Yield an infinite sequence of articles, each of 15 sentences sampled from `source_articles`."""
    sentences = [
        sentence
        for article in source_articles
        for sentence in re.findall(r"[^\n]{60,300}?[a-ž]{3}\.(?=\s|$)", article.text)
    ]
    rng = random.Random(0)
    while True:
        text = "\n".join(" ".join(sentence.strip() for sentence in rng.choices(sentences, k=3)) for _ in range(5))
        yield Article("", text, source_articles[0].language)
