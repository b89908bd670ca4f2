"""Context managers that give commands the corpus database and Airflow, starting and stopping them as needed."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from newsmill.errors import NewsmillError
from newsmill.local.airflow import DEFAULT_PORT, Airflow, Instance
from newsmill.local.home import Home
from newsmill.local.postgres import AIRFLOW_DATABASE, CORPUS_DATABASE, Postgres
from newsmill.settings import read_settings
from newsmill.store.connection import connect

if TYPE_CHECKING:
    from newsmill.local.airflow_client import AirflowClient


@contextmanager
def open_embedded_postgres(home: Home) -> Iterator[Postgres]:
    postgres = Postgres(home)

    def stop_postgres() -> None:
        if not Airflow(home).get_running_instance():
            postgres.stop()

    with home.use_service("postgres", lambda _: postgres.start(), stop_postgres):
        yield postgres


@contextmanager
def open_corpus_url() -> Iterator[str]:
    """Yield `NEWSMILL_DATABASE_URL` if it is set, or else the corpus URL of the embedded Postgres, which is started."""
    settings = read_settings()
    if settings.database_url:
        yield settings.database_url
    else:
        with open_embedded_postgres(Home(settings.home)) as postgres:
            yield postgres.get_url(CORPUS_DATABASE)


@contextmanager
def open_corpus() -> Iterator[Connection]:
    """Yield a connection to the user's corpus, and commit unless the block raises."""
    with open_corpus_url() as url, connect(url) as db:
        yield db
        db.commit()


@contextmanager
def open_airflow(is_scheduled: bool = False) -> Iterator[AirflowClient]:
    """Yield a client of the home's Airflow, starting it if necessary. A scheduled instance is left running."""
    from newsmill.local.airflow_client import AirflowClient

    settings = read_settings()
    home = Home(settings.home)
    airflow = Airflow(home)
    is_starting = False  # An `up` that fails or is interrupted must stop the processes that it started.

    def start_airflow(is_only_user: bool) -> Instance:
        nonlocal is_starting
        instance = airflow.get_running_instance()
        # An instance that is neither scheduled nor in use was orphaned by a killed command.
        if instance is None or (is_only_user and not instance.is_scheduled):
            is_starting = True
            port = settings.port or (DEFAULT_PORT if is_scheduled else 0)
            return airflow.start(corpus_url, postgres.get_url(AIRFLOW_DATABASE), port, is_scheduled)
        if instance.corpus_url != corpus_url:
            raise NewsmillError(f"Airflow in {home.path} is running on another database. Run `newsmill down` first.")
        if is_scheduled and not instance.is_scheduled:
            raise NewsmillError(f"Another newsmill command is running in {home.path}. Retry when it has finished.")
        return instance

    def stop_airflow() -> None:
        instance = airflow.get_running_instance()
        if is_starting or not (instance and instance.is_scheduled):
            airflow.stop()

    with ExitStack() as stack:
        corpus_url = stack.enter_context(open_corpus_url())
        with connect(corpus_url):  # Fails on an unreachable database or a newer schema before anything else starts.
            pass
        postgres = stack.enter_context(open_embedded_postgres(home))
        instance = stack.enter_context(home.use_service("airflow", start_airflow, stop_airflow))
        client = AirflowClient(airflow, instance, postgres.get_url(AIRFLOW_DATABASE))
        stack.enter_context(closing(client.http))
        client.log_in()
        is_starting = False
        yield client


def run_airflow_command(arguments: list[str]) -> int:
    """Run the `airflow` command against the instance that `up` started, and return its exit code."""
    home = Home(read_settings().home)
    airflow = Airflow(home)
    instance = airflow.get_running_instance()
    if instance is None or not instance.is_scheduled:
        raise NewsmillError(f"Airflow is not up in {home.path}. Run `newsmill up` first.")
    airflow_url = Postgres(home).get_url(AIRFLOW_DATABASE)
    environment = airflow.build_environment(instance.corpus_url, airflow_url, instance.port, is_scheduled=True)
    return subprocess.call([sys.executable, "-m", "airflow", *arguments], env=environment)


def stop_services() -> None:
    home = Home(read_settings().home)
    if home.path.exists():
        with home.lock_service("airflow"):
            Airflow(home).stop()
        with home.lock_service("postgres"):
            Postgres(home).stop()
