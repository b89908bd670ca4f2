"""Opens the files in `version_1/`, which commit bff5f9c wrote. They are never regenerated.

`demo.backup` is the demo corpus after retraining, with one topic correction and an imported Hungarian vocabulary whose
48 articles are still queued. `weather-cs.txt` is its export. The models were trained on a few invented sentences.
"""

import json
import subprocess
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import delete, select

from newsmill.jobs.engine import runner
from newsmill.local.home import Home
from newsmill.local.postgres import CORPUS_DATABASE, get_program_path
from newsmill.local.services import open_embedded_postgres
from newsmill.records import Page
from newsmill.store.connection import connect
from newsmill.store.ingest.pages import save_pages
from newsmill.store.schema import REVISIONS, read_revision
from newsmill.store.tables import article_topics, articles, work
from tests.support import FETCHED_AT, run_all_stages

FIXTURES = Path(__file__).with_name("version_1")
CORRECTED_TOPICS = [("Sníh zasypal Mlýnskou vrchovinu", "chess")] * 2  # The article and its duplicate.
STORED_COUNTS = {
    "pages": 98,
    "articles": 49,
    "rejected": {"consent wall": 1},
    "duplicates": 1,
    "failed": 0,
    "pending": 48,
}


@pytest.fixture
def restored_url(new_corpus, newsmill):
    url = new_corpus("template0")
    result = newsmill("restore", FIXTURES / "demo.backup")
    assert result.code == 0, result.err
    return url


def read_corrected_topics(url):
    query = select(articles.c.title, article_topics.c.topic).where(
        article_topics.c.page_id == articles.c.page_id, article_topics.c.origin == "user"
    )
    with connect(url) as db:
        return db.execute(query).all()


def test_restored_backup_has_counts_correction_and_resources(restored_url, newsmill):
    assert json.loads(newsmill("status", "--json").out) == STORED_COUNTS
    assert read_corrected_topics(restored_url) == CORRECTED_TOPICS
    assert "hópehely" in newsmill("vocabulary", "export", "--lang", "hu").out
    assert newsmill("models", "list").out.count("1.000 against 1.000") == 2
    assert "weather" in newsmill("models", "show", 1).out
    assert len(newsmill("sources", "list", "--json").out.splitlines()) == 2


def test_restored_backup_exports_same_text(restored_url, newsmill, tmp_path):
    newsmill("export", "--out", tmp_path / "export", "--lang", "cs", "--topic", "weather")
    assert (tmp_path / "export/corpus.txt").read_bytes() == (FIXTURES / "weather-cs.txt").read_bytes()


def test_queued_work_runs_with_stored_vocabulary_and_model(restored_url, newsmill, tmp_path):
    run_all_stages()
    assert json.loads(newsmill("status", "--json").out) == STORED_COUNTS | {"articles": 97, "pending": 0}
    assert read_corrected_topics(restored_url) == CORRECTED_TOPICS
    newsmill("export", "--out", tmp_path / "export", "--lang", "hu", "--topic", "weather")
    assert "centiméter hópehely hullott" in (tmp_path / "export/corpus.txt").read_text()


def test_home_is_migrated_in_place_with_queued_work(home, newsmill):
    with open_embedded_postgres(Home(home)) as server:
        url = server.get_url(CORPUS_DATABASE)
        options = ["--no-owner", "--no-privileges", "--dbname", url.replace("+psycopg2", "")]
        subprocess.run([get_program_path("pg_restore"), *options, FIXTURES / "demo.backup"], check=True)
        with connect(url, apply_migrations=False) as db:
            assert read_revision(db) == "0001"
        assert json.loads(newsmill("status", "--json").out) == STORED_COUNTS
        with connect(url, apply_migrations=False) as db:
            assert read_revision(db) == REVISIONS[-1]


@pytest.mark.parametrize("method", ["sequence", "tree", "mlp", "svm", "baseline"])
def test_entity_model_tags_text(newsmill, tmp_path, method):
    (path := tmp_path / "text.txt").write_text("Včera Jan Novák jednal v Praze.\n")
    result = newsmill("entities", "--lang", "cs", "--model", FIXTURES / f"entities-{method}.model", path)
    entities = [(entity["text"], entity["kind"]) for entity in json.loads(result.out)["entities"]]
    assert entities == [("Jan Novák", "PER"), ("Praze", "LOC")]


@pytest.mark.parametrize("method", ["default", "paper"])
def test_topic_model_classifies_text(newsmill, tmp_path, method):
    (path := tmp_path / "text.jsonl").write_text(json.dumps({"title": "Vlak", "text": "Autobus měl zpoždění."}))
    result = newsmill("classify", "--model", FIXTURES / f"topics-{method}.model", path)
    assert json.loads(result.out)["ranking"][0] == "doprava"


def test_lemma_model_lemmatises_text(newsmill, tmp_path):
    (path := tmp_path / "text.txt").write_text("mosty hrady\n")
    assert newsmill("lemmatise", "--lang", "xx", "--model", FIXTURES / "lemmas.model", path).out == "most hrad\n"


def test_stored_revisions_are_split_and_replaced_after_upgrade(restored_url):
    texts = [" ".join(f"{name}{index}" for index in range(30)) for name in "ab"]
    captures = [("http://a.cz/1", texts[0]), ("http://a.cz/1", texts[1]), ("https://a.cz/1", f"{texts[0]} opraveno")]
    with connect(restored_url) as db:
        for day, (url, text) in enumerate(captures):
            body = json.dumps({"text": text, "language": "cs"}).encode()
            save_pages(db, [Page(url, FETCHED_AT + timedelta(day), "application/json", body)])
        db.execute(delete(work))  # Only the new version of the stage can enqueue the pages.
        db.commit()
        runner.plan_shards()
        runner.run_stage("clean")
        assert sorted(db.scalars(select(articles.c.words).where(articles.c.host == "a.cz"))) == [30, 31]
