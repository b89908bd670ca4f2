from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect

from newsmill.store import tables
from newsmill.store.connection import connect, execute_sql
from newsmill.store.schema import REVISIONS, VERSION_TABLE, read_revision


def test_metadata_matches_migrated_tables(db):
    options = {"version_table": VERSION_TABLE, "compare_server_default": True}
    assert compare_metadata(MigrationContext.configure(db, opts=options), tables.metadata) == []


def test_metadata_matches_migrated_primary_keys_and_views(db):
    inspector = inspect(db)
    for table in tables.metadata.tables.values():
        assert inspector.get_pk_constraint(table.name)["constrained_columns"] == table.primary_key.columns.keys()
    views = {name: [column["name"] for column in inspector.get_columns(name)] for name in inspector.get_view_names()}
    assert views == {view.name: view.columns.keys() for view in tables.VIEWS}


def test_empty_database_is_migrated_on_first_connection(new_corpus):
    with connect(new_corpus("template0")) as db:
        assert read_revision(db) == REVISIONS[-1]


def test_concurrent_first_connections_migrate_once(new_corpus):
    url = new_corpus("template0")

    def connect_and_read_revision(_):
        with connect(url) as db:
            return read_revision(db)

    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(connect_and_read_revision, range(2))) == {REVISIONS[-1]}


def test_newer_schema_revision_is_refused(db, newsmill):
    execute_sql(db, "UPDATE newsmill_version SET version_num = '9999'")
    db.commit()
    result = newsmill("status")
    assert result.code == 1
    assert "newer newsmill" in result.err


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("postgresql://me:hunter2@/corpus?host=/nonexistent", "Cannot reach the database"),
        ("postgresql://me@/corpus?host=/nonexistent&password=hunter2", "Cannot reach the database"),
        ("mysql://me:hunter2@127.0.0.1/corpus", "must have the form postgresql://"),
        ("hunter2", "must have the form postgresql://"),
    ],
)
@pytest.mark.parametrize("command", ["status", "run"])
def test_invalid_database_url_error_hides_password(url, message, command, newsmill, monkeypatch):
    monkeypatch.setenv("NEWSMILL_DATABASE_URL", url)
    result = newsmill(command)
    assert result.code == 1
    assert message in result.err
    assert "hunter2" not in result.err
    assert "\n" not in result.err.strip()
