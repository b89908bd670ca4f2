"""Migrates a store's schema to the latest revision."""

from pathlib import Path

from sqlalchemy import Connection, text

from newsmill.errors import NewsmillError

# Not Alembic's default name, which Airflow uses and would collide with in a shared database.
VERSION_TABLE = "newsmill_version"
_MIGRATIONS_DIRECTORY = Path(__file__).with_name("migrations")
# Each file name starts with its revision. Parsing the names lets most commands avoid importing Alembic.
REVISIONS = sorted(path.name.split("_")[0] for path in (_MIGRATIONS_DIRECTORY / "versions").glob("[0-9]*.py"))
_MIGRATION_LOCK_QUERY = "SELECT pg_advisory_xact_lock(hashtext('newsmill migration'), 0)"


def read_revision(db: Connection) -> str | None:
    if db.scalar(text("SELECT to_regclass(:name)"), {"name": VERSION_TABLE}) is None:
        return None
    revision: str | None = db.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    return revision


def migrate_schema(db: Connection) -> None:
    """Apply the missing migrations in the open transaction. Raise `NewsmillError` for an unknown, newer revision."""
    revision = read_revision(db)
    if revision == REVISIONS[-1]:
        return
    if revision is not None and revision not in REVISIONS:
        raise NewsmillError(
            f"This corpus was written by a newer newsmill (schema {revision}; this one knows up to {REVISIONS[-1]}), "
            "so upgrade newsmill to open it."
        )
    from alembic import command
    from alembic.config import Config

    db.execute(text(_MIGRATION_LOCK_QUERY))
    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(_MIGRATIONS_DIRECTORY).replace("%", "%%"))
    command.upgrade(config, "head")
