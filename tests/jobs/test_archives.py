import json
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime

import pytest
from msgspec.structs import replace
from sqlalchemy.exc import SQLAlchemyError

from newsmill.errors import NewsmillError
from newsmill.jobs.engine import runner
from newsmill.jobs.ingest import archives, inputs, polling
from newsmill.jobs.ingest.sources import add_source
from newsmill.store.connection import execute_sql
from tests.sites import StubResponse, get_stored_urls
from tests.support import build_demo_pages, build_news_page, build_warc, run_all_stages

PAGES = [build_news_page(f"https://noviny.example/{number}", "Titulek", f"Text {number}.") for number in range(6)]


def run_backfill(*locations, run_id="run", **date_bounds):
    shards = inputs.plan_import(run_id, inputs.build_params(list(map(str, locations)), **date_bounds))
    return archives.import_files(run_id) if shards else {}


@pytest.fixture
def archive_directory(tmp_path):
    (tmp_path / "crawl").mkdir()
    for number, page in enumerate(PAGES, 1):
        capture = replace(page, fetched_at=datetime(2011, 3, number, tzinfo=UTC))
        (tmp_path / "crawl" / f"2011-03-0{number}.warc.gz").write_bytes(build_warc([capture]))
    (tmp_path / "crawl" / "README.txt").write_text("Notes.")
    return tmp_path / "crawl"


def test_import_skips_completed_files(db, archive_directory):
    assert run_backfill(archive_directory / "*-0[12].*")["done"] == 2
    assert run_backfill(archive_directory)["done"] == 4
    assert run_backfill(archive_directory) == run_backfill(archive_directory, since="2011-03-02") == {}


def test_date_range_filters_captures_without_completing_file(db, archive_directory):
    assert run_backfill(archive_directory, since="2011-03-02", until="2011-03-03")["pages"] == 2
    assert run_backfill(archive_directory / "{date}.warc.gz", since="2011-03-06", until="2011-03-09")["pages"] == 1
    assert run_backfill(archive_directory)["new or changed pages"] == 3


def test_object_storage_is_read_through_airflow(db, archive_directory, monkeypatch, tmp_path):
    monkeypatch.setenv("AIRFLOW_HOME", str(tmp_path))
    assert run_backfill(f"local://{archive_directory}/*-01.warc.gz")["pages"] == 1
    assert run_backfill(f"local://{archive_directory}")["pages"] == 5


def test_truncated_file_is_reported_and_reimported_after_repair(db, tmp_path, newsmill):
    (path := tmp_path / "a.warc.gz").write_bytes(build_warc(PAGES[:3])[:-100])
    assert run_backfill(path)["failed"] == run_backfill(path)["failed"] == 1
    assert len(get_stored_urls(db)) == 2
    assert f"{path} is corrupt after record 2: it is truncated" in newsmill("status").out
    path.write_bytes(build_warc(PAGES[:3]))
    assert run_backfill(path)["new or changed pages"] == 1
    assert "corrupt" not in newsmill("status").out


def test_concurrent_backfills_import_each_file_once(db, archive_directory, monkeypatch):
    monkeypatch.setattr("newsmill.store.ingest.archives._MAX_FILES_PER_CLAIM", 1)
    for run_id in "ab":
        inputs.plan_import(run_id, {"inputs": [str(archive_directory)]})
    with ThreadPoolExecutor() as workers:
        assert sum(counts.get("pages", 0) for counts in workers.map(archives.import_files, "aabb", [0, 1, 0, 1])) == 6


def test_database_disconnect_records_no_file_error_and_import_resumes(db, tmp_path, monkeypatch, newsmill):
    def save_then_disconnect(connection, pages, source_id):
        if get_stored_urls(db):
            execute_sql(connection, "SELECT pg_terminate_backend(pg_backend_pid())")
        return save_pages(connection, pages, source_id)

    (tmp_path / "a.warc.gz").write_bytes(build_warc(PAGES))
    save_pages = archives.save_pages
    with monkeypatch.context() as patch:
        patch.setattr(archives, "MAX_BATCH_RECORDS", 2)
        patch.setattr(archives, "save_pages", save_then_disconnect)
        with pytest.raises(SQLAlchemyError):
            run_backfill(tmp_path / "a.warc.gz")
    assert "a.warc.gz" not in newsmill("status").out
    assert polling.plan_import("next", date(2024, 1, 1)) == [0]
    assert archives.import_files("next")["pages"] == 4


def test_replay_imports_only_file_of_its_date(db, archive_directory):
    add_source(db, str(archive_directory / "{date}.warc.gz"))
    db.commit()
    assert polling.plan_import("absent", date(2011, 3, 9), is_replay=True) == []
    assert polling.evaluate_saved_sources(date(2011, 3, 9), is_replay=True)["done"] == 1
    polling.plan_import("third", date(2011, 3, 3), is_replay=True)
    archives.import_files("third")
    assert get_stored_urls(db) == [PAGES[2].url]
    archive_directory.rename(archive_directory.with_name("unmounted"))
    assert polling.evaluate_saved_sources(date(2011, 3, 4), is_replay=True)["failed"] == 1


