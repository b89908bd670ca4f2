from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy.exc import DBAPIError

from newsmill.clean import clean as clean_page
from newsmill.errors import NewsmillError
from newsmill.jobs import pipeline
from newsmill.jobs.engine import runner, versions
from newsmill.jobs.engine.run_checks import check_run_counts
from newsmill.jobs.stages import clean, summarise
from newsmill.records import Page
from newsmill.store import layers, resources, work_queue
from newsmill.store.connection import connect, execute_sql
from newsmill.store.corpus.counts import count_pages
from newsmill.store.ingest.pages import save_pages
from tests.support import FETCHED_AT, build_demo_pages, run_all_stages

PAGES = build_demo_pages()[:12]


@pytest.fixture
def populated_db(db):
    save_pages(db, PAGES)
    db.commit()
    return db


def override_stages(monkeypatch, **changes):
    """Replace fields of stages: `override_stages(monkeypatch, clean={"version": 2})`."""
    stages = tuple(replace(stage, **changes.get(stage.name, {})) for stage in pipeline.STAGES)
    monkeypatch.setattr(pipeline, "STAGES", stages)
    monkeypatch.setattr(versions, "STAGES", stages)


def call_before_each_batch(monkeypatch, stage_module, hook):
    original_run = stage_module.run

    def run_with_hook(batch):
        hook(batch)
        return original_run(batch)

    monkeypatch.setattr(stage_module, "run", run_with_hook)


def read_layer_digests(db):
    query = "SELECT url, stage, encode(digest, 'hex') FROM layers JOIN pages ON id = page_id ORDER BY 1, 2"
    return execute_sql(db, query).all()


def count_processed_pages(counts):
    return {stage: sum(count.values()) for stage, count in counts.items() if count}


def test_every_page_becomes_article_or_rejection(populated_db):
    save_pages(populated_db, [Page("https://listy.example/empty", FETCHED_AT, "text/html", b"<html></html>")])
    populated_db.commit()
    assert count_pages(populated_db).pending_count == 13
    run_all_stages()
    counts = count_pages(populated_db)
    assert (counts.page_count, counts.article_count, sum(counts.rejection_counts.values()), counts.pending_count) == (
        13,
        12,
        1,
        0,
    )
    assert set(layers.read_versions(populated_db, 1)) == {stage.name for stage in pipeline.STAGES}


def test_second_run_plans_no_shards(populated_db):
    run_all_stages()
    assert save_pages(populated_db, PAGES) == 0
    populated_db.commit()
    assert runner.plan_shards() == []


def test_failing_article_is_recorded_and_can_be_retried(populated_db, monkeypatch, newsmill):
    def fail_on_page_five(batch):
        if 5 in batch.page_ids:
            raise ValueError("no good\0")

    with monkeypatch.context() as patch:
        call_before_each_batch(patch, summarise, fail_on_page_five)
        assert run_all_stages()["summarise"] == {"done": 11, "failed": 1}
    counts = count_pages(populated_db)
    assert (counts.article_count, counts.failed_count, counts.pending_count) == (11, 1, 0)
    assert (
        "ValueError: no good"
        in execute_sql(populated_db, "SELECT traceback FROM failures WHERE page_id = 5").scalar_one()
    )
    assert runner.plan_shards() == []

    assert "Queued 1" in newsmill("retry").out
    assert count_processed_pages(run_all_stages()) == {"summarise": 1, "classify": 1}
    assert count_pages(populated_db).article_count == 12


def test_batch_commits_atomically(populated_db, monkeypatch):
    def raise_interrupt(batch, results):
        raise KeyboardInterrupt

    monkeypatch.setattr(clean, "index", raise_interrupt)
    with pytest.raises(KeyboardInterrupt):
        runner.run_stage("clean")
    assert read_layer_digests(populated_db) == []
    assert execute_sql(populated_db, "SELECT DISTINCT stage, worker_id, attempt_count FROM work").all() == [
        ("clean", None, 0)
    ]


def test_lost_connection_fails_task_but_no_article(populated_db, monkeypatch):
    def terminate_connection(batch):
        execute_sql(
            populated_db,
            "SELECT pg_terminate_backend(:pid, 5000)",
            pid=execute_sql(batch.db, "SELECT pg_backend_pid()").scalar(),
        )

    for _ in range(runner.MAX_ATTEMPTS + 1):
        with monkeypatch.context() as patch:
            call_before_each_batch(patch, clean, terminate_connection)
            with pytest.raises(DBAPIError):
                runner.run_stage("clean")
    assert runner.run_stage("clean") == {"done": 12}


def test_corrupt_model_fails_task_but_no_article(populated_db):
    versions.install_resource(populated_db, "lemmas", "cs", b"no model", {})
    populated_db.commit()
    with pytest.raises(NewsmillError, match="stored lemmas 1 cannot be loaded"):
        run_all_stages()
    assert count_pages(populated_db).failed_count == 0


