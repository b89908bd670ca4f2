"""Connections to the store, and the classification of database errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

from sqlalchemy import URL, Connection, CursorResult, Engine, NullPool, create_engine, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError

from newsmill.errors import NewsmillError
from newsmill.settings import read_settings
from newsmill.store.schema import migrate_schema

# SQLSTATE classes: connection, transaction rollback, insufficient resources, operator intervention, system error.
_SERVER_FAULT_CLASSES = ("08", "40", "53", "57", "58")
_SECRET_OPTIONS = ("password", "sslpassword")
_PERMISSION_ERROR_CODES = ("42501", "25006")  # Insufficient privilege; read-only transaction.
# Keepalives let the server detect a worker whose machine is down, which releases that worker's claims.
_SESSION_SETUP = "SET TIME ZONE 'UTC'; SET tcp_keepalives_idle = 60; SET tcp_keepalives_interval = 10; SET jit = off"
_parse_statement = lru_cache(maxsize=256)(text)  # Parsing a statement costs as much as executing a simple one.


class StoreUnreachableError(Exception):
    """The server does not respond. Unlike a `NewsmillError`, this may be transient, so Airflow retries."""


def parse_url(url: str) -> URL:
    try:
        parsed_url = make_url(url)
    except ArgumentError, ValueError:
        parsed_url = None
    if parsed_url is None or parsed_url.get_backend_name() not in ("postgresql", "postgres"):
        raise NewsmillError("NEWSMILL_DATABASE_URL must have the form postgresql://user:password@host/database.")
    return parsed_url.set(drivername="postgresql+psycopg2")


@cache
def _get_engine(url: str) -> Engine:
    # No pooling: closing a connection must end its session, which holds the advisory locks.
    connect_args = {"connect_timeout": 10, "client_encoding": "utf8", "application_name": "newsmill"}
    return create_engine(parse_url(url), poolclass=NullPool, connect_args=connect_args, hide_parameters=True)


@contextmanager
def connect(url: str | None = None, *, apply_migrations: bool = True) -> Iterator[Connection]:
    """Open a connection to `url`, by default `NEWSMILL_DATABASE_URL`. The caller commits.

    The session settings and, if `apply_migrations` is true, the missing migrations are committed first.
    """
    url = url or read_settings().database_url
    if url is None:
        raise NewsmillError("NEWSMILL_DATABASE_URL is not set. Set it wherever Airflow runs newsmill's tasks.")
    try:
        db = _get_engine(url).connect()
    except OperationalError as error:
        # `URL.__str__` masks only the password before the host.
        redacted_url = parse_url(url).difference_update_query(_SECRET_OPTIONS)
        raise StoreUnreachableError(f"Cannot reach the database at {redacted_url}: {get_error_cause(error)}.") from None
    with db:
        db.exec_driver_sql(_SESSION_SETUP)
        if apply_migrations:
            migrate_schema(db)
        db.commit()
        yield db


def execute_sql(db: Connection, statement: str, **values: object) -> CursorResult[*tuple[Any, ...]]:
    """Execute `statement` with `values` for its `:name` parameters. A list is sent as an array."""
    return db.execute(_parse_statement(statement), values)


def get_error_cause(error: DBAPIError) -> str:
    return str(error.orig).strip().splitlines()[0].rsplit("failed: ", 1)[-1].rstrip(".")


def is_server_fault(error: BaseException) -> bool:
    """Return whether `error` was caused by the server or the connection rather than by the data."""
    if not isinstance(error, DBAPIError):
        return isinstance(error, StoreUnreachableError)
    sqlstate = getattr(error.orig, "pgcode", None)
    return error.connection_invalidated or (
        sqlstate.startswith(_SERVER_FAULT_CLASSES) if sqlstate else isinstance(error, OperationalError)
    )


def sanitise_text(value: str) -> str:
    """Remove U+0000 from `value` and replace lone surrogates, both of which Postgres rejects."""
    return value.replace("\0", "").encode(errors="replace").decode()


def describe_database_error(error: Exception) -> str | None:
    """Return a one-sentence message if `error` is a server fault or a permission error, otherwise None."""
    if isinstance(error, StoreUnreachableError):
        return str(error)
    if isinstance(error, DBAPIError) and (
        is_server_fault(error) or getattr(error.orig, "pgcode", None) in _PERMISSION_ERROR_CODES
    ):
        return f"The database failed: {get_error_cause(error)}."
    return None
