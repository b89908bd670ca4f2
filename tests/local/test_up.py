"""Tests of an instance started by `newsmill up`, with scheduling enabled."""

import json
import socketserver
import stat
import threading
from datetime import UTC, datetime, timedelta

import psutil
import pytest

from newsmill.local import prune
from newsmill.local.airflow import Airflow, find_free_port
from newsmill.local.home import Home
from newsmill.local.postgres import AIRFLOW_DATABASE, Postgres
from newsmill.local.services import open_airflow
from tests.processes import assert_within_timeout, find_processes_in, run_command, start_command, wait_for_result
from tests.support import build_demo_pages, build_warc

pytestmark = pytest.mark.slow


@pytest.fixture
def start_instance(home, monkeypatch):
    monkeypatch.setenv("NEWSMILL_PORT", str(find_free_port()))
    yield lambda: run_command("up").out
    run_command("down")
    assert find_processes_in(home) == []


@pytest.fixture
def mailbox(monkeypatch):
    """A function that returns the text received by an SMTP server on loopback."""
    lines = []

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"220 ready\r\n")
            for line in self.rfile:
                if line.upper().startswith(b"DATA"):
                    self.wfile.write(b"354 go on\r\n")
                    lines.extend(iter(self.rfile.readline, b".\r\n"))
                self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        options = "disable_ssl=true&disable_tls=true&from_email=newsmill@news.example"
        monkeypatch.setenv("AIRFLOW_CONN_SMTP_DEFAULT", f"smtp://127.0.0.1:{server.server_address[1]}?{options}")
        monkeypatch.setenv("NEWSMILL_ALERT_EMAIL", "owner@news.example")
        yield lambda: b"".join(lines).decode()
        server.shutdown()


def list_runs(client, dag_id):
    return client.call_api("GET", f"/dags/{dag_id}/dagRuns")["dag_runs"]


def test_up_supports_schedules_commands_backfill_and_pruning(start_instance, home, tmp_path, newsmill, monkeypatch):
    for day, pages in (
        ("2024-06-01", build_demo_pages()[:2]),
        ("2024-06-02", build_demo_pages()[2:5]),
        ("2024-06-03", build_demo_pages()[5:9]),
    ):
        (tmp_path / f"{day}.warc.gz").write_bytes(build_warc(pages))
    assert "/newsmill/" in start_instance()
    instance = Airflow(Home(home)).get_running_instance()
    listening_ips = {
        connection.laddr.ip
        for process in find_processes_in(home)
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    }
    assert listening_ips == {"127.0.0.1"}
    assert {stat.S_IMODE((home / "airflow" / name).stat().st_mode) for name in ("passwords.json", "secrets.json")} == {
        0o600
    }

    with open_airflow() as client:
        # With no source and no article, the scheduled runs have nothing to do, and succeed.
        for dag_id in ("newsmill_daily", "newsmill_retrain"):
            assert_within_timeout(
                lambda dag_id=dag_id: {run["state"] for run in list_runs(client, dag_id)} & {"success", "failed"}
            )
            assert [(run["run_type"], run["state"]) for run in list_runs(client, dag_id)] == [("scheduled", "success")]

        run_command("sources", "add", tmp_path / "{date}.warc.gz")
        run_command(
            "airflow",
            "backfill",
            "create",
            "--dag-id",
            "newsmill_daily",
            "--from-date",
            "2024-06-01",
            "--to-date",
            "2024-06-02",
        )
        assert_within_timeout(
            lambda: {run["state"] for run in list_runs(client, "newsmill_daily")} <= {"success", "failed"}
        )
        assert [run["state"] for run in list_runs(client, "newsmill_daily")] == ["success"] * 3
        assert json.loads(newsmill("status", "--json").out)["articles"] == 5

        assert "9" in run_command("run", tmp_path / "2024-06-03.warc.gz").out
        client.wait_for_run(client.trigger_run("newsmill_export", {"out": "from the form"}), lambda: None)
        assert "meteorologů" in (home / "exports" / "from the form" / "corpus.txt").read_text()
        assert Airflow(Home(home)).get_running_instance() == instance
        command_lines = {process: process.info["cmdline"] for process in psutil.process_iter(["cmdline"])}
        assert not any("forkserver" in str(command_lines.get(process)) for process in find_processes_in(home))

        environment = client.airflow.build_environment(
            instance.corpus_url, Postgres(Home(home)).get_url(AIRFLOW_DATABASE), instance.port, True
        )
        with monkeypatch.context() as patch:
            for name, value in environment.items():
                patch.setenv(name, value)
            prune.prune_history(home / "airflow", datetime.now(UTC) + timedelta(seconds=1))
        assert list_runs(client, "newsmill_export") == []
        assert list((home / "airflow" / "logs").glob("dag_id=newsmill_export")) == []


def test_daily_dag_sends_deadline_and_failure_alerts(start_instance, mailbox, tmp_path, monkeypatch):
    monkeypatch.setenv("NEWSMILL_LATE_HOURS", "0.0001")
    (corrupt_archive := tmp_path / "broken.warc.gz").write_bytes(build_warc(build_demo_pages()[:1])[:300])
    run_command("sources", "add", corrupt_archive)
    start_instance()
    assert_within_timeout(lambda: "has failed" in mailbox() and "has not ended" in mailbox(), 180)
    assert "owner@news.example" in mailbox()


def test_run_fails_on_corrupt_archive(tmp_path, home):
    (corrupt_archive := tmp_path / "broken.warc.gz").write_bytes(b"not an archive")
    result = wait_for_result(start_command("run", corrupt_archive))
    assert result.code == 1
    assert "broken.warc.gz" in result.err + result.out
    assert "Traceback" not in result.err
    assert find_processes_in(home) == []


def test_models_page_starts_run_and_up_keeps_dag_paused(start_instance):
    start_instance()
    with open_airflow() as client:
        assert not client.call_api("GET", "/dags/newsmill_retrain")["is_paused"]
        response = client.http.post("/newsmill/models/recompute", headers={"Sec-Fetch-Site": "same-origin"})
        assert response.status_code == 303, response.text
        assert [run["triggering_user_name"] for run in list_runs(client, "newsmill_backfill")] == ["admin"]
        client.call_api("PATCH", "/dags/newsmill_retrain", {"is_paused": True})
    run_command("down")
    start_instance()
    with open_airflow() as client:
        assert client.call_api("GET", "/dags/newsmill_retrain")["is_paused"]
