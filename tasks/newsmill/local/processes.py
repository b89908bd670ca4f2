"""Finds and signals the processes of a service."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil


def is_running_in(pid: int, directory: Path) -> bool:
    """Return whether process `pid` exists with `directory` as its working directory, which rules out a reused PID."""
    try:
        return Path(psutil.Process(pid).cwd()) == directory
    except psutil.Error:
        return False


def _is_undumpable_worker(pid: int) -> bool:
    """Detect an Airflow worker. Workers clear their dumpable flag, so only root can read their working directory."""
    process = psutil.Process(pid)
    try:
        process.cwd()
    except psutil.AccessDenied:
        return process.uids().real == os.getuid() and "airflow" in " ".join(process.cmdline())
    return False


def find_session_pids(leader_pid: int, directory: Path) -> list[int]:
    """Return the processes in the session of `leader_pid` that run in `directory`, even if the leader has exited."""
    pids = []
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getsid(pid) == leader_pid and (is_running_in(pid, directory) or _is_undumpable_worker(pid)):
                pids.append(pid)
    return pids


def wait_until(condition: Callable[[], bool], timeout_seconds: float, interval_seconds: float = 0.02) -> bool:
    """Poll `condition`, and return whether it became true within `timeout_seconds`."""
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(interval_seconds)
    return True


def send_signal(pids: list[int], signal_number: int) -> None:
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal_number)
