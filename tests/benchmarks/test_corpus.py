from itertools import islice

from benchmarks.corpus import generate_synthetic_articles, open_temporary_corpus
from newsmill.demo.newspaper import load_stories
from newsmill.records import Article
from newsmill.store.work_queue import count_backlog


def test_temporary_corpus_enqueues_synthetic_articles(monkeypatch):
    monkeypatch.setenv("NEWSMILL_DATABASE_URL", "")  # Restores the variable, which the benchmark sets, on teardown.
    source_articles = [Article(story.title, "\n".join(story.paragraphs), "cs") for story in load_stories("cs")]
    with open_temporary_corpus() as corpus:
        page_ids = corpus.add_articles(islice(generate_synthetic_articles(source_articles), 3), "normalise")
        assert len(set(page_ids)) == corpus.article_count == 3
        assert count_backlog(corpus.db) == {"normalise": 3}
        assert corpus.measure_cpu_seconds(lambda: sum(range(5_000_000))) > 0
