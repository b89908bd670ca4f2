"""The services of `docker-compose.yml`, run as local processes with the same commands."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx2
import pytest
import yaml
from sqlalchemy import make_url

from newsmill.local import airflow_config
from newsmill.local.airflow import find_free_port
from newsmill.local.home import Home
from newsmill.local.postgres import CORPUS_DATABASE
from newsmill.local.processes import send_signal
from newsmill.local.services import open_embedded_postgres
from tests.processes import BIN_DIRECTORY, assert_within_timeout, find_processes_in
from tests.support import export_and_read

SERVICES = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())["services"]
ENTRY_POINT = [sys.executable, "-m", "newsmill.local.cluster"]


def test_compose_publishes_only_api_server_on_loopback():
    published_ports = {name: service["ports"] for name, service in SERVICES.items() if "ports" in service}
    assert published_ports == {"api-server": ["127.0.0.1:${NEWSMILL_PORT:-8080}:8080"]}


@pytest.fixture
def cluster(tmp_path, monkeypatch, expected_exports, faults):
    """An authenticated client of an Airflow with two Celery workers, each with a separate home."""
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not installed.")
    port, redis_port, hosts_directory = find_free_port(), find_free_port(), tmp_path / "machines"

    def start_service(name, command):
        (hosts_directory / name).mkdir(parents=True)
        home_variables = dict.fromkeys(("AIRFLOW_HOME", "NEWSMILL_HOME"), str(hosts_directory / name))
        log_file = stack.enter_context((hosts_directory / name / "output").open("w"))
        process = subprocess.Popen(
            command, cwd=hosts_directory / name, env=os.environ | home_variables, stdout=log_file, stderr=log_file
        )
        stack.callback(process.wait)
        stack.callback(process.kill)
        return process

    def kill_remaining_processes():
        send_signal(pids := [process.pid for process in find_processes_in(hosts_directory)], signal.SIGKILL)
        return not pids

    with ExitStack() as stack:
        server = stack.enter_context(open_embedded_postgres(Home(tmp_path / "server")))
        stack.callback(assert_within_timeout, kill_remaining_processes)
        for name, value in {
            "NEWSMILL_CLUSTER_SECRETS": tmp_path / "secrets",
            "NEWSMILL_CLUSTER_POSTGRES_HOST": make_url(server.get_url(CORPUS_DATABASE)).query["host"],
            "NEWSMILL_CLUSTER_REDIS": f"127.0.0.1:{redis_port}",
            "NEWSMILL_CLUSTER_API": f"http://127.0.0.1:{port}",
            "NEWSMILL_DATABASE_URL": server.get_url(CORPUS_DATABASE),
            "AIRFLOW__CELERY__WORKER_CONCURRENCY": 1,
            "AIRFLOW__SCHEDULER__USE_JOB_SCHEDULE": False,
            "PATH": f"{BIN_DIRECTORY}{os.pathsep}{os.environ['PATH']}",
        }.items():
            monkeypatch.setenv(name, str(value))
        for name in ("secrets", "migrate"):
            assert start_service(name, ENTRY_POINT + SERVICES[name]["command"]).wait() == 0
        password = (tmp_path / "secrets" / "redis-password").read_text()
        start_service(
            "redis", ["redis-server", "--bind", "127.0.0.1", "--port", str(redis_port), "--requirepass", password]
        )
        loopback_options = ["--host", "127.0.0.1", "--port", str(port)]
        start_service("api-server", ENTRY_POINT + SERVICES["api-server"]["command"] + loopback_options)
        for name in ("scheduler", "dag-processor"):
            start_service(name, ENTRY_POINT + SERVICES[name]["command"])
        for name in ("worker1", "worker2"):
            worker_options = ["--skip-serve-logs", "--pid", "worker.pid", "--celery-hostname", name]
            start_service(name, ENTRY_POINT + SERVICES["worker"]["command"] + worker_options)

        client = stack.enter_context(httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False))
        credentials = {"username": "admin", "password": airflow_config.get_admin_password(tmp_path / "secrets")}

        def has_parsed_dags():
            with suppress(httpx2.TransportError):
                client.headers["Authorization"] = (
                    f"Bearer {client.post('/auth/token', json=credentials).json()['access_token']}"
                )
                return client.get("/api/v2/dags/newsmill_backfill").is_success

        assert_within_timeout(has_parsed_dags)
        yield client


@pytest.mark.slow
def test_two_celery_workers_produce_same_exports_as_single_worker(
    cluster, expected_exports, faults, crawl_directory, newsmill, tmp_path
):
    runs_path = "/api/v2/dags/newsmill_backfill/dagRuns"
    faults.block_batches()
    for index, path in enumerate(sorted(crawl_directory.iterdir())):
        # While one worker is blocked in its batch, only the other can process the next run's pages.
        body = {"dag_run_id": f"part{index}", "logical_date": None, "conf": {"inputs": [str(path)]}}
        cluster.post(runs_path, json=body).raise_for_status()
        if index < 2:
            faults.wait_for_blocked_pids(index + 1)
    assert {Path(path.read_text()).name for path in faults.directory.glob("blocked-*")} == {"worker1", "worker2"}
    faults.clear()

    def get_run_states():
        return {run["state"] for run in cluster.get(runs_path).json()["dag_runs"]}

    assert_within_timeout(lambda: get_run_states() <= {"success", "failed"}, 600)
    assert get_run_states() == {"success"}
    assert export_and_read(newsmill, tmp_path) == expected_exports
