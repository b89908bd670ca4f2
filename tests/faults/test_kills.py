"""Injects faults into runs on a real scheduler. The exports must equal those of a run without faults."""

import json
import os
import shutil
import signal
import subprocess

import psutil
import pytest

from newsmill.local.home import Home
from newsmill.local.postgres import Postgres
from newsmill.local.processes import send_signal
from tests.processes import assert_within_timeout, find_processes_in, run_command, start_command, wait_for_result
from tests.support import export_and_read

pytestmark = pytest.mark.slow


def kill_worker(home, run_process, worker_pid):
    os.kill(worker_pid, signal.SIGKILL)


def restart_postgres(home, run_process, worker_pid):
    server = Postgres(Home(home))
    old_pid = server.get_pid()
    os.kill(old_pid, signal.SIGQUIT)  # Simulates a crash: the supervisor restarts the server, which recovers.
    assert_within_timeout(lambda: server.get_pid() not in (None, old_pid))


def kill_scheduler(home, run_process, worker_pid):
    executor, scheduler, *_ = psutil.Process(worker_pid).parents()
    assert scheduler.pid == os.getpgid(scheduler.pid)
    scheduler.kill()
    assert_within_timeout(lambda: executor not in find_processes_in(home))


@pytest.mark.parametrize("fault", [kill_worker, restart_postgres, kill_scheduler])
def test_run_recovers_from_fault_during_batch(fault, expected_exports, faults, crawl_directory, home, newsmill):
    faults.block_batches()
    run_process = start_command("run", crawl_directory)
    fault(home, run_process, faults.wait_for_blocked_pids()[0])
    faults.clear()
    result = wait_for_result(run_process)
    assert result.code == 0, result.err
    assert export_and_read(newsmill, home.parent) == expected_exports
    assert find_processes_in(home) == []


@pytest.mark.parametrize("interruption", ["Ctrl-C", "kill all", "kill the command"])
def test_next_run_completes_interrupted_run(interruption, expected_exports, faults, crawl_directory, home, newsmill):
    faults.block_batches()
    run_process = start_command("run", crawl_directory)
    faults.wait_for_blocked_pids()
    if interruption == "kill all":
        send_signal([process.pid for process in find_processes_in(home)], signal.SIGKILL)
    run_process.send_signal(signal.SIGINT if interruption == "Ctrl-C" else signal.SIGKILL)
    result = wait_for_result(run_process)
    assert result.code != 0
    if interruption == "Ctrl-C":
        assert "Traceback" not in result.err
        assert find_processes_in(home) == []
    faults.clear()
    run_command("run")
    assert export_and_read(newsmill, home.parent) == expected_exports
    assert find_processes_in(home) == []


def test_concurrent_backfills_of_same_files_succeed(expected_exports, faults, crawl_directory, home, newsmill):
    run_processes = [start_command("run", crawl_directory) for _ in range(2)]
    assert [(result.code, result.err) for result in map(wait_for_result, run_processes)] == [(0, "")] * 2
    assert export_and_read(newsmill, home.parent) == expected_exports
    assert find_processes_in(home) == []


@pytest.mark.parametrize("fault", ["raise", "hang", "crash"])
def test_failing_page_is_isolated_and_other_pages_complete(
    fault, expected_exports, faults, crawl_directory, home, newsmill, monkeypatch
):
    monkeypatch.setenv("NEWSMILL_BATCH_SECONDS", "8")
    faults.inject(fault, "Klub mění trenéra")
    run_command("run", crawl_directory)
    counts = json.loads(newsmill("status", "--json").out)
    assert (counts["articles"], counts["failed"], counts["pending"]) == (95, 1, 0)
    faults.clear()
    run_command("retry")
    run_command("run")
    assert export_and_read(newsmill, home.parent) == expected_exports


@pytest.fixture
def small_disk(home):
    home.mkdir()
    mount_command = ["mount", "-t", "tmpfs", "-o", "size=400m", "tmpfs", home]
    if not shutil.which("mount") or subprocess.run(mount_command, capture_output=True, check=False).returncode:
        pytest.skip("This account may not mount a small disk.")
    yield home
    subprocess.run(["umount", "--lazy", home], check=True)


def test_run_reports_full_disk_and_next_run_completes(small_disk, expected_exports, faults, crawl_directory, newsmill):
    faults.block_batches()
    run_process = start_command("run", crawl_directory)
    faults.wait_for_blocked_pids()
    with (small_disk / "filler").open("wb", buffering=0) as filler_file:
        filler_file.write(bytes(400 << 20))  # An unbuffered write stops when the disk is full.
    faults.clear()
    result = wait_for_result(run_process)
    assert result.code == 1
    assert "is full" in result.err
    assert "Traceback" not in result.err
    (small_disk / "filler").unlink()
    run_command("run", crawl_directory)
    assert export_and_read(newsmill, small_disk.parent) == expected_exports
