import gc
import os
import secrets
import sys

import pytest
from hypothesis import settings
from sqlalchemy import NullPool, create_engine

from newsmill import cli
from newsmill.local.home import Home
from newsmill.local.postgres import AIRFLOW_DATABASE, CORPUS_DATABASE
from newsmill.local.services import open_embedded_postgres
from newsmill.store.connection import connect
from tests.support import CommandResult

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith(("NEWSMILL_", "AIRFLOW"))]:
    del os.environ[name]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Set a temporary `NEWSMILL_HOME`, so that no test modifies the user's corpus."""
    monkeypatch.setenv("NEWSMILL_HOME", str(tmp_path / "my home"))
    return tmp_path / "my home"


@pytest.fixture(autouse=True)
def unfrozen_garbage_collector():
    """Undo `gc.freeze` by commands and benchmarks, which hides objects from Hypothesis's reference checks."""
    gc.unfreeze()


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    """A Postgres server for the whole session, with a migrated template database."""
    with open_embedded_postgres(Home(tmp_path_factory.mktemp("server"))) as server:
        with connect(server.get_url(CORPUS_DATABASE)):
            pass
        yield server


@pytest.fixture
def new_corpus(postgres, monkeypatch):
    """A function that creates an empty corpus, sets `NEWSMILL_DATABASE_URL` to its URL, and returns the URL."""
    database_names = []
    engine = create_engine(postgres.get_url(AIRFLOW_DATABASE), isolation_level="AUTOCOMMIT", poolclass=NullPool)
    with engine.connect() as admin_connection:

        def create_corpus(template=CORPUS_DATABASE):
            database_names.append(f"test_{secrets.token_hex(6)}")
            admin_connection.exec_driver_sql(f"CREATE DATABASE {database_names[-1]} TEMPLATE {template}")
            monkeypatch.setenv("NEWSMILL_DATABASE_URL", postgres.get_url(database_names[-1]))
            return postgres.get_url(database_names[-1])

        yield create_corpus
        for name in database_names:
            admin_connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def db(new_corpus):
    """A connection to an empty corpus, which jobs and commands use too. Commit before calling them."""
    with connect(new_corpus()) as connection:
        yield connection


@pytest.fixture
def newsmill(monkeypatch, capfd):
    """A function that runs the CLI in this process: `newsmill("status", "--json").out`."""

    def run_cli(*arguments):
        monkeypatch.setattr(sys, "argv", ["newsmill", *map(str, arguments)])
        capfd.readouterr()
        with pytest.raises(SystemExit) as exit_info:
            cli.main()
        out, err = capfd.readouterr()
        exit_code = exit_info.value.code
        return (
            CommandResult(1, out, err + exit_code)
            if isinstance(exit_code, str)
            else CommandResult(exit_code or 0, out, err)
        )

    return run_cli


@pytest.fixture
def site(monkeypatch):
    """A stub news site on loopback. Host names under `.test` resolve to it, and all others fail to resolve."""
    from tests.sites import StubSite

    def resolve_host(host):
        if host != "127.0.0.1" and not host.endswith(".test"):
            raise OSError
        return ["127.0.0.1"]

    monkeypatch.setattr("newsmill.collect.http.ssrf.resolve_host", resolve_host)
    monkeypatch.setenv("NEWSMILL_HOST_DELAY", "0")
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with StubSite() as server:
        yield server
