"""Deletes Airflow's old logs and run history. `python -m newsmill.local.prune` does so once a day until killed."""

import os
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from newsmill.local.airflow_internals import HISTORY_TABLES
from newsmill.settings import read_settings

_MAX_LOG_BYTES = 20_000_000
_INITIAL_DELAY_SECONDS = 600  # Avoids competing with start-up.


def prune_logs(log_directory: Path, cutoff: datetime) -> None:
    """Delete the files under `log_directory` that were last modified before `cutoff`, and empty subdirectories."""
    for parent, _, file_names in os.walk(log_directory, topdown=False):
        for path in (Path(parent, file_name) for file_name in file_names):
            if path.lstat().st_mtime < cutoff.timestamp():
                path.unlink()
        if Path(parent) != log_directory and not os.listdir(parent):
            os.rmdir(parent)


def rotate_log(log_path: Path) -> None:
    """Copy the tail of an oversized log to `<log_path>.1`, and truncate the log in place: services keep it open."""
    if log_path.exists() and log_path.stat().st_size > _MAX_LOG_BYTES:
        with log_path.open("r+b") as file:
            file.seek(-_MAX_LOG_BYTES, os.SEEK_END)
            log_path.with_name(f"{log_path.name}.1").write_bytes(file.read())
            file.truncate(0)


def prune_history(airflow_home: Path, cutoff: datetime) -> None:
    prune_logs(airflow_home / "logs", cutoff)
    rotate_log(airflow_home / "airflow.log")
    rotate_log(airflow_home.with_name("postgres") / "postgres.log")
    command = [sys.executable, "-m", "airflow", "db", "clean", "--yes", "--skip-archive"]
    command += ["--tables", ",".join(HISTORY_TABLES), "--clean-before-timestamp", cutoff.isoformat()]
    subprocess.run(command, check=True)


def prune_daily() -> None:
    time.sleep(_INITIAL_DELAY_SECONDS)
    while True:
        cutoff = datetime.now(UTC) - timedelta(days=read_settings().history_days)
        prune_history(Path(os.environ["AIRFLOW_HOME"]), cutoff)
        time.sleep(timedelta(days=1).total_seconds())


if __name__ == "__main__":
    prune_daily()
