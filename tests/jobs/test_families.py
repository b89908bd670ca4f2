import json
import random
from contextlib import nullcontext
from datetime import timedelta
from itertools import groupby

import pytest

from newsmill.duplicates.revisions import compute_signature, group_by_article
from newsmill.jobs.duplicates import families
from newsmill.jobs.engine import runner
from newsmill.jobs.topics.labels import correct_topics
from newsmill.records import CLEAN, Article, Page
from newsmill.store.connection import execute_sql
from newsmill.store.corpus.counts import count_pages
from newsmill.store.ingest.continuations import replace_continuations
from newsmill.store.ingest.families import count_replaced_revisions
from newsmill.store.ingest.pages import compute_digest, save_pages
from newsmill.store.ingest.revisions import requeue_revised_pages
from newsmill.store.layers import read_layer
from tests.support import FETCHED_AT


def build_text(name, word_count=40):
    return " ".join(f"{name}{index}" for index in range(word_count))


def build_page(url, text, day):
    body = json.dumps({"url": url, "text": text, "language": "cs"}).encode()
    return Page(url, FETCHED_AT + timedelta(days=day), "application/json", body)


def import_pages(db, *pages):
    save_pages(db, pages)
    requeue_revised_pages(db, pages)
    db.commit()
    assert "failed" not in runner.run_stage("clean")


def read_texts(db):
    urls = dict(execute_sql(db, "SELECT page_id, url FROM articles").all())
    return {urls[page_id]: article.text for page_id, article in read_layer(db, CLEAN, urls).items()}


A, B, C, FOOTER = build_text("a"), build_text("b"), build_text("c"), build_text("footer", 200)


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        (("", A), ("", A.replace("a20", "opraveno")), True),
        (("Krátce", build_text("a", 12)), ("Podrobně", f"{A} {B} {C}"), True),
        (("Online", f"{A} {B}"), ("Online", f"{C} {A}"), True),
        (("", A), ("", B), False),
        (("Počasí", A), ("Počasí", B), False),
        (("Nehoda", f"{A}\n{FOOTER}"), ("Požár", f"{B}\n{FOOTER}"), False),
        (("", "…"), ("", A), False),
    ],
)
def test_group_by_article(first, second, is_same):
    signatures = [compute_signature(Article(title, text, "cs")) for title, text in (first, second)]
    assert group_by_article(signatures) == ([[0, 1]] if is_same else [[0], [1]])


def test_group_by_article_finds_distant_revision():
    texts = [A, *(build_text(f"x{index}y") for index in range(500)), f"{A} konec"]
    groups = group_by_article([compute_signature(Article("", text, "cs")) for text in texts])
    assert (len(groups), groups[0]) == (501, [0, 501])


@pytest.mark.parametrize("seed", range(4))
def test_articles_are_independent_of_arrival_order(db, seed):
    pages = [
        build_page("http://a.cz/1", A, 0),
        build_page("http://a.cz/1", B, 1),
        build_page("https://www.a.cz/1", f"{A} opraveno", 2),
        build_page("http://a.cz/1", f"{B} doplněno", 3),
        build_page("https://www.a.cz/1", C, 4),
    ]
    hashes = [compute_digest(pages[index].body).hex()[:12] for index in (1, 4)]
    arrivals = random.Random(seed).sample(pages * 2, 10)
    for batch in [arrivals] if seed == 0 else [[page] for page in arrivals]:
        import_pages(db, *batch)
    assert read_texts(db) == {
        "https://www.a.cz/1": f"{A} opraveno",
        f"http://a.cz/1#{hashes[0]}": f"{B} doplněno",
        f"https://www.a.cz/1#{hashes[1]}": C,
    }
    assert (count_pages(db).rejection_counts, count_replaced_revisions(db)) == ({"replaced": 1}, 2)


def test_unrelated_texts_keep_their_fragments(db):
    texts = {f"https://a.cz/online#post-{index}": text for index, text in enumerate((A, B, C))}
    import_pages(db, *(build_page(url, text, 0) for url, text in texts.items()))
    assert (read_texts(db), count_replaced_revisions(db)) == (texts, 0)


def test_unrelated_texts_with_placeholder_url_are_all_kept(db):
    import_pages(db, *(build_page("N/A", text, day) for day, text in enumerate((A, B, C))))
    assert sorted(read_texts(db).values()) == [A, B, C]


