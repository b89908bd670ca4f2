"""Starts and stops the local Airflow."""

import json
import signal
import socket
import subprocess
import sys
from dataclasses import dataclass
from typing import Self

from newsmill.errors import NewsmillError
from newsmill.local import airflow_config
from newsmill.local.home import Home, write_private_file
from newsmill.local.processes import find_session_pids, is_running_in, send_signal, wait_until
from newsmill.settings import read_settings

DEFAULT_PORT = 8080
_STOP_TIMEOUT_SECONDS = 30


@dataclass(frozen=True, slots=True)
class Instance:
    """A started Airflow, as recorded in `run/airflow.json`. The keys of that file are stable across releases."""

    pid: int
    port: int
    is_scheduled: bool  # Started by `up`: it creates scheduled runs, and keeps running until `down`.
    corpus_url: str

    @property
    def base_url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @classmethod
    def from_json(cls, text: str) -> Self:
        state = json.loads(text)
        return cls(state["pid"], state["port"], state["scheduled"], state["corpus_url"])

    def to_json(self) -> str:
        state = {"pid": self.pid, "port": self.port, "scheduled": self.is_scheduled, "corpus_url": self.corpus_url}
        return json.dumps(state)


def find_free_port(port: int = 0) -> int:
    """Return `port` if it is free on loopback, or any free port if `port` is 0."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port))
        except OSError as error:
            raise NewsmillError(
                f"Cannot listen on port {port} ({error.strerror}). Set NEWSMILL_PORT to another port."
            ) from error
        return int(probe.getsockname()[1])


class Airflow:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.directory = home.ensure_directory("airflow")
        self.log_path = self.directory / "airflow.log"
        self._state_path = home.ensure_directory("run") / "airflow.json"

    def _read_instance(self) -> Instance | None:
        try:
            return Instance.from_json(self._state_path.read_text())
        except FileNotFoundError:
            return None

    def get_running_instance(self) -> Instance | None:
        instance = self._read_instance()
        return instance if instance and is_running_in(instance.pid, self.directory) else None

    def build_environment(self, corpus_url: str, airflow_url: str, port: int, is_scheduled: bool) -> dict[str, str]:
        required_settings = {
            "DATABASE__SQL_ALCHEMY_CONN": airflow_url,
            "CORE__EXECUTOR": "newsmill.local.executor.EventDrivenExecutor",
            "CORE__EXECUTION_API_SERVER_URL": f"http://127.0.0.1:{port}/execution/",
            "API__HOST": "127.0.0.1",
            "API__PORT": str(port),
            "SCHEDULER__USE_JOB_SCHEDULE": str(is_scheduled),
        }
        # Under `up`, a long backfill must leave task slots for the daily run and its alerts.
        default_settings = {
            "CORE__PARALLELISM": str(read_settings().shards * (4 if is_scheduled else 3)),
            "SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": "0",  # The executor blocks the scheduler loop instead.
        }
        return airflow_config.build_environment(self.directory, required_settings, default_settings) | {
            "AIRFLOW_HOME": str(self.directory),
            "AIRFLOW_CONFIG": str(self.directory / "airflow.cfg"),
            "NEWSMILL_DATABASE_URL": corpus_url,
            "NEWSMILL_HOME": str(self.home.path),
            "NEWSMILL_EXPORTS": str(read_settings().exports or ""),  # Absolute: tasks have another working directory.
        }

    def start(self, corpus_url: str, airflow_url: str, port: int, is_scheduled: bool) -> Instance:
        """Start the supervisor process, and return without waiting for the API server to respond."""
        self.stop()
        port = find_free_port(port)
        self.log_path.write_text("")
        with self.log_path.open("a") as log_file:
            process = subprocess.Popen(
                [sys.executable, "-m", "newsmill.local.supervisor"],
                stdin=subprocess.DEVNULL,
                stdout=log_file,
                stderr=log_file,
                cwd=self.directory,
                env=self.build_environment(corpus_url, airflow_url, port, is_scheduled),
                start_new_session=True,
            )
        process.returncode = 0  # Suppresses Popen's ResourceWarning: the process may outlive this command.
        instance = Instance(process.pid, port, is_scheduled, corpus_url)
        write_private_file(self._state_path, instance.to_json())
        return instance

    def stop(self) -> None:
        """Kill every process of the instance, including those orphaned by a killed command."""
        if instance := self._read_instance():

            def kill_remaining_processes() -> bool:
                """Return whether there were none."""
                pids = find_session_pids(instance.pid, self.directory)
                # Airflow's services can survive SIGTERM, and have nothing to save: all state is in Postgres.
                send_signal(pids, signal.SIGKILL)
                return not pids

            wait_until(kill_remaining_processes, _STOP_TIMEOUT_SECONDS)
            self._state_path.unlink()
