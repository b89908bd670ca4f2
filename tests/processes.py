"""Runs the `newsmill` executable in subprocesses."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from newsmill.local.processes import wait_until
from tests.support import CommandResult

BIN_DIRECTORY = Path(sys.executable).parent


def start_command(*arguments):
    command = [BIN_DIRECTORY / "newsmill", *map(str, arguments)]
    return subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def wait_for_result(process, timeout_seconds=600):
    out, err = process.communicate(timeout=timeout_seconds)
    return CommandResult(process.returncode, out, err)


def run_command(*arguments):
    result = wait_for_result(start_command(*arguments))
    assert result.code == 0, result.err
    return result


def find_processes_in(directory):
    """Return the running processes whose working directory is in `directory`, such as a home's Postgres and Airflow."""
    processes = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if Path(process.cwd()).is_relative_to(directory):
                processes.append(process)
    return processes


def assert_within_timeout(condition, timeout_seconds=300):
    assert wait_until(condition, timeout_seconds, 0.1)