def test_correction_follows_its_text(db):
    import_pages(db, build_page("http://a.cz/1", B, 1))
    correct_topics(db, execute_sql(db, "SELECT id FROM pages").scalar_one(), ["weather"])
    import_pages(db, build_page("http://a.cz/1", A, 0), build_page("https://a.cz/1", f"{B} opraveno", 2))
    url = execute_sql(db, "SELECT url FROM articles JOIN corrections USING (page_id)").scalar_one()
    assert read_texts(db)[url] == f"{B} opraveno"


def test_continuation_follows_its_first_page(db):
    import_pages(db, build_page("https://a.cz/1", A, 0))
    save_pages(db, [build_page("https://a.cz/1", B, 1)])
    replace_continuations(db, "https://a.cz/1", [build_page("https://a.cz/1?page=2", C, 1)])
    import_pages(db)
    assert sorted(read_texts(db).values()) == [A, f"{B}\n{C}"]


@pytest.mark.parametrize("step", [1, -1])
def test_pages_with_masked_credentials_form_a_family(db, step):
    pages = [
        build_page("http://a.cz/1?token=first", A, 0),
        build_page("http://a.cz/1?token=first", B, 1),
        build_page("https://a.cz/1?token=second", f"{A} opraveno", 2),
    ]
    for page in pages[::step]:
        import_pages(db, page)
    assert read_texts(db) == {
        "https://a.cz/1?token=***": f"{A} opraveno",
        f"http://a.cz/1?token=***#{compute_digest(pages[1].body).hex()[:12]}": B,
    }


def test_timeout_restarts_while_large_family_is_split(db, monkeypatch):
    events = []

    def record_calls(module, name):
        function = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *args, **kwargs: events.append(name) or function(*args, **kwargs))

    record_calls(runner.faulthandler, "dump_traceback_later")
    record_calls(families, "_analyse_page")
    record_calls(families.family_store, "move_revision")
    monkeypatch.setattr(families, "_REVISIONS_PER_STEP", 3)
    import_pages(db, *(build_page("https://a.cz/", build_text(f"x{index}y"), 0) for index in range(10)))
    step_sizes = [len(list(calls)) for name, calls in groupby(events) if name != "dump_traceback_later"]
    assert (step_sizes, len(read_texts(db))) == ([3, 3, 3, 1, 3, 3, 3], 10)


def test_run_prints_only_its_own_replaced_revisions(db, newsmill, monkeypatch):
    import_pages(db, build_page("https://a.cz/1", A, 0), build_page("https://a.cz/1", f"{A} opraveno", 1))
    pages = [build_page("https://a.cz/1", f"{A} doplněno", 2), build_page("https://a.cz/1", B, 3)]
    monkeypatch.setattr("newsmill.local.services.open_airflow", nullcontext)
    monkeypatch.setattr("newsmill.cli.progress.run_dag", lambda *_: import_pages(db, *pages))
    assert "replaced 1 earlier revisions" in " ".join(newsmill("run").out.split())
    repeated_run = newsmill("run")
    assert (repeated_run.code, "replaced" in repeated_run.out) == (0, False)


def test_article_is_kept_after_any_number_of_empty_revisions(db):
    empty_pages = [build_page("https://a.cz/", " " * day, day) for day in range(1, 20)]
    import_pages(db, build_page("https://a.cz/", A, 0), *empty_pages)
    assert read_texts(db) == {"https://a.cz/": A}


def test_token_in_fragment_is_masked(db):
    import_pages(db, build_page("https://a.cz/#post-1", A, 0), build_page("https://a.cz/#access_token=x1y2&id=2", B, 0))
    assert read_texts(db) == {"https://a.cz/#post-1": A, "https://a.cz/#access_token=***&id=2": B}


@pytest.mark.parametrize(("listing_count", "expected"), [(1, {"https://a.cz/1": A}), (2, {})])
def test_article_outlives_listing_revisions_unless_they_are_the_majority(db, listing_count, expected):
    teasers = "".join(
        f'<li><h2><a href="/clanek/{index}">Radnice opraví most, díl {index}</a></h2><p>Práce začnou.</p></li>'
        for index in range(30)
    )
    listings = [
        Page("https://a.cz/1", FETCHED_AT + timedelta(days=day), "text/html", f"<ul>{teasers}</ul>{day}".encode())
        for day in range(1, listing_count + 1)
    ]
    import_pages(db, build_page("https://a.cz/1", A, 0), *listings)
    assert read_texts(db) == expected