def test_download_is_retried_and_skipped_once_imported(db, site):
    site.responses["/a.warc.gz"] = [StubResponse(status=500), StubResponse(build_warc(PAGES), headers={"ETag": "1"})]
    assert run_backfill(f"{site.url}/a.warc.gz", f"{site.url}/b.warc.gz") == {
        "pages": 6,
        "new or changed pages": 6,
        "done": 1,
        "failed": 1,
    }
    assert run_backfill(f"{site.url}/a.warc.gz") == {"done": 1}


def test_download_follows_redirect_and_streams_large_body(db, site):
    pages = [replace(page, body=b"<html>" + random.Random(page.url).randbytes(300_000)) for page in PAGES]
    site.responses["/a.warc.gz"] = StubResponse(status=302, headers={"Location": "/mirror"})
    site.responses["/mirror"] = build_warc(pages)
    assert run_backfill(f"{site.url}/a.warc.gz") == {"pages": 6, "new or changed pages": 6, "done": 1}


def test_download_reports_redirect_loop(db, site, newsmill):
    site.responses["/a.warc.gz"] = StubResponse(status=302, headers={"Location": "/a.warc.gz"})
    assert run_backfill(f"{site.url}/a.warc.gz") == {"failed": 1}
    assert "more than 10 redirects" in newsmill("status").out


def test_download_is_retried_after_truncated_body(db, site):
    archive = build_warc(PAGES)
    site.responses["/a.warc.gz"] = [
        StubResponse(archive[:-100], headers={"Content-Length": str(len(archive))}),
        archive,
    ]
    assert run_backfill(f"{site.url}/a.warc.gz")["done"] == 1
    assert (len(get_stored_urls(db)), len(site.requests)) == (6, 2)


def test_import_accepts_null_characters(db, tmp_path):
    rows = [{"title": "A\0" * (number == 3), "text": f"Dnes bude pršet {number} hodin."} for number in range(10)]
    rows[3]["url"] = "https://noviny.example/\0"
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    run_backfill(tmp_path / "a.jsonl")
    assert run_all_stages()["clean"] == {"done": 10}


@pytest.mark.parametrize(
    ("location", "message"),
    [("gone.warc", "gone.warc does not exist"), ("*.arc", "No WARC, ARC"), ("{date}.warc", "needs the first day")],
)
def test_missing_input_is_reported_before_services_start(tmp_path, newsmill, home, location, message):
    result = newsmill("run", tmp_path / location)
    assert (result.code, message in result.err, home.exists()) == (1, True, False)


def test_build_params_accepts_years_and_months(archive_directory):
    params = inputs.build_params([str(archive_directory)], "2011", "2012-02")
    assert (params["since"], params["until"]) == ("2011-01-01", "2012-02-29")


def test_build_params_rejects_ambiguous_date(archive_directory):
    with pytest.raises(NewsmillError, match="not a day such as"):
        run_backfill(archive_directory, since="01/02/2011")


@pytest.mark.parametrize("order", [1, -1])
def test_error_page_does_not_replace_article_in_either_import_order(db, tmp_path, order):
    page = build_demo_pages()[0]
    undated_body = page.body.replace(b"article:published_time", b"other")
    captures = [
        replace(page, body=undated_body + b"<!-- -->", fetched_at=datetime(2011, 3, 1, tzinfo=UTC)),
        replace(page, body=undated_body, fetched_at=datetime(2012, 3, 1, tzinfo=UTC)),
        build_news_page(page.url, "Stránka nenalezena", "Zkuste vyhledávání."),
    ]
    for number, capture in enumerate(captures[::order]):
        (tmp_path / f"{number}.warc.gz").write_bytes(build_warc([capture]))
        run_backfill(tmp_path / f"{number}.warc.gz")
        runner.run_stage("clean")
    assert execute_sql(db, "SELECT url, day FROM articles").all() == [(page.url, date(2011, 3, 1))]


@pytest.mark.parametrize("titles", ["ab", "ba"])
def test_last_jsonl_line_for_url_is_current_revision(db, tmp_path, titles):
    rows = [{"url": "https://a.example/1", "title": title, "text": "Ano.", "language": "cs"} for title in titles]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    run_backfill(tmp_path / "a.jsonl")
    runner.run_stage("clean")
    assert execute_sql(db, "SELECT title FROM articles").scalar_one() == titles[-1]


def test_directory_source_is_imported_from_since_date(db, archive_directory):
    add_source(db, str(archive_directory), date(2011, 3, 5))
    db.commit()
    polling.plan_import("run", date(2024, 1, 1))
    assert archives.import_files("run")["pages"] == 2
    assert polling.evaluate_saved_sources(date(2024, 1, 1))["done"] == 1
