import socket
import subprocess
import sys

import pytest

from tests.processes import find_processes_in


def assert_one_line_error(result, expected_text):
    assert result.code == 1
    assert expected_text in result.err
    assert "\n" not in result.err.strip()


def test_run_reports_missing_path_before_starting_services(newsmill, home):
    assert_one_line_error(newsmill("run", "no such crawl.warc.gz"), "no such crawl.warc.gz")
    assert not home.exists()


def test_up_reports_port_in_use_and_leaves_no_process(newsmill, home, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        monkeypatch.setenv("NEWSMILL_PORT", port := str(listener.getsockname()[1]))
        assert_one_line_error(newsmill("up"), f"port {port}")
    assert find_processes_in(home) == []


def test_export_reports_unknown_topic(db, newsmill, tmp_path):
    assert_one_line_error(newsmill("export", "--topic", "počasíí", "--out", tmp_path / "out"), "počasíí")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("name", "value"), [("NEWSMILL_SHARDS", "many"), ("NEWSMILL_PORT", "0")])
def test_invalid_setting_error_names_variable(newsmill, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert_one_line_error(newsmill("status"), name)


def test_cli_import_loads_no_heavy_dependency():
    code = "import sys, newsmill.cli; print(*{'airflow', 'numpy', 'pydantic', 'sqlalchemy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
