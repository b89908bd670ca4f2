import os
from datetime import UTC, datetime, timedelta

from newsmill.local import prune


def test_prune_logs_deletes_old_files_and_empty_directories(tmp_path):
    for name in ("dag/old/1.log", "dag/new/1.log"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text("log")
    os.utime(tmp_path / "dag/old/1.log", (0, 0))
    (tmp_path / "latest").symlink_to(tmp_path / "dag/new")
    prune.prune_logs(tmp_path, datetime.now(UTC) - timedelta(days=30))
    assert sorted(str(path.relative_to(tmp_path)) for path in (tmp_path / "dag").rglob("*")) == [
        "dag/new",
        "dag/new/1.log",
    ]


def test_rotate_log_preserves_tail_and_truncates_in_place(tmp_path, monkeypatch):
    monkeypatch.setattr(prune, "_MAX_LOG_BYTES", 4)
    with (tmp_path / "airflow.log").open("a") as log_file:
        print("0123456789", end="", file=log_file, flush=True)
        prune.rotate_log(tmp_path / "airflow.log")
        print("more", end="", file=log_file)
    assert [path.read_text() for path in sorted(tmp_path.iterdir())] == ["more", "6789"]
