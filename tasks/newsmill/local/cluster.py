"""The entry point of the containers in `docker-compose.yml`, and of workers on other machines.

`python -m newsmill.local.cluster secrets` generates the secrets, and `... migrate` creates and migrates the databases.
Any other arguments are executed as a command, in the cluster's environment.
"""

import os
import secrets
import subprocess
import sys
from pathlib import Path

from pydantic_settings import BaseSettings, SettingsConfigDict
from sqlalchemy import URL

from newsmill.local import airflow_config
from newsmill.local.home import write_private_file
from newsmill.local.postgres import AIRFLOW_DATABASE, CORPUS_DATABASE
from newsmill.store.connection import connect
from newsmill.store.maintenance import create_database

_PASSWORD_FILE_NAMES = ("postgres-password", "redis-password")


class Cluster(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="NEWSMILL_CLUSTER_", frozen=True)

    secrets: Path = Path("/secrets")
    postgres_host: str = "postgres"
    postgres_port: int = 5432
    redis: str = "redis:6379"
    api: str = "http://api-server:8080"

    def generate_secrets(self) -> None:
        self.secrets.mkdir(mode=0o700, parents=True, exist_ok=True)
        airflow_config.load_secret_settings(self.secrets)
        for path in (self.secrets / file_name for file_name in _PASSWORD_FILE_NAMES):
            if not path.exists():
                write_private_file(path, secrets.token_hex(24))

    def get_database_url(self, database: str) -> str:
        password = (self.secrets / "postgres-password").read_text()
        query = {"host": self.postgres_host, "port": str(self.postgres_port)}
        url = URL.create("postgresql+psycopg2", "newsmill", password, database=database, query=query)
        return url.render_as_string(hide_password=False)

    def build_environment(self) -> dict[str, str]:
        required_settings = {
            "CORE__EXECUTOR": "CeleryExecutor",
            "CORE__DAGS_ARE_PAUSED_AT_CREATION": "False",
            "CORE__EXECUTION_API_SERVER_URL": f"{self.api}/execution/",
            "CELERY__BROKER_URL": f"redis://:{(self.secrets / 'redis-password').read_text()}@{self.redis}/0",
            "CELERY__RESULT_BACKEND": f"db+{self.get_database_url(AIRFLOW_DATABASE)}",
            "DATABASE__SQL_ALCHEMY_CONN": self.get_database_url(AIRFLOW_DATABASE),
        }
        default_settings = {
            "CELERY__WORKER_CONCURRENCY": "2",
            # Redis redelivers a task after this many seconds, so it must exceed the tasks' execution timeout.
            "CELERY_BROKER_TRANSPORT_OPTIONS__VISIBILITY_TIMEOUT": "86400",
        }
        return airflow_config.build_environment(self.secrets, required_settings, default_settings) | {
            "NEWSMILL_DATABASE_URL": self.get_database_url(CORPUS_DATABASE)
        }

    def migrate_databases(self) -> None:
        with connect(self.get_database_url(CORPUS_DATABASE)) as db:
            create_database(db, AIRFLOW_DATABASE)
        subprocess.run([sys.executable, "-m", "airflow", "db", "migrate"], env=self.build_environment(), check=True)


def main(arguments: list[str]) -> None:
    cluster = Cluster()
    match arguments:
        case ["secrets"]:
            cluster.generate_secrets()
        case ["migrate"]:
            cluster.migrate_databases()
        case [program, *_]:
            os.execvpe(program, arguments, cluster.build_environment())
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
