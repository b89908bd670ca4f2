from pathlib import Path

import pytest

from newsmill.store.connection import connect
from newsmill.store.ingest.pages import save_pages
from tests.processes import assert_within_timeout, run_command
from tests.support import build_demo_pages, build_warc, export_and_read, run_all_stages

PAGES = [*build_demo_pages("cs"), *build_demo_pages("hu")]


class FaultInjector:
    """Controls `injected/sitecustomize.py` through the files in `directory`."""

    def __init__(self, directory):
        self.directory = directory

    def inject(self, fault, title):
        (self.directory / fault).write_text(title)

    def block_batches(self):
        (self.directory / "block").touch()

    def wait_for_blocked_pids(self, min_count=1):
        """Wait until at least `min_count` processes are blocked inside a batch, and return their PIDs."""
        assert_within_timeout(lambda: len(list(self.directory.glob("blocked-*"))) >= min_count)
        return [int(path.name.removeprefix("blocked-")) for path in self.directory.glob("blocked-*")]

    def clear(self):
        for name in ("block", "raise", "hang", "crash"):
            (self.directory / name).unlink(missing_ok=True)


@pytest.fixture
def faults(tmp_path, monkeypatch):
    (tmp_path / "faults").mkdir()
    monkeypatch.setenv("FAULTS_DIRECTORY", str(tmp_path / "faults"))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("injected")))
    monkeypatch.setenv("NEWSMILL_SHARDS", "2")
    yield FaultInjector(tmp_path / "faults")
    run_command("down")


@pytest.fixture
def crawl_directory(tmp_path):
    (tmp_path / "crawl").mkdir()
    for index in range(4):
        (tmp_path / "crawl" / f"{index}.warc.gz").write_bytes(build_warc(PAGES[index::4]))
    return tmp_path / "crawl"


@pytest.fixture
def expected_exports(new_corpus, newsmill, tmp_path, monkeypatch):
    """The exports of the crawl when one worker processes it without faults."""
    with connect(new_corpus()) as db:
        save_pages(db, PAGES)
        db.commit()
    run_all_stages()
    exports = export_and_read(newsmill, tmp_path)
    monkeypatch.delenv("NEWSMILL_DATABASE_URL")
    return exports
