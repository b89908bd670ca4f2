"""The parent process of the local Airflow: prepares its database, then starts and restarts its services.

The services are forked from this process, so Airflow is imported only once.
"""

import gc
import hashlib
import logging
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path

from newsmill.errors import NewsmillError
from newsmill.jobs import pipeline
from newsmill.jobs.warmup import warm_up
from newsmill.local import airflow_internals
from newsmill.local.airflow_config import get_dags_directory
from newsmill.local.home import Home
from newsmill.local.postgres import Postgres
from newsmill.local.prune import prune_daily
from newsmill.settings import read_settings

logger = logging.getLogger("newsmill.supervisor")


def _fork_service(run_service: Callable[[], None]) -> int:
    """Call `run_service` in a child process with its own process group, and return the child's PID."""
    airflow_internals.close_pooled_connections()
    sys.stdout.flush()
    if pid := os.fork():
        return pid
    exit_code = 1
    try:
        os.setpgid(0, 0)
        run_service()
        exit_code = 0
    except BaseException:  # noqa: BLE001 - The child must never return into the supervisor's loop.
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        os._exit(exit_code)


def _run_scheduler() -> None:
    """Preload what tasks need while the API server starts, then run the scheduler, from which tasks are forked."""
    airflow_internals.import_task_modules()
    warm_up()
    airflow_internals.run_cli("scheduler", "--skip-serve-logs")


def _prepare_database() -> None:
    """Migrate Airflow's tables and serialise the DAGs, if Airflow's version or the DAG definitions have changed."""
    definition_paths = [*sorted(get_dags_directory().glob("*.py")), Path(pipeline.__file__)]
    fingerprint_parts = [
        version("apache-airflow-core"),
        str(get_dags_directory()),
        *(path.read_text(encoding="utf-8") for path in definition_paths),
        str(read_settings().late_hours),
    ]
    fingerprint = hashlib.sha256("\0".join(fingerprint_parts).encode()).hexdigest()
    # In the data directory, so that it is deleted together with the database.
    fingerprint_path = Postgres(Home(read_settings().home)).data_directory / "airflow-prepared"
    if not fingerprint_path.exists() or fingerprint_path.read_text() != fingerprint:
        for arguments in (("db", "migrate"), ("dags", "reserialize")):
            if os.waitpid(_fork_service(partial(airflow_internals.run_cli, *arguments)), 0)[1]:
                sys.exit(f"`airflow {' '.join(arguments)}` failed.")
        fingerprint_path.write_text(fingerprint)


def _ensure_postgres_running() -> None:
    home = Home(read_settings().home)
    postgres = Postgres(home)
    if postgres.get_pid() is None:
        try:
            with home.lock_service("postgres"):
                postgres.start()
        except NewsmillError, OSError:
            logger.exception("Cannot restart Postgres.")


def main() -> None:
    airflow_internals.import_service_modules()
    # Start-up and batches allocate millions of objects and few cycles. Every service and task inherits these settings.
    gc.set_threshold(200_000, 20, 20)
    gc.freeze()
    _prepare_database()
    services: dict[str, Callable[[], None]] = {
        "api-server": partial(airflow_internals.run_cli, "api-server"),
        "scheduler": _run_scheduler,
    }
    if airflow_internals.is_scheduling_enabled():
        services |= {"dag-processor": partial(airflow_internals.run_cli, "dag-processor"), "pruner": prune_daily}
    else:
        # Only the command's own run may execute. The work of earlier runs stays queued in the store.
        airflow_internals.fail_active_runs()
    pids = {name: _fork_service(run_service) for name, run_service in services.items()}
    while True:
        time.sleep(1)
        _ensure_postgres_running()
        for name, pid in pids.items():
            if os.waitpid(pid, os.WNOHANG)[0]:
                logger.warning("Service %s (process %d) has exited. Restarting it.", name, pid)
                with suppress(ProcessLookupError):
                    os.killpg(pid, signal.SIGKILL)
                pids[name] = _fork_service(services[name])


if __name__ == "__main__":
    main()
