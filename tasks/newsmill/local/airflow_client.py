"""Triggers and monitors DAG runs through Airflow's REST API."""

import secrets
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import httpx2
from sqlalchemy.exc import DBAPIError

from newsmill.errors import NewsmillError
from newsmill.local import airflow_config
from newsmill.local.airflow import Airflow, Instance
from newsmill.local.airflow_internals import count_active_run_tasks
from newsmill.local.processes import wait_until
from newsmill.store.connection import StoreUnreachableError, connect

_RESPONSE_TIMEOUT_SECONDS = 300  # Covers a first start on a busy machine, and a restart.


class AirflowClient:
    def __init__(self, airflow: Airflow, instance: Instance, database_url: str) -> None:
        self.airflow, self.instance, self.database_url = airflow, instance, database_url
        self.http = httpx2.Client(base_url=instance.base_url, timeout=60, trust_env=False, verify=False)  # Plain HTTP.

    def log_in(self) -> None:
        """Wait for the API server to respond, and obtain an access token."""
        password = airflow_config.get_admin_password(self.airflow.directory)
        credentials = {"username": airflow_config.ADMIN_USERNAME, "password": password}
        self.http.headers.pop("Authorization", None)
        token = self._send_request("POST", "/auth/token", credentials).json()["access_token"]
        self.http.headers["Authorization"] = f"Bearer {token}"

    def _send_request(self, method: str, path: str, body: object = None) -> httpx2.Response:
        deadline = time.monotonic() + _RESPONSE_TIMEOUT_SECONDS
        while self.airflow.get_running_instance() == self.instance and time.monotonic() < deadline:
            self.airflow.home.check_disk_space()
            with suppress(httpx2.TransportError):
                response = self.http.request(method, path, json=body, headers={"Accept": "application/json"})
                if not response.is_server_error:
                    return response
            time.sleep(0.1)
        self.airflow.home.check_disk_space()
        raise NewsmillError(f"Airflow has stopped or does not respond. See its log, {self.airflow.log_path}.")

    def call_api(self, method: str, path: str, body: object = None) -> Any:
        response = self._send_request(method, f"/api/v2{path}", body)
        if response.status_code in (
            httpx2.codes.UNAUTHORIZED,
            httpx2.codes.FORBIDDEN,
        ):  # Tokens expire during long runs.
            self.log_in()
            response = self._send_request(method, f"/api/v2{path}", body)
        if response.is_error:
            raise NewsmillError(f"Airflow rejected {method} {path} with HTTP {response.status_code}: {response.text}")
        return response.json()

    def trigger_run(self, dag_id: str, conf: Mapping[str, object]) -> str:
        """Start a run of `dag_id` that does not trigger retraining, and return the run's API path."""
        run_id = f"cli_{datetime.now(UTC):%Y-%m-%dT%H.%M.%S}_{secrets.token_hex(2)}"
        # Draining lets this run execute on a DAG that the user has paused.
        is_paused = self.call_api("GET", f"/dags/{dag_id}")["is_paused"]
        conf = {**conf, airflow_config.SKIP_RETRAIN_TRIGGER_KEY: True}
        body = {"dag_run_id": run_id, "logical_date": None, "conf": conf, "drain_dag": is_paused}
        self.call_api("POST", f"/dags/{dag_id}/dagRuns", body)
        return f"/dags/{dag_id}/dagRuns/{run_id}"

    def wait_for_run(self, run_path: str, report_progress: Callable[[], None]) -> None:
        """Return when the run at `run_path` has succeeded. Raise `NewsmillError` with the cause if it fails."""
        try:
            while (state := self.call_api("GET", run_path)["state"]) in ("queued", "running"):
                self._poll_database(run_path, report_progress)
        except KeyboardInterrupt:
            with suppress(httpx2.HTTPError):
                self.http.patch(f"/api/v2{run_path}", json={"state": "failed"}, timeout=3)
            raise
        if state != "success":
            raise NewsmillError(self._describe_failure(run_path))

    def _poll_database(self, run_path: str, report_progress: Callable[[], None]) -> None:
        """Wait up to a few seconds for the run to finish. Polling the REST API this often would slow the tasks."""
        run_id = run_path.rpartition("/")[2]

        def is_finished() -> bool:
            return all(state_count.run_id != run_id for state_count in count_active_run_tasks(db))

        try:
            with connect(self.database_url, apply_migrations=False) as db:
                for _ in range(8):
                    report_progress()
                    if wait_until(is_finished, 0.4, 0.1):
                        return
        except StoreUnreachableError, DBAPIError:  # The supervisor restarts Postgres.
            time.sleep(0.4)

    def _describe_failure(self, run_path: str) -> str:
        for task in self.call_api("GET", f"{run_path}/taskInstances?state=failed")["task_instances"]:
            task_path = f"{run_path}/taskInstances/{task['task_id']}"
            task_log = self.call_api("GET", f"{task_path}/logs/{task['try_number']}?map_index={task['map_index']}")
            errors = [error for line in task_log["content"] for error in line.get("error_detail", [])[:1]]
            cause = (
                errors[-1]["exc_value"].strip().split("\n")[0]
                if errors
                else f"Its log is under {self.airflow.directory / 'logs'}."
            )
            return f"The run failed in {task['task_id']}: {cause}"
        return "The run was marked as failed in Airflow."
