import random
import threading
import time

import pytest

from newsmill.duplicates.candidates import LEADERS_PER_BAND, compute_sort_key, find_candidates
from newsmill.duplicates.groups import group_by_root
from newsmill.duplicates.shingles import compute_containment, compute_shingles, compute_sketch
from newsmill.jobs.corpus.articles import remove_articles, replace_articles
from newsmill.jobs.duplicates.indexing import index_sketches
from newsmill.records import Article, Page
from newsmill.store import layers
from newsmill.store.connection import connect, execute_sql
from newsmill.store.corpus.counts import count_pages
from newsmill.store.ingest.pages import save_pages
from tests.support import FETCHED_AT, add_articles


def build_story(*numbers):
    """Return a text with one synthetic sentence for each of `numbers`."""
    return " ".join(" ".join(f"s{number}w{index}" for index in range(12)) + "." for number in numbers)


def store_articles(db, texts, publication_times=None):
    """Store articles as the clean stage does, and return their sketches."""
    save_pages(db, [Page(url, FETCHED_AT, "text/html", b"") for url in texts])
    page_ids = dict(execute_sql(db, "SELECT url, id FROM pages").all())
    articles_by_id = {
        page_ids[url]: Article("", text, "cs", (publication_times or {}).get(url)) for url, text in texts.items()
    }
    layers.save_layers(db, "clean", "1", articles_by_id)
    replace_articles(db, articles_by_id)
    return {page_id: compute_sketch(article.text, "cs") for page_id, article in articles_by_id.items()}


def index_texts(db, texts, publication_times=None):
    index_sketches(db, store_articles(db, texts, publication_times))


def remove_urls(db, *urls):
    remove_articles(db, execute_sql(db, "SELECT id FROM pages WHERE url = ANY(:u)", u=list(urls)).scalars().all())


def read_originals(db):
    query = "SELECT c.url, o.url FROM duplicates d JOIN pages c ON c.id = page_id JOIN pages o ON o.id = original_id"
    return dict(execute_sql(db, query).all())


def test_stage_finds_shortened_duplicate(db):
    texts = {
        "https://a.cz/1": build_story(1, 2),
        "https://b.cz/1": build_story(*range(1, 9)),
        "https://c.cz/1": build_story(1, 20, 21),
    }
    add_articles(db, {url: Article("Titulek", text, "cs") for url, text in texts.items()})
    assert read_originals(db) == {"https://a.cz/1": "https://b.cz/1"}
    assert count_pages(db).duplicate_count == 1


def test_original_is_selected_by_length_then_date_then_url(db):
    for url in "hgfedcb":
        index_texts(db, {url: build_story(1, 2, 3, 4, 5)})
    assert set(read_originals(db).values()) == {"b"}
    index_texts(
        db,
        dict.fromkeys("xy", build_story(1, 2, 3, 4, 5)),
        {"x": "2024-01-01T09:00+00:00", "y": "2024-01-01T10:00+02:00"},
    )
    assert set(read_originals(db).values()) == {"y"}
    index_texts(db, {"z": build_story(1, 2, 3, 4, 5, 6)})
    assert read_originals(db) == dict.fromkeys("bcdefghxy", "z")


def test_containment_chain_resolves_to_one_original(db):
    index_texts(db, {"a": build_story(1, 2), "b": build_story(*range(1, 15)), "c": build_story(*range(3, 30))})
    assert read_originals(db) == {"a": "c", "b": "c"}
    remove_urls(db, "b")
    assert read_originals(db) == {}


def test_articles_containing_same_news_flash_are_not_duplicates(db):
    index_texts(db, {"flash": build_story(1), "a": build_story(1, 2, 3, 4), "b": build_story(1, 5, 6)})
    assert read_originals(db) == {"flash": "a"}
    index_texts(db, {"a": build_story(7, 8, 9)})
    assert read_originals(db) == {"flash": "b"}


def compute_expected_originals(texts):
    """Return the original of each duplicate in `texts`, computed in memory for all of them at once."""
    sketches = {url: compute_sketch(text, "cs") for url, text in texts.items()}
    entries = sorted((compute_sort_key(sketch, url), url) for url, sketch in sketches.items())
    leaders, parents = {}, {}
    for sort_key, url in entries:
        for band in sketches[url].bands:
            leaders[band] = [*leaders.get(band, []), (sort_key, url)][:LEADERS_PER_BAND]
        candidates = find_candidates(sort_key, sketches[url].bands, leaders)
        parents[url] = next(
            (
                candidate
                for candidate in candidates
                if compute_containment(compute_shingles(texts[url]), compute_shingles(texts[candidate])) >= 0.8
            ),
            None,
        )
    groups_with_originals = [
        (min(group, key=lambda url: (-sketches[url].shingle_count, url)), group)
        for group in group_by_root(parents, texts).values()
    ]
    return {url: original for original, members in groups_with_originals for url in members if url != original}


@pytest.mark.parametrize("seed", range(4))
def test_incremental_updates_match_batch_result(db, seed):
    rng, texts = random.Random(seed), {}

    def generate_excerpt():
        start = rng.randrange(6)
        return build_story(
            *range(start, start + rng.randint(1, 7)), *rng.sample(range(20, 99), rng.choice([0, 0, 1, 5]))
        )

    for _ in range(25):
        urls = [f"u{number}" for number in rng.sample(range(50), rng.randint(1, 8))]
        if rng.random() < 0.25:
            remove_urls(db, *urls)
            texts = {url: text for url, text in texts.items() if url not in urls}
        else:
            index_texts(db, batch := {url: generate_excerpt() for url in urls})
            texts |= batch
        assert read_originals(db) == compute_expected_originals(texts)
    remove_urls(db, *texts)
    assert [
        execute_sql(db, f"SELECT count(*) FROM {table}").scalar() for table in ("sketches", "bands", "duplicate_groups")
    ] == [0] * 3


def test_concurrent_workers_link_their_duplicates(db):
    first_sketches, second_sketches = (
        store_articles(db, {"a": build_story(1, 2, 3)}),
        store_articles(db, {"b": build_story(1, 2, 3, 4)}),
    )
    db.commit()

    def run_other_worker():
        with connect() as other_db:
            index_sketches(other_db, second_sketches)
            other_db.commit()

    index_sketches(db, first_sketches)
    (thread := threading.Thread(target=run_other_worker)).start()
    while thread.is_alive() and not execute_sql(db, "SELECT count(*) FROM pg_locks WHERE NOT granted").scalar():
        time.sleep(0.01)
    db.commit()
    thread.join()
    assert read_originals(db) == {"a": "b"}


@pytest.mark.parametrize(("unique_sentence_count", "duplicate_count"), [(0, 599), (6, 0)])
def test_passage_shared_by_all_articles_needs_few_comparisons(db, monkeypatch, unique_sentence_count, duplicate_count):
    comparisons = []
    monkeypatch.setattr(
        "newsmill.duplicates.parents.compute_containment",
        lambda *pair: comparisons.append(1) or compute_containment(*pair),
    )
    for start in range(0, 600, 100):
        index_texts(
            db,
            {
                f"u{article_index}": build_story(
                    1,
                    2,
                    3,
                    4,
                    *(f"{article_index}x{sentence_index}" for sentence_index in range(unique_sentence_count)),
                )
                for article_index in range(start, start + 100)
            },
        )
    assert len(read_originals(db)) == duplicate_count
    assert len(comparisons) < 600 * 20
