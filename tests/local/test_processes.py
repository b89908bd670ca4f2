import subprocess
import sys

import psutil
import pytest

from newsmill.local.processes import find_session_pids


@pytest.mark.parametrize(("process_title", "is_airflow_worker"), [("airflow worker", True), ("another program", False)])
def test_find_session_pids_detects_undumpable_worker(tmp_path, monkeypatch, process_title, is_airflow_worker):
    def raise_access_denied(process):
        raise psutil.AccessDenied(process.pid)

    monkeypatch.setattr(psutil.Process, "cwd", raise_access_denied)
    command = [sys.executable, "-c", "import sys; print(flush=True); sys.stdin.read()", process_title]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True) as worker:
        worker.stdout.readline()
        assert find_session_pids(worker.pid, tmp_path) == ([worker.pid] if is_airflow_worker else [])