def claim_and_disconnect(stage, batch_size):
    """Simulate a worker that crashes while holding claims, and return the claimed page ids."""
    with connect() as worker_db:
        work_queue.release_abandoned_claims(worker_db, stage)
        claims = work_queue.claim_pages(worker_db, stage, work_queue.register_worker(worker_db), batch_size)
        worker_db.commit()
        execute_sql(worker_db, "SELECT pg_advisory_unlock_all()")
    return [claim.page_id for claim in claims]


def test_abandoned_claims_are_reclaimed(populated_db):
    assert len(claim_and_disconnect("clean", 5)) == 5
    assert runner.run_stage("clean") == {"done": 12}


def test_only_crashing_page_is_skipped_after_max_attempts(populated_db):
    assert len(claim_and_disconnect("clean", 100)) == 12
    assert claim_and_disconnect("clean", 100) == claim_and_disconnect("clean", 100) == [1]
    assert runner.run_stage("clean") == {"done": 11, "failed": 1}
    assert "Skipped" in execute_sql(populated_db, "SELECT traceback FROM failures WHERE page_id = 1").scalar_one()


def test_concurrent_workers_process_each_page_once_with_same_result(populated_db, new_corpus, monkeypatch):
    run_all_stages()
    expected = read_layer_digests(populated_db)
    override_stages(monkeypatch, **{stage.name: {"batch_size": 2} for stage in pipeline.STAGES})
    processed_ids = []
    call_before_each_batch(monkeypatch, clean, lambda batch: processed_ids.extend(batch.page_ids))
    with connect(new_corpus()) as db:
        save_pages(db, PAGES[::-1])
        db.commit()
        with ThreadPoolExecutor(3) as pool:
            for future in [pool.submit(run_all_stages) for _ in range(3)]:
                future.result()
        assert sorted(processed_ids) == list(range(1, 13))
        assert read_layer_digests(db) == expected


def test_new_version_recomputes_layer_and_downstream_layers(populated_db, monkeypatch):
    run_all_stages()
    override_stages(monkeypatch, summarise={"version": 99})
    monkeypatch.setattr(summarise, "run", lambda batch: [[0]] * len(batch.page_ids))
    assert count_processed_pages(run_all_stages()) == {"summarise": 12, "classify": 12}
    assert layers.read_versions(populated_db, 1)["summarise"] == "99"


def test_unchanged_result_keeps_downstream_layers(populated_db, monkeypatch):
    run_all_stages()
    override_stages(monkeypatch, clean={"version": 99})
    assert count_processed_pages(run_all_stages()) == {"clean": 12}


def test_resource_invalidates_only_its_language(populated_db, monkeypatch):
    save_pages(populated_db, build_demo_pages("hu")[:3])
    populated_db.commit()
    override_stages(monkeypatch, summarise={"resource_kinds": ("weights",)})
    run_all_stages()
    assert versions.install_resource(populated_db, "weights", "hu", b"", {}) == 3


def test_batch_is_repeated_after_concurrent_model_change(populated_db, monkeypatch):
    def install_model_once(batch):
        if not resources.read_active_resource_ids(populated_db):
            versions.install_resource(populated_db, "weights", "cs", b"", {})
        populated_db.commit()

    override_stages(monkeypatch, summarise={"resource_kinds": ("weights",)})
    call_before_each_batch(monkeypatch, summarise, install_model_once)
    run_all_stages()
    assert "weights:" in layers.read_versions(populated_db, 1)["summarise"]


def test_concurrent_revision_supersedes_batch_result(populated_db, monkeypatch):
    body = PAGES[0].body.replace(clean_page(PAGES[0]).title.encode(), b"Opraveno")
    new_revision = Page(PAGES[0].url, FETCHED_AT + timedelta(days=1), PAGES[0].content_type, body)

    def save_revision(batch):
        save_pages(populated_db, [new_revision])
        populated_db.commit()

    call_before_each_batch(monkeypatch, summarise, save_revision)
    run_all_stages()
    run_all_stages()
    titles = execute_sql(populated_db, "SELECT title FROM articles WHERE url = :url", url=new_revision.url).scalars()
    assert (list(titles), count_pages(populated_db).article_count) == (["Opraveno"], 12)


@pytest.mark.parametrize(
    ("shards", "is_failure"),
    [
        (None, False),
        ([{"done": 1}, {"failed": 1}], False),
        ([{"done": 1}, {"failed": 2}], True),
        ([{"rejected: listing": 3, "failed": 2}], False),
        ([{"new pages": 50, "failed": 1}], True),
    ],
)
def test_check_run_counts_fails_when_most_items_fail(shards, is_failure):
    if is_failure:
        with pytest.raises(NewsmillError, match="clean failed for"):
            check_run_counts({"clean": shards})
    else:
        assert "clean" in check_run_counts({"clean": shards})
