import stat

import pytest

from newsmill.jobs.ingest.sources import add_source, set_source_cookie
from newsmill.store.ingest.pages import save_pages
from tests.support import build_demo_pages, export_and_read, run_all_stages


@pytest.fixture
def backup_path(db, newsmill, tmp_path):
    save_pages(db, build_demo_pages()[:5])
    db.commit()
    run_all_stages()
    assert newsmill("backup", tmp_path / "my corpus.dump").code == 0
    return tmp_path / "my corpus.dump"


@pytest.mark.parametrize("target", ["server", "home"])
def test_restore_reproduces_exports(backup_path, new_corpus, newsmill, monkeypatch, target):
    expected_exports = export_and_read(newsmill, backup_path.parent)
    if target == "server":
        new_corpus("template0")
    else:
        monkeypatch.delenv("NEWSMILL_DATABASE_URL")
        assert newsmill("status").code == 0
    assert newsmill("restore", backup_path).code == 0
    assert export_and_read(newsmill, backup_path.parent) == expected_exports
    assert stat.S_IMODE(backup_path.stat().st_mode) == 0o600


def test_backup_omits_cookies(db, new_corpus, newsmill, tmp_path):
    set_source_cookie(db, add_source(db, "a.example")[0], "a=b")
    db.commit()
    newsmill("backup", tmp_path / "corpus.dump")
    new_corpus("template0")
    newsmill("restore", tmp_path / "corpus.dump")
    assert '"has_cookie":false' in newsmill("sources", "list", "--json").out.replace(" ", "")


def test_restore_rejects_non_empty_database(backup_path, newsmill, monkeypatch):
    assert "not empty" in newsmill("restore", backup_path).err
    monkeypatch.delenv("NEWSMILL_DATABASE_URL")
    assert newsmill("restore", backup_path).code == 0
    assert "not empty" in newsmill("restore", backup_path).err
    assert '"pages": 5' in newsmill("status", "--json").out


def test_restore_of_truncated_backup_rolls_back(backup_path, new_corpus, newsmill):
    new_corpus("template0")
    backup_path.write_bytes(backup_path.read_bytes()[:-3000])
    assert newsmill("restore", backup_path).code == 1
    assert '"pages": 0' in newsmill("status", "--json").out


def test_backup_does_not_overwrite_unrelated_file(db, newsmill, tmp_path):
    (unrelated_path := tmp_path / "notes.txt").write_text("mine")
    assert "is not a backup" in newsmill("backup", unrelated_path).err
    assert "not a file that" in newsmill("restore", unrelated_path).err
    assert unrelated_path.read_text() == "mine"
