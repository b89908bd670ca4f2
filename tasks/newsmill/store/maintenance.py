"""Statements on the database as a whole."""

from sqlalchemy import Connection, exists, or_, select

from newsmill.store.connection import execute_sql
from newsmill.store.tables import pages, resources, sources


def has_tables(db: Connection) -> bool:
    return bool(execute_sql(db, "SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema())").scalar())


def drop_schema_if_unused(db: Connection) -> bool:
    """Drop the schema if it has no pages, sources or resources, and return whether it was dropped."""
    execute_sql(db, "LOCK TABLE pages, sources, resources")
    has_data = db.scalar(select(or_(*(exists().select_from(table) for table in (pages, sources, resources)))))
    if not has_data:
        execute_sql(db, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    return not has_data


def update_statistics(db: Connection) -> None:
    execute_sql(db, "ANALYZE")


def create_database(db: Connection, name: str) -> None:
    """Create the database `name` on the server of `db`, unless it exists."""
    db.execution_options(isolation_level="AUTOCOMMIT")
    if not execute_sql(db, "SELECT FROM pg_database WHERE datname = :name", name=name).rowcount:
        execute_sql(db, f"CREATE DATABASE {db.dialect.identifier_preparer.quote(name)}")
